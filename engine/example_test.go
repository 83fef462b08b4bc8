package engine_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"sync"

	"nimseq/engine"
	"nimseq/engine/game"
)

func mustParse(name string) game.Game {
	g, err := game.Parse(name)
	if err != nil {
		log.Fatal(err)
	}
	return g
}

func ExampleFind() {
	r, err := engine.Find(context.Background(), mustParse("kayles"), engine.FindConfig{Heaps: 1000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("period", r.Proved.Period, "from heap", r.Proved.Preperiod)
	// Output: period 12 from heap 71
}

// A second call goes on where the first has stopped.
func ExampleRun() {
	dir, err := os.MkdirTemp("", "run")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	cfg := engine.Config{Game: new(mustParse("0.156")), Dir: dir, OnEvent: func(e engine.Event) {
		if e.Kind == engine.PeriodProved {
			fmt.Println("proved: period", e.Period.Period, "from heap", e.Period.Preperiod)
		}
	}}
	for _, cfg.Heaps = range []uint64{1000, 10_000} {
		r, err := engine.Run(context.Background(), cfg)
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(r.Heaps, "heaps")
	}
	// Output:
	// 1000 heaps
	// proved: period 349 from heap 3479
	// 7659 heaps
}

// Games that go side by side share one budget.
func ExampleTuning() {
	names := []string{"0.07", "0.77", "0.4"}
	share, jobs := engine.Tuning{Memory: 256 << 20}.Divide(len(names))

	periods := make([]uint64, len(names))
	var workers sync.WaitGroup
	for first := range jobs {
		workers.Go(func() {
			for i := first; i < len(names); i += jobs {
				r, err := engine.Find(context.Background(), mustParse(names[i]), engine.FindConfig{Tuning: share})
				if err != nil {
					log.Fatal(err)
				}
				periods[i] = r.Proved.Period
			}
		})
	}
	workers.Wait()
	fmt.Println(periods)
	// Output: [34 12 34]
}
