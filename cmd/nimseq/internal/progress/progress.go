// Package progress shows how a long job is going: a bar on a terminal, and otherwise a log line
// now and then.
package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/cheggaaa/pb/v3"
	"golang.org/x/term"

	"nimseq/cmd/nimseq/internal/quantity"
)

const (
	redraw = 250 * time.Millisecond
	// Log lines start often, to show that all is well, and thin out to suit a run of weeks.
	firstLine, longestGap = 5 * time.Second, 10 * time.Minute
	// The rate is that of the last minute or so.
	rateSpan = time.Minute
	barWidth = 8
)

// Job says what is being counted.
type Job struct {
	// Unit is a plural noun, such as "heaps".
	Unit string
	// Total is the count at which the job ends; 0 if there is none.
	Total uint64
	// Deadline is the time at which it ends, if there is one.
	Deadline time.Time
}

type sample struct {
	at   time.Time
	done uint64
}

// Display shows one job. Its methods may be called from any goroutine. A job that ends quickly
// shows nothing.
type Display struct {
	out           io.Writer
	bar           *pb.ProgressBar // nil unless out is a terminal
	fd            int
	stop, stopped chan struct{}

	mu      sync.Mutex
	job     Job
	began   time.Time
	samples []sample // the first is where this stretch began, or about rateSpan ago
	detail  string
	drawn   bool
}

// Start begins to show a job on out, which is standard error.
func Start(out io.Writer, job Job) *Display {
	d := &Display{out: out, job: job, began: time.Now(), stop: make(chan struct{}), stopped: make(chan struct{})}
	if f, ok := out.(*os.File); ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" {
		// pb only draws. Its own rate would credit resumed work to this stretch.
		d.fd = int(f.Fd())
		d.bar = pb.New(1000).SetWriter(out).Set(pb.Static, true).Set(pb.Terminal, true)
		d.bar.SetTemplateString(`{{string . "percent"}}{{bar . "[" "=" ">" " " "]"}} {{string . "text"}}`)
	}
	go d.loop()
	return d
}

// Set records the count so far, and a few words to show after it. The rate is measured from the
// first call, so make one before the work starts.
func (d *Display) Set(done uint64, detail string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.record(sample{time.Now(), done})
	d.detail = detail
}

func (d *Display) record(s sample) {
	n := len(d.samples)
	switch {
	case n > 0 && s.done < d.samples[n-1].done:
		d.samples = d.samples[:0]
	case n > 1 && d.samples[n-1].at.Sub(d.samples[n-2].at) < time.Second:
		d.samples = d.samples[:n-1]
	}
	d.samples = append(d.samples, s)
	for len(d.samples) > 2 && s.at.Sub(d.samples[1].at) >= rateSpan {
		d.samples = d.samples[1:]
	}
}

// Note prints a line that stays, above the bar.
func (d *Display) Note(line string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.erase()
	d.print(line + "\n")
}

// Stop removes the bar. It may be called more than once, from one goroutine.
func (d *Display) Stop() {
	select {
	case <-d.stopped:
	default:
		close(d.stop)
		<-d.stopped
	}
}

func (d *Display) loop() {
	defer close(d.stopped)
	gap := firstLine
	if d.bar != nil {
		gap = 2 * redraw
	}
	for {
		select {
		case <-d.stop:
			d.mu.Lock()
			d.erase()
			d.mu.Unlock()
			return
		case now := <-time.After(gap):
			d.mu.Lock()
			if d.bar != nil {
				d.draw(now)
				gap = redraw
			} else {
				d.log(now)
				gap = min(2*gap, longestGap)
			}
			d.mu.Unlock()
		}
	}
}

// print drops errors: losing the display is no reason to stop the work.
func (d *Display) print(text string) { _, _ = io.WriteString(d.out, text) }

func (d *Display) erase() {
	if d.drawn {
		d.print("\r" + strings.Repeat(" ", d.columns()+len("^C")) + "\r")
		d.drawn = false
	}
}

// columns leaves room for the terminal to echo ^C, which would otherwise wrap and strand the bar.
func (d *Display) columns() int {
	width, _, err := term.GetSize(d.fd)
	if err != nil || width == 0 {
		width = 80
	}
	return max(width-1-len("^C"), 1)
}

func (d *Display) log(now time.Time) {
	if len(d.samples) == 0 {
		return
	}
	count := quantity.Count(d.samples[len(d.samples)-1].done)
	if share, ok := d.share(now); ok {
		count = fmt.Sprintf("%.1f%%, %s", 100*share, count)
	}
	d.print(now.Format(time.DateTime) + "  " + d.status(count, now) + "\n")
}

func (d *Display) draw(now time.Time) {
	if len(d.samples) == 0 {
		return
	}
	done, columns := d.samples[len(d.samples)-1].done, d.columns()
	share, bounded := d.share(now)
	room, percent := columns, ""
	if bounded {
		room -= barWidth + len("100% ")
		percent = fmt.Sprintf("%3d%% ", int(100*share))
	}
	text := d.status(quantity.Count(done), now)
	if len(text) > room {
		text = d.status(quantity.Short(float64(done)), now)
	}
	line := percent + text
	if bounded && columns-len(line) >= barWidth {
		line = d.bar.SetWidth(columns).SetCurrent(int64(1000*share)).Set("percent", percent).Set("text", text).String()
	}
	d.print(fmt.Sprintf("\r%-*.*s", columns, columns, line))
	d.drawn = true
}

// share is how much of the job is done, by whichever limit is nearer.
func (d *Display) share(now time.Time) (share float64, bounded bool) {
	if d.job.Total > 0 {
		share, bounded = float64(d.samples[len(d.samples)-1].done)/float64(d.job.Total), true
	}
	if span := d.job.Deadline.Sub(d.began); span > 0 {
		share, bounded = max(share, float64(now.Sub(d.began))/float64(span)), true
	}
	return min(share, 1), bounded
}

func (d *Display) status(count string, now time.Time) string {
	parts := []string{count + " " + d.job.Unit}
	first, last := d.samples[0], d.samples[len(d.samples)-1]
	left, known := d.job.Deadline.Sub(now).Seconds(), !d.job.Deadline.IsZero()
	if span := last.at.Sub(first.at).Seconds(); span > 0 && last.done > first.done {
		rate := float64(last.done-first.done) / span
		parts = append(parts, quantity.Short(rate)+"/s")
		if need := (float64(d.job.Total) - float64(last.done)) / rate; d.job.Total > 0 && (!known || need < left) {
			left, known = need, true
		}
	}
	if known {
		parts = append(parts, quantity.Seconds(max(left, 0))+" left")
	}
	if d.detail != "" {
		parts = append(parts, d.detail)
	}
	return strings.Join(parts, ", ")
}
