// Package trace shows how a run would use more cores than the machine has.
//
// The engine divides its work into tasks, and says which earlier tasks each has waited for. A serial task is one that
// only one worker can do at a time, and it carries the profiler label order=serial. A run is serial wherever it does
// not say otherwise, so nothing is left out by oversight.
//
// Under a [Recorder] each task is also timed, by its thread's own clock, which stands still while the thread waits
// for a core. So a run with 64 workers can be recorded on two busy cores, and [Trace.Replay] then deals its tasks to 64
// ideal ones. Without a Recorder a task costs two changes of label, a few nanoseconds.
package trace

import (
	"context"
	"runtime/pprof"
)

// ID names a finished task. The zero ID names none, and may stand among those that a task has waited for.
type ID int32

var (
	serialLabel   = pprof.Labels("order", "serial")
	parallelLabel = pprof.Labels("order", "parallel")
)

// InOrder calls work as a serial task. What that does with the context it is given is serial too, until it forks.
func InOrder(ctx context.Context, name string, work func(ctx context.Context)) {
	pprof.Do(ctx, serialLabel, func(ctx context.Context) {
		r := recorderOf(ctx)
		r.begin(name, true, 0, nil)
		defer r.end()
		work(ctx)
	})
}

// Group is some tasks that follow one point of a run, on any goroutines.
type Group struct {
	// serial and parallel hold the labels.
	serial, parallel context.Context
	recorder         *Recorder
	origin           ID
}

// Beside starts a group whose tasks follow what the caller has done so far. The caller's own task goes on.
func Beside(ctx context.Context) *Group {
	r := recorderOf(ctx)
	return &Group{serial: ctx, parallel: pprof.WithLabels(ctx, parallelLabel), recorder: r, origin: r.split(nil)}
}

// Await says that the rest of the caller's task has had to wait for these.
func Await(ctx context.Context, tasks ...ID) { recorderOf(ctx).split(tasks) }

// Fork is like Beside, but the caller's task stops until join, which waits for every task of the group.
// Meanwhile the caller may take tasks like any other worker.
func Fork(ctx context.Context) (g *Group, join func()) {
	g = Beside(ctx)
	stopped := g.recorder.suspend()
	pprof.SetGoroutineLabels(g.parallel)
	return g, func() {
		pprof.SetGoroutineLabels(ctx)
		g.recorder.resume(stopped, g.origin)
	}
}

// Serial begins a task of a kind that only one worker can do at a time. It must end on the same goroutine.
func (g *Group) Serial(name string, after ...ID) {
	pprof.SetGoroutineLabels(g.serial)
	g.recorder.begin(name, true, g.origin, after)
}

// Parallel begins a task that others of its kind may run beside. It must end on the same goroutine.
func (g *Group) Parallel(name string, after ...ID) {
	pprof.SetGoroutineLabels(g.parallel)
	g.recorder.begin(name, false, g.origin, after)
}

// End ends the goroutine's task. Its ID is 0 unless the run is being recorded.
func (g *Group) End() ID {
	pprof.SetGoroutineLabels(g.parallel)
	return g.recorder.end()
}
