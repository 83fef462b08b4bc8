// Package stopwatch measures the time that a process is at work. The system's clocks go on while it is
// stopped by a signal or a scheduler, and some do while the machine sleeps, which would spoil every rate.
package stopwatch

import (
	"sync"
	"time"
)

const (
	// A running stopwatch looks at the clock every beat, so a gap of more than longestGap is time away.
	beat       = 100 * time.Millisecond
	longestGap = time.Second
)

// Stopwatch may be read from any goroutine.
type Stopwatch struct {
	mu      sync.Mutex
	timer   *time.Timer // nil once stopped
	seen    time.Time
	elapsed time.Duration
}

// Start returns a running stopwatch. Stop it when done.
func Start() *Stopwatch {
	w := &Stopwatch{seen: time.Now()}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(beat, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.look(); w.timer != nil {
			w.timer.Reset(beat)
		}
	})
	return w
}

func (w *Stopwatch) look() {
	if w.timer == nil {
		return
	}
	now := time.Now()
	if gap := now.Sub(w.seen); gap <= longestGap {
		w.elapsed += gap
	} else {
		w.elapsed += beat
	}
	w.seen = now
}

// Elapsed is the time at work since Start.
func (w *Stopwatch) Elapsed() time.Duration {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.look()
	return w.elapsed
}

// Stop freezes the stopwatch and releases its timer.
func (w *Stopwatch) Stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.look(); w.timer != nil {
		w.timer.Stop()
		w.timer = nil
	}
}
