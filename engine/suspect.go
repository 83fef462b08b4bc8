package engine

import (
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/internal/solver"
)

// suspects follows the witness searches that leave the memory: it announces each, and keeps its progress on record.
type suspects struct {
	books     *bookkeeper
	notice    notifier
	reporter  *reporter
	saveEvery time.Duration
	// announced is the heap of the last suspect that this process has announced, and savedAt when it was last put on record.
	announced uint64
	savedAt   time.Duration
	// searches counts the calls of searching, so that their time can be left out of the rate.
	searches int
}

// searching is the solver's OnSuspect. The suspect is on record before it is announced.
func (w *suspects) searching(s solver.Suspect) error {
	w.searches++
	w.reporter.searching(s)
	if w.books.settled(s.Heap) {
		return nil
	}
	open, _ := w.books.openSuspect()
	news := w.announced != s.Heap || open.Heap != s.Heap || open.Value != s.Value
	w.books.noteSuspect(s, checkpoint.Searching)
	if !news && w.books.worked()-w.savedAt < w.saveEvery && s.Searched < s.Heap/2 {
		return nil
	}
	w.announced, w.savedAt = s.Heap, w.books.worked()
	if err := w.books.amend(); err != nil {
		return err
	}
	if news {
		w.notice.say("heap %d may be a new rare heap: value %d has no witness among the values in memory; searching the earlier heaps",
			s.Heap, s.Value)
	}
	return nil
}

// settle ends the search if the batch holds the suspect's proved value, and reports whether the heap is rare.
func (w *suspects) settle(b solver.Batch) (rare bool, err error) {
	s, open := w.books.openSuspect()
	if !open || s.Heap < b.From || s.Heap >= b.From+uint64(len(b.Values)) {
		return false, nil
	}
	if b.Values[s.Heap-b.From] != s.Value {
		w.books.noteSuspect(s, checkpoint.Witnessed)
		w.notice.say("heap %d has a deep witness for value %d; going on", s.Heap, s.Value)
		return false, nil
	}
	s.Searched = s.Heap / 2
	w.books.noteSuspect(s, checkpoint.RareHeap)
	w.notice.say("heap %d has no witness for value %d, which makes it rare; going on", s.Heap, s.Value)
	return true, w.books.amend()
}
