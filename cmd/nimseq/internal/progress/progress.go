// Package progress shows how a long job is going: a bar on a terminal, and otherwise a log line
// now and then. Output that fails is dropped, since losing the display is no reason to stop the work.
package progress

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/cheggaaa/pb/v3"
	"github.com/cheggaaa/pb/v3/termutil"
	"golang.org/x/term"
)

const (
	// quickJob is how long a job may take and show no bar.
	quickJob = 500 * time.Millisecond
	// Log lines start often, to show that all is well, and thin out to suit a run of weeks.
	firstLine, longestGap = 5 * time.Second, 10 * time.Minute
	// usualColumns is the width of a terminal that does not tell its own.
	usualColumns = 80
)

// Display shows the Meter of one job. Its methods may be called from any goroutine.
type Display struct {
	*Meter
	out      io.Writer
	stop     chan struct{}
	stopping sync.Once
	showing  sync.WaitGroup

	// writing is not the meter's lock, so that a reader who stops reading does not hold up Set.
	writing sync.Mutex
	bar     *pb.ProgressBar // nil while none is drawn
}

// IsTerminal reports whether bars can be drawn on out.
func IsTerminal(out io.Writer) bool {
	f, ok := out.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
}

// Start begins to show a job on out, which is standard error. A job that ends quickly shows nothing.
func Start(out io.Writer, job Job) *Display {
	d := &Display{Meter: NewMeter(job), out: out, stop: make(chan struct{})}
	show := d.log
	if IsTerminal(out) {
		show = d.draw
	}
	d.showing.Go(show)
	return d
}

// Note prints a line that stays, above the bar.
func (d *Display) Note(line string) {
	d.writing.Lock()
	defer d.writing.Unlock()
	if d.bar != nil {
		d.bar.Finish()
		defer d.bar.Start()
	}
	_, _ = io.WriteString(d.out, line+"\n")
}

// Stop removes the bar. It may be called more than once.
func (d *Display) Stop() {
	d.stopping.Do(func() { close(d.stop) })
	d.showing.Wait()
}

// wait reports whether the job has lasted that much longer.
func (d *Display) wait(span time.Duration) bool {
	select {
	case <-d.stop:
		return false
	case <-time.After(span):
		return true
	}
}

func (d *Display) draw() {
	if !d.wait(quickJob) {
		return
	}
	bar := d.Bar().Set(pb.Terminal, true).SetWriter(homing{d.out})
	if columns, err := termutil.TerminalWidth(); err != nil || columns == 0 {
		bar.SetWidth(usualColumns)
	}
	d.writing.Lock()
	d.bar = bar.Start()
	d.writing.Unlock()

	<-d.stop
	d.writing.Lock()
	defer d.writing.Unlock()
	d.bar = nil
	bar.Finish()
}

// homing leaves the cursor at the start of the line. At its end, the echo of ^C would wrap and strand the bar.
type homing struct{ io.Writer }

func (h homing) Write(frame []byte) (int, error) {
	_, err := io.WriteString(h.Writer, string(frame)+"\r")
	return len(frame), err
}

func (d *Display) log() {
	for gap, last := firstLine, time.Now(); d.wait(longestSilence / 2); {
		// Reading the meter also tells it that the process is awake, though the count may stand still.
		line := d.Line()
		if line != "" && time.Since(last) >= gap {
			d.Note(time.Now().Format(time.DateTime) + "  " + line)
			gap, last = min(2*gap, longestGap), time.Now()
		}
	}
}
