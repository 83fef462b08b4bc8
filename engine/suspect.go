package engine

import (
	"slices"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/internal/solver"
)

// witnessedKept is how many suspects that turned out to have a witness stay on record.
const witnessedKept = 100

// searching returns the suspect whose search is not over, if there is one.
func (r *run) searching() *checkpoint.Suspect {
	i := slices.IndexFunc(r.ledger.Suspects, func(s checkpoint.Suspect) bool { return s.Outcome == checkpoint.Searching })
	if i < 0 {
		return nil
	}
	return &r.ledger.Suspects[i]
}

func (r *run) openSuspect() solver.Suspect {
	if s := r.searching(); s != nil {
		return solver.Suspect{Heap: s.Heap, Value: s.Value, Searched: s.Searched}
	}
	return solver.Suspect{}
}

// onSuspect records and announces a suspect before the search begins, and then keeps its progress on record.
func (r *run) onSuspect(s solver.Suspect) error {
	r.stopClock()
	open := r.searching()
	if open != nil && open.Heap > s.Heap || slices.ContainsFunc(r.ledger.Suspects, func(old checkpoint.Suspect) bool {
		return old.Heap == s.Heap && old.Outcome != checkpoint.Searching
	}) {
		return nil // A resumed run is passing a heap that was settled before.
	}
	known := open != nil && open.Heap == s.Heap && open.Value == s.Value
	if open == nil {
		r.ledger.Suspects = append(r.ledger.Suspects, checkpoint.Suspect{})
		open = &r.ledger.Suspects[len(r.ledger.Suspects)-1]
	}
	*open = checkpoint.Suspect{Heap: s.Heap, Value: s.Value, Searched: s.Searched, Outcome: checkpoint.Searching}
	announce := !known || r.searchSavedAt.IsZero()
	if !announce && time.Since(r.searchSavedAt) < r.pace.save && s.Searched < s.Heap/2 {
		return nil
	}
	r.searchSavedAt = time.Now()
	if err := r.amend(); err != nil {
		return err
	}
	if announce {
		r.notify("heap %d may be a new rare heap: value %d has no witness among the values in memory; "+
			"searching the earlier heaps, which takes up to about %s",
			s.Heap, s.Value, r.searchCost(s).Round(time.Second)+time.Second)
	}
	return nil
}

// searchCost is the time to compute again whatever the search needs and is not stored, and to go through it.
func (r *run) searchCost(s solver.Suspect) time.Duration {
	heaps := float64(s.Heap - min(2*s.Searched, s.Heap))
	dropped := heaps
	for _, f := range r.store.Latest().Values {
		dropped -= float64(f.To - f.From)
	}
	return seconds(2*max(dropped, 0)/max(r.ledger.Rate, 1000) + heaps/2e8)
}

// settleSuspect ends the search once the suspect's value is proved.
func (r *run) settleSuspect(b solver.Batch) error {
	s := r.searching()
	if s == nil || s.Heap < b.From || s.Heap >= b.From+uint64(len(b.Values)) {
		return nil
	}
	if value := b.Values[s.Heap-b.From]; value == s.Value {
		s.Outcome, s.Searched = checkpoint.RareHeap, s.Heap/2
		r.notify("heap %d is a new rare heap: no move gives its value, %d", s.Heap, value)
		return r.amend()
	}
	s.Outcome = checkpoint.Witnessed
	r.notify("heap %d has a deep witness for value %d; going on", s.Heap, s.Value)
	excess := -witnessedKept
	for _, old := range r.ledger.Suspects {
		if old.Outcome == checkpoint.Witnessed {
			excess++
		}
	}
	r.ledger.Suspects = slices.DeleteFunc(r.ledger.Suspects, func(old checkpoint.Suspect) bool {
		drop := excess > 0 && old.Outcome == checkpoint.Witnessed
		if drop {
			excess--
		}
		return drop
	})
	return nil
}
