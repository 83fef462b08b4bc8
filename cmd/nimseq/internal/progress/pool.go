package progress

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/cheggaaa/pb/v3"
	"github.com/cheggaaa/pb/v3/termutil"

	"nimseq/cmd/nimseq/internal/quantity"
)

// Part is one of the jobs that make up a Pool's, as it stands.
type Part struct {
	Job
	Done   uint64
	Detail string
}

// Pool shows a job of many parts: on a terminal a bar for each running part and one for the whole, and
// otherwise a log line for the whole now and then. Its methods are for one goroutine.
type Pool struct {
	whole *Meter
	// log is nil on a terminal, and the others are nil elsewhere.
	log    *Display
	pool   *pb.Pool
	frames *frames
	slots  []*slot
}

// slot is a bar that one part after another uses, since a pb.Pool never lets go of one.
type slot struct {
	label string
	meter *Meter
	bar   *pb.ProgressBar
}

// StartPool begins to show a job on out, which is standard error.
func StartPool(out io.Writer, whole Job) *Pool {
	if IsTerminal(out) && inForeground(out) {
		p := &Pool{whole: NewMeter(whole), frames: &frames{out: out}}
		p.pool = pb.NewPool(p.whole.Bar())
		p.pool.Output = p.frames
		termutil.AutoTerminate(false)
		if p.pool.Start() == nil {
			// pb turns the terminal's echo off, and a kill would leave it so.
			_ = termutil.RawModeOff()
			return p
		}
	}
	log := Start(struct{ io.Writer }{out}, whole)
	return &Pool{whole: log.Meter, log: log}
}

// Set records the count of the whole with a few words to show after it, and the parts that are running.
func (p *Pool) Set(done uint64, detail string, parts []Part) {
	if p.pool == nil {
		p.whole.Set(done, detail+listed(parts))
		return
	}
	p.whole.Set(done, detail)
	for _, s := range p.slots {
		if s.label != "" && !slices.ContainsFunc(parts, func(part Part) bool { return part.Label == s.label }) {
			s.label = ""
			s.bar.Finish()
		}
	}
	for _, part := range parts {
		p.slotOf(part.Job).meter.Set(part.Done, part.Detail)
	}
}

// listed names the first few parts, for a log line.
func listed(parts []Part) string {
	const most = 4
	var names []string
	for _, part := range parts[:min(len(parts), most)] {
		names = append(names, strings.TrimSpace(part.Label)+" at "+quantity.Short(float64(part.Done)))
	}
	if len(parts) > most {
		names = append(names, fmt.Sprintf("%d more", len(parts)-most))
	}
	if len(names) == 0 {
		return ""
	}
	return "; running " + strings.Join(names, ", ")
}

func (p *Pool) slotOf(job Job) *slot {
	for _, label := range []string{job.Label, ""} {
		if i := slices.IndexFunc(p.slots, func(s *slot) bool { return s.label == label }); i >= 0 {
			s := p.slots[i]
			if s.label == "" {
				s.label = job.Label
				s.meter.Reset(job)
				s.bar.Start()
			}
			return s
		}
	}
	s := &slot{label: job.Label, meter: NewMeter(job)}
	s.bar, p.slots = s.meter.Bar(), append(p.slots, s)
	p.pool.Add(s.bar)
	return s
}

// Note prints a line that stays, above the bars.
func (p *Pool) Note(line string) {
	if p.pool == nil {
		p.log.Note(line)
		return
	}
	p.frames.above(line + "\n")
}

// Stop removes the bars. Call it once.
func (p *Pool) Stop() {
	if p.pool == nil {
		p.log.Stop()
		return
	}
	_ = p.pool.Stop()
	p.frames.erase()
}

// frames passes on what a pb.Pool draws, and remembers it so that lines can be put above it.
type frames struct {
	out io.Writer
	mu  sync.Mutex
	// last is the frame on the screen, without the move back to its top.
	last string
}

func (f *frames) Write(frame []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, body, _ := strings.Cut(string(frame), "\r")
	f.last = "\r" + body
	return f.out.Write(frame)
}

// clearing goes to the top of the last frame, and clears the screen from there.
func (f *frames) clearing() string {
	if lines := strings.Count(f.last, "\n"); lines > 0 {
		return fmt.Sprintf("\033[%dA\r\033[J", lines)
	}
	return ""
}

func (f *frames) above(text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, _ = io.WriteString(f.out, f.clearing()+text+f.last)
}

func (f *frames) erase() {
	f.mu.Lock()
	defer f.mu.Unlock()
	_, _ = io.WriteString(f.out, f.clearing())
	f.last = ""
}
