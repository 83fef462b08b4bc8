package crew

import (
	"context"

	"nimseq/engine/budget"
	"nimseq/engine/trace"
)

// Errands does serial tasks one after another, while their caller goes on. It is not safe for concurrent use.
type Errands struct {
	ctx  context.Context
	name string
	// last is nil if none has been added since Wait.
	last *errand
}

type errand struct {
	done chan struct{}
	id   trace.ID
	err  error
}

// NewErrands names the tasks for the trace of ctx. They do not heed its end.
func NewErrands(ctx context.Context, name string) *Errands { return &Errands{ctx: ctx, name: name} }

// Add queues work, which is left out if an earlier piece has failed since the last Wait.
func (e *Errands) Add(work func() error) {
	before, next := e.last, &errand{done: make(chan struct{})}
	e.last = next
	group := trace.Beside(e.ctx)
	go func() {
		defer close(next.done)
		next.id, next.err = before.wait()
		if next.err == nil {
			group.Serial(e.name, next.id)
			next.err = budget.Guard(work)
			next.id = group.End()
		}
	}()
}

// Wait returns once all are done, with the first error.
func (e *Errands) Wait() error {
	id, err := e.last.wait()
	e.last = nil
	trace.Await(e.ctx, id)
	return err
}

// Idle reports whether all are done.
func (e *Errands) Idle() bool {
	if e.last == nil {
		return true
	}
	select {
	case <-e.last.done:
		return true
	default:
		return false
	}
}

func (e *errand) wait() (trace.ID, error) {
	if e == nil {
		return 0, nil
	}
	<-e.done
	return e.id, e.err
}
