// Package crew runs tasks on a share's workers, each as soon as those that it waits for are done.
//
// A task may add others, which wait for it. These waits are the only order that a crew keeps, and it gives the same
// ones to package trace. So a replay on more cores is as free as the real run was, and no more.
package crew

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sys/cpu"

	"nimseq/engine/budget"
	"nimseq/engine/trace"
)

// Kind is a kind of task.
type Kind struct {
	Name string
	// Serial says that only one worker can do such work at a time. The tasks' waits must see to that.
	Serial bool
	// Urgent tasks, and serial ones, go before the others that are ready.
	Urgent bool
}

// Task is some work that has been added.
type Task struct {
	kind  *Kind
	do    func(*Worker) error
	after []*Task

	// The crew's lock guards the rest. A task waits for so many more, and has waited for those listed.
	waits     int
	waited    []trace.ID
	followers []*Task
	done      bool
	id        trace.ID
}

// Worker is what a task is given.
type Worker struct {
	// Index is below the share's number of workers, and no two tasks at a time have the same.
	Index int
	added []*Task
	_     cpu.CacheLinePad
}

// Add makes a task that waits for the worker's present one, and for those after, among which nil stands for none.
func (w *Worker) Add(kind *Kind, do func(*Worker) error, after ...*Task) *Task {
	t := &Task{kind: kind, do: do, after: after}
	w.added = append(w.added, t)
	return t
}

type crew struct {
	group *trace.Group

	mu   sync.Mutex
	wake sync.Cond
	// Each kind of ready tasks goes first come, first served.
	urgent, others []*Task
	running        int
	err            error
}

// Run has plan add the first tasks, and returns when all are done. After an error it begins no more, and returns
// that once those under way have ended. The context only serves the trace: it is for the tasks to heed its end.
func Run(ctx context.Context, share budget.Share, plan func(*Worker)) error {
	workers := make([]Worker, share.Workers)
	plan(&workers[0])
	group, join := trace.Fork(ctx)
	defer join()
	c := &crew{group: group}
	c.wake.L = &c.mu
	c.enter(&workers[0], 0)
	err := share.Parallel(func(i int) error {
		workers[i].Index = i
		c.work(&workers[i])
		return nil
	})
	return cmp.Or(c.err, err)
}

func (c *crew) work(w *Worker) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for t := c.take(); t != nil; t = c.take() {
		c.running++
		c.mu.Unlock()
		id, err := c.perform(w, t)
		c.mu.Lock()
		c.running--
		c.err = cmp.Or(c.err, err)
		c.finish(t, id)
		c.enter(w, id)
	}
	c.wake.Broadcast()
}

// take waits for a ready task, and returns nil if there will be none.
func (c *crew) take() *Task {
	for c.err == nil && len(c.urgent)+len(c.others) == 0 && c.running > 0 {
		c.wake.Wait()
	}
	queue := &c.urgent
	if len(c.urgent) == 0 {
		queue = &c.others
	}
	if c.err != nil || len(*queue) == 0 {
		return nil
	}
	t := (*queue)[0]
	*queue = (*queue)[1:]
	// Each that is woken wakes two more while tasks are left, so that none has to wake them all.
	for range min(len(c.urgent)+len(c.others), 2) {
		c.wake.Signal()
	}
	return t
}

func (c *crew) perform(w *Worker, t *Task) (trace.ID, error) {
	if t.kind.Serial {
		c.group.Serial(t.kind.Name, t.waited...)
	} else {
		c.group.Parallel(t.kind.Name, t.waited...)
	}
	err := budget.Guard(func() error { return t.do(w) })
	return c.group.End(), err
}

// finish lets the followers of a task go on.
func (c *crew) finish(t *Task, id trace.ID) {
	for _, follower := range t.followers {
		c.release(follower, id)
	}
	t.done, t.id, t.do, t.followers = true, id, nil, nil
}

// enter takes over the tasks that a worker has added during the task with this ID.
func (c *crew) enter(w *Worker, adder trace.ID) {
	for _, t := range w.added {
		t.waits = 1 + len(t.after)
		for _, before := range t.after {
			switch {
			case before == nil:
				t.waits--
			case before.done:
				c.release(t, before.id)
			default:
				before.followers = append(before.followers, t)
			}
		}
		t.after = nil // Or each task would keep all the earlier ones in memory.
		c.release(t, adder)
	}
	w.added = w.added[:0]
}

// release ends one of a task's waits.
func (c *crew) release(t *Task, waited trace.ID) {
	if waited != 0 {
		t.waited = append(t.waited, waited)
	}
	t.waits--
	switch {
	case t.waits > 0:
	case t.kind.Serial || t.kind.Urgent:
		c.urgent = append(c.urgent, t)
	default:
		c.others = append(c.others, t)
	}
}
