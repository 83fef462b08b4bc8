package campaign

import (
	"testing"
	"time"

	"nimseq/engine"
	"nimseq/engine/budget"
)

func TestSharesNeverExceedTheMemory(t *testing.T) {
	for _, memory := range []uint64{budget.MinMemory, 50 << 20, 130 << 20, 1 << 30} {
		for _, games := range []int{1, 75, 8191} {
			m, err := machineFor(engine.Tuning{Memory: memory}.Resolve(0), games)
			if err != nil && games > 1000 {
				continue
			}
			if share, ways := m.share(m.Workers); err != nil || share.Memory*uint64(ways)+uint64(m.lanes)*laneMemory > memory {
				t.Errorf("%d games share %d bytes as %d of %d: %v", games, memory, ways, share.Memory, err)
			}
		}
	}
}

func TestAfterAnyStopEachGameHasHadItsShare(t *testing.T) {
	c := &campaign{}
	for _, weight := range []float64{1, 1, 2, 3, 4, 1} {
		p := &player{standing: standing{weight: weight, heaps: judgedHeaps}}
		c.forms = append(c.forms, &form{players: []*player{p}, leader: p, wanted: true})
	}
	for turns, total := 1, time.Duration(0); total < 1000*time.Hour; turns++ {
		f := c.next()
		length := c.turnLength(f)
		f.served, total = f.served+length, total+length
		for _, other := range c.forms {
			if f.debt() > 1.5*other.debt()+usualTurn.Seconds() {
				t.Fatalf("after %v one game has had %v, and another %v", total, f.served, other.served)
			}
		}
		if turns > 250 {
			t.Fatalf("%d turns fill only %v", turns, total)
		}
	}
}
