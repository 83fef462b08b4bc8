package budget

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

// sequentialStep is about what each heap takes that no other thread can help with.
const sequentialStep = 80 * time.Nanosecond

// UsefulThreads is how many cores a game can keep busy, if a heap takes one core this long.
// Even the fastest can prove on one and propose on another.
func UsefulThreads(cost time.Duration) int { return max(2, int(cost/sequentialStep)) }

// DealThreads gives each game a core, and then each spare one to the game that is furthest from having all it can use.
func DealThreads(costs []time.Duration, cores int) []int {
	threads := make([]int, len(costs))
	for i := range threads {
		threads[i] = 1
	}
	for range cores - len(costs) {
		best, most := -1, 1.0
		for i, cost := range costs {
			lack := float64(UsefulThreads(cost)) / float64(threads[i])
			if lack > most {
				best, most = i, lack
			}
		}
		if best < 0 {
			break
		}
		threads[best]++
	}
	return threads
}

// Parallel calls work once for each worker, side by side, and returns the first error. Worker 0 is the caller.
func (s Share) Parallel(work func(worker int) error) error {
	var others errgroup.Group
	for worker := 1; worker < s.Workers; worker++ {
		others.Go(func() error { return Guard(func() error { return work(worker) }) })
	}
	err := Guard(func() error { return work(0) })
	return cmp.Or(err, others.Wait())
}

// ErrPanic is in the error that Guard makes of a panic.
var ErrPanic = errors.New("internal error")

// Guard turns a panic into an error. On a worker's goroutine nobody else could catch it.
func Guard(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%w: %v", ErrPanic, fault)
		}
	}()
	return work()
}
