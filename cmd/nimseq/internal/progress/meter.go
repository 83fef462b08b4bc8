package progress

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"nimseq/cmd/nimseq/internal/quantity"
)

const (
	// The rate is that of the last minute or so.
	rateSpan = time.Minute
	// A meter is set or read at least once a second. After a longer silence than this, the process was stopped or asleep.
	longestSilence = 2 * time.Second
)

// Job says what is being counted.
type Job struct {
	// Label, if any, tells this job from others on the screen.
	Label string
	// Unit is a plural noun, such as "heaps".
	Unit string
	// Total is the count at which the job ends; 0 if there is none.
	Total uint64
	// Deadline is the time at which it ends, if there is one.
	Deadline time.Time
}

type sample struct {
	worked time.Duration
	done   uint64
}

// Meter follows one job: its count, its rate and the time left. Its methods may be called from any goroutine.
type Meter struct {
	mu          sync.Mutex
	job         Job
	began, seen time.Time
	// worked is the time from began to seen, without the silences.
	worked  time.Duration
	samples []sample // the first is the count at the start, or about rateSpan ago
	detail  string
}

// NewMeter returns a meter for a job that begins now.
func NewMeter(job Job) *Meter {
	m := new(Meter)
	m.Reset(job)
	return m
}

// Reset turns the meter, and its bar, to another job.
func (m *Meter) Reset(job Job) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.job, m.began, m.seen, m.samples, m.detail = job, time.Now(), time.Now(), nil, ""
}

// Set records the count so far, and a few words to show after it. The rate is measured from the
// first call, so that resumed work is not credited: make one before the work starts.
func (m *Meter) Set(done uint64, detail string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tick()
	switch n := len(m.samples); {
	case n > 0 && done < m.samples[n-1].done:
		m.samples = m.samples[:0]
	case n > 1 && m.samples[n-1].worked-m.samples[n-2].worked < time.Second:
		m.samples = m.samples[:n-1]
	}
	m.samples, m.detail = append(m.samples, sample{m.worked, done}), detail
	for len(m.samples) > 2 && m.worked-m.samples[1].worked >= rateSpan {
		m.samples = m.samples[1:]
	}
}

func (m *Meter) tick() {
	now := time.Now()
	if silence := now.Sub(m.seen); silence <= longestSilence {
		m.worked += silence
	}
	m.seen = now
}

// reading is a meter at one moment. Words that do not apply are empty.
type reading struct {
	job     Job
	started bool
	done    uint64
	// share is how much of a bounded job is done, by whichever limit is nearer.
	share              float64
	bounded            bool
	rate, left, detail string
}

func (m *Meter) read() reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tick()
	r := reading{job: m.job, started: len(m.samples) > 0, detail: m.detail}
	if !r.started {
		return r
	}
	first, last := m.samples[0], m.samples[len(m.samples)-1]
	if r.done = last.done; m.job.Total > 0 {
		r.share, r.bounded = min(float64(r.done)/float64(m.job.Total), 1), true
	}
	if span := m.job.Deadline.Sub(m.began); span > 0 {
		r.share, r.bounded = max(r.share, min(float64(m.seen.Sub(m.began))/float64(span), 1)), true
	}
	left, known := m.job.Deadline.Sub(m.seen).Seconds(), !m.job.Deadline.IsZero()
	if span := (last.worked - first.worked).Seconds(); span > 0 && last.done > first.done {
		rate := float64(last.done-first.done) / span
		r.rate = quantity.Short(rate) + "/s"
		if need := (float64(m.job.Total) - float64(last.done)) / rate; m.job.Total > 0 && (!known || need < left) {
			left, known = need, true
		}
	}
	if known {
		r.left = quantity.Seconds(max(left, 0)) + " left"
	}
	return r
}

// Line is the meter in words, for a log. It is empty before the first Set.
func (m *Meter) Line() string {
	r := m.read()
	if !r.started {
		return ""
	}
	percent := ""
	if r.bounded {
		percent = fmt.Sprintf("%.1f%%", 100*r.share)
	}
	return joined(r.job.Label, percent, quantity.Count(r.done)+" "+r.job.Unit, r.rate, r.left, r.detail)
}

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}
