package verify_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"nimseq/engine"
	"nimseq/engine/game"
	"nimseq/verify"
)

// Solve Kayles, and then check the run by code that shares nothing with the engine.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "kayles")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	kayles, _ := game.Parse("0.77")
	if _, err := engine.Run(ctx, engine.Config{Game: &kayles, Dir: dir}); err != nil {
		fmt.Println(err)
		return
	}

	// Shard 1 of 1 is the whole run. What is wrong with a run comes back as Faults, not as an error.
	run, err := verify.Run(ctx, dir, verify.Options{Shard: 1, Shards: 1, Plain: true})
	if err != nil || len(run.Faults) > 0 {
		fmt.Println(run, err)
		return
	}
	fmt.Println("heaps replayed:", run.Coverage.Joined, "of", run.Heaps)

	// A certificate needs no run: it is checked from the rules alone.
	file, err := verify.Certificate(ctx, filepath.Join(dir, "certificate.json"), verify.Options{})
	if err != nil || len(file.Faults) > 0 {
		fmt.Println(file, err)
		return
	}
	fmt.Println("period", file.Period.Period, "from heap", file.Period.Preperiod, "proved:", file.Period.Complete)
	// Output:
	// heaps replayed: 168 of 168
	// period 12 from heap 71 proved: true
}
