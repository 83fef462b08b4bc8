package status

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"sync"
	"time"

	"nimseq/engine/internal/stopwatch"
)

const (
	// A process that ends before firstWrite writes nothing, which spares a campaign of thousands of tiny runs.
	firstWrite, writeEvery = 200 * time.Millisecond, time.Second
	rateSpan               = time.Minute
)

// Writer keeps the record of a directory up to date. It writes on a goroutine of its own, so a slow disk holds up no work.
type Writer struct {
	stop    context.CancelFunc
	writing sync.WaitGroup

	mu     sync.Mutex
	record Record
	clock  *stopwatch.Stopwatch
	// marks are about a second apart, and span rateSpan.
	marks []mark
}

// mark is the number of heaps after so much time at work.
type mark struct {
	worked time.Duration
	heaps  uint64
}

// Start begins to write in a directory that the caller has locked. Call Stop before unlocking it.
func Start(dir string, terms Terms, work Work) *Writer {
	ctx, stop := context.WithCancel(context.Background())
	w := &Writer{stop: stop, record: Record{Host: hostName(), PID: os.Getpid(), Terms: terms, Work: work}, clock: stopwatch.Start()}
	// The handle stays with this directory, even if another run comes to have its name.
	if root, err := os.OpenRoot(dir); err == nil {
		w.writing.Go(func() { w.keepWriting(root, ctx.Done()) })
	}
	return w
}

// Set takes the work as it stands now. It is quick, and may be called from any goroutine.
func (w *Writer) Set(work Work) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// The rate counts neither the first loading nor the heaps that a fault has voided.
	switch now := (mark{w.clock.Elapsed(), work.Heaps}); {
	case len(w.marks) == 0 && work.Doing == Computing, work.Heaps < w.record.Heaps:
		w.marks = []mark{now}
	case len(w.marks) > 0 && now.worked-w.marks[len(w.marks)-1].worked >= writeEvery:
		w.marks = append(w.marks, now)
	}
	for len(w.marks) > 1 && w.clock.Elapsed()-w.marks[1].worked >= rateSpan {
		w.marks = w.marks[1:]
	}
	w.record.Work = work
}

// Stop removes the record. It may be called more than once.
func (w *Writer) Stop() {
	w.stop()
	w.writing.Wait()
	w.clock.Stop()
}

func (w *Writer) keepWriting(root *os.Root, stop <-chan struct{}) {
	defer func() { _ = root.Close() }()
	remove := func() { _, _ = root.Remove(fileName), root.Remove(draftName) }
	remove() // A process that was killed leaves its own.
	defer remove()
	for wait := firstWrite; ; wait = writeEvery {
		select {
		case <-stop:
			return
		case <-time.After(wait):
		}
		if err := replace(root, w.current()); err != nil {
			remove() // On a full disk the run has the better use for the room.
		}
	}
}

func (w *Writer) current() Record {
	w.mu.Lock()
	defer w.mu.Unlock()
	r := w.record
	r.Written = time.Now().UTC()
	if len(w.marks) > 0 && r.Heaps > w.marks[0].heaps {
		span := max(w.clock.Elapsed()-w.marks[0].worked, time.Millisecond)
		r.Rate = float64(r.Heaps-w.marks[0].heaps) / span.Seconds()
	}
	return r
}

// replace shows a reader the old record or the new one. It does not sync, since no record outlives its process.
func replace(root *os.Root, r Record) error {
	draft, err := root.OpenFile(draftName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err := cmp.Or(json.NewEncoder(draft).Encode(r), draft.Close()); err != nil {
		return err
	}
	return root.Rename(draftName, fileName)
}
