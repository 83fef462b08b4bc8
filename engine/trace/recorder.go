package trace

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"nimseq/engine/internal/stopwatch"
)

// Task is one stretch of work on one thread.
type Task struct {
	Name   string
	Serial bool
	// Time is the processor time that it took.
	Time time.Duration
	// After lists the tasks that it waited for, which all come before it.
	After []ID
}

// Recorder collects the tasks of a run. Its unexported methods do nothing on a nil Recorder.
type Recorder struct {
	mu    sync.Mutex
	tasks Trace
	// running has the task of each thread. A goroutine keeps its thread to itself while it has a task.
	running map[int]*runningTask
	// members lists the finished tasks of each group that has not been joined, by the group's origin.
	members map[ID][]ID
}

type runningTask struct {
	Task
	origin ID
	began  time.Duration
	// outer is the task that this one has interrupted, or nil.
	outer *runningTask
}

type recorderKey struct{}

// Record returns a context under which one run is recorded.
func Record(ctx context.Context) (context.Context, *Recorder, error) {
	if !haveThreadClock {
		return nil, nil, errors.New("recording a run needs Linux, for its threads' own clocks")
	}
	r := &Recorder{running: map[int]*runningTask{}, members: map[ID][]ID{}}
	return context.WithValue(ctx, recorderKey{}, r), r, nil
}

func recorderOf(ctx context.Context) *Recorder {
	r, _ := ctx.Value(recorderKey{}).(*Recorder)
	return r
}

// Trace returns the tasks that have ended so far.
func (r *Recorder) Trace() Trace {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.tasks)
}

// begin starts a task. One that begins within another is a part of it, under another name.
func (r *Recorder) begin(name string, serial bool, origin ID, after []ID) {
	if r == nil {
		return
	}
	before := r.split(nil)
	runtime.LockOSThread()
	thread := threadID()
	t := &runningTask{Task: Task{Name: name, Serial: serial, After: named(after, origin, before)}, origin: origin}
	r.mu.Lock()
	t.outer, r.running[thread] = r.running[thread], t
	r.mu.Unlock()
	t.began = stopwatch.ThreadTime()
}

func (r *Recorder) end() ID {
	if r == nil {
		return 0
	}
	now, thread := stopwatch.ThreadTime(), threadID()
	defer runtime.UnlockOSThread()
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.running[thread]
	id := r.add(t, now)
	r.running[thread] = t.outer
	if t.outer != nil {
		t.outer.After, t.outer.began = []ID{id}, now
	}
	if members, forked := r.members[t.origin]; forked {
		r.members[t.origin] = append(members, id)
	}
	return id
}

func (r *Recorder) add(t *runningTask, now time.Duration) ID {
	t.Time = now - t.began
	r.tasks = append(r.tasks, t.Task)
	return ID(len(r.tasks))
}

// split ends the thread's task, if it has one, and goes on with another of its kind that also waits for these.
func (r *Recorder) split(after []ID) ID {
	if r == nil {
		return 0
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	now, thread := stopwatch.ThreadTime(), threadID()
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.running[thread]
	if t == nil {
		return 0
	}
	id := r.add(t, now)
	t.After, t.began = named(after, id), now
	return id
}

// suspend takes away the thread's task, which has just been split, and starts to list the group that follows it.
func (r *Recorder) suspend() *runningTask {
	if r == nil {
		return nil
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	thread := threadID()
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.running[thread]
	if t != nil {
		r.running[thread], r.members[t.After[0]] = nil, nil
	}
	return t
}

// resume goes on with a suspended task, after all of its group. The goroutine has kept its thread meanwhile.
func (r *Recorder) resume(t *runningTask, origin ID) {
	if t == nil {
		return
	}
	thread := threadID()
	r.mu.Lock()
	t.After, r.running[thread] = named(r.members[origin], origin), t
	delete(r.members, origin)
	r.mu.Unlock()
	t.began = stopwatch.ThreadTime()
}

// named joins two lists, without their zeros.
func named(ids []ID, more ...ID) []ID {
	return slices.DeleteFunc(slices.Concat(ids, more), func(id ID) bool { return id == 0 })
}

// ProcessTime is the processor time of all threads so far, with what no task counts: the collector and the scheduler.
func ProcessTime() time.Duration { return stopwatch.ProcessTime() }
