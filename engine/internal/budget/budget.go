// Package budget describes what one piece of work may use of the machine. A Budget is made once, at the
// top, and only ever divided on its way down, so that the parts never add up to more than the whole.
package budget

import (
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Budget is some memory and some workers.
type Budget struct {
	// Memory is in bytes.
	Memory uint64
	// Workers is at least 1.
	Workers int
}

// New returns a budget with a worker for each of these threads, or with 0 for each core.
func New(memory uint64, threads int) Budget {
	// More workers than cores would only take turns.
	cores := runtime.GOMAXPROCS(0)
	if threads <= 0 || threads > cores {
		threads = cores
	}
	return Budget{Memory: memory, Workers: threads}
}

// Split takes up to this much memory for work that runs while the rest waits, so both keep all the workers.
func (b Budget) Split(memory uint64) (part, rest Budget) {
	memory = min(memory, b.Memory)
	return Budget{memory, b.Workers}, Budget{b.Memory - memory, b.Workers}
}

// Divide shares the budget evenly among jobs that run side by side: as many as asked, or one for each worker.
func (b Budget) Divide(jobs int) []Budget {
	shares := make([]Budget, max(min(jobs, b.Workers), 1))
	for i := range shares {
		shares[i] = Budget{b.Memory / uint64(len(shares)), (b.Workers + i) / len(shares)}
	}
	return shares
}

// Parallel calls work once for each worker, side by side, and returns the first error. Worker 0 is the caller.
func (b Budget) Parallel(work func(worker int) error) error {
	var others errgroup.Group
	for worker := 1; worker < b.Workers; worker++ {
		others.Go(func() error { return Guard(func() error { return work(worker) }) })
	}
	err := Guard(func() error { return work(0) })
	if failed := others.Wait(); err == nil {
		err = failed
	}
	return err
}

// Guard turns a panic into an error. On a worker's goroutine nobody else could catch it.
func Guard(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	return work()
}
