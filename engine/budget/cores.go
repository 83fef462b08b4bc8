package budget

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"golang.org/x/sync/errgroup"
)

// On any number of cores a heap takes stepInOrder, and 1/mostGain of its time on one. Both are fitted to the gains
// that tools/scaling simulates, which docs/speed.md lists.
const (
	stepInOrder = 25 * time.Nanosecond
	mostGain    = 16
)

// gainLimit is what any number of cores would gain, if a heap takes one so many seconds.
func gainLimit(cost float64) float64 { return cost / (stepInOrder.Seconds() + cost/mostGain) }

// Gain is how many times as fast some threads are as one, if a heap takes one core so many seconds.
// The work in order goes on beside the rest, so the gain follows the threads more closely than by Amdahl's law.
func Gain(cost float64, threads int) float64 {
	// Even the fastest game can prove on one core and propose on another.
	limit := max(gainLimit(cost), 2)
	return min(math.Hypot(1, 1/limit)/math.Hypot(1/float64(max(threads, 1)), 1/limit), limit)
}

// UsefulThreads is how many threads give a game nine tenths of all that it can gain, if a heap takes one core this long.
func UsefulThreads(cost time.Duration) int { return max(2, int(2*gainLimit(cost.Seconds()))) }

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
