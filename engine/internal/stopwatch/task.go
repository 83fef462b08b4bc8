package stopwatch

import (
	"context"
	"runtime"
	"time"
)

// Clock times one task. The goroutine that started it must read and stop it.
type Clock interface {
	Elapsed() time.Duration
	// Limit returns a context that ends after so much more time, with context.DeadlineExceeded for its cause.
	Limit(ctx context.Context, most time.Duration) (context.Context, context.CancelFunc)
	Stop()
}

// StartTask times work that the calling goroutine does with so many workers, itself included. A lone worker is timed in
// processor time, which a busy machine does not stretch. Several are timed by a Stopwatch, since their waits count.
func StartTask(workers int) Clock {
	if workers > 1 || !haveThreadClock {
		return Start()
	}
	runtime.LockOSThread()
	return threadClock{ThreadTime()}
}

type threadClock struct{ began time.Duration }

func (c threadClock) Elapsed() time.Duration { return ThreadTime() - c.began }

func (threadClock) Stop() { runtime.UnlockOSThread() }

// Limit goes by the whole process, since a timer cannot read another thread's clock. It is still never late.
func (threadClock) Limit(ctx context.Context, most time.Duration) (context.Context, context.CancelFunc) {
	return WithProcessTime(ctx, most)
}

// WithProcessTime is context.WithTimeout in processor time, for a process with one thread at work. The error is
// context.Canceled, and its cause context.DeadlineExceeded.
func WithProcessTime(ctx context.Context, most time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	began := ProcessTime()
	go func() {
		for left := most; left > 0; left = most - (ProcessTime() - began) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(left):
			}
		}
		cancel(context.DeadlineExceeded)
	}()
	return ctx, func() { cancel(nil) }
}

// Limit is context.WithTimeout.
func (*Stopwatch) Limit(ctx context.Context, most time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, most)
}
