package progress

import (
	"strings"
	"testing"

	"github.com/cheggaaa/pb/v3"
)

func TestAPoolReusesTheBarsOfPartsThatHaveEnded(t *testing.T) {
	p := &Pool{whole: NewMeter(Job{Unit: "games"}), pool: pb.NewPool()}
	part := func(label string) Part { return Part{Job: Job{Label: label, Unit: "heaps"}, Done: 7} }
	p.Set(3, "", []Part{part("0.6"), part("0.007")})
	p.Set(3, "", []Part{part("0.007")})
	if !p.slots[0].bar.IsFinished() || p.slots[1].bar.IsFinished() {
		t.Error("the bar of 0.6 should be hidden, and that of 0.007 stay")
	}
	p.Set(3, "", []Part{part("0.007"), part("grundy")})
	if line := p.slots[0].bar.String(); len(p.slots) != 2 || p.slots[0].bar.IsFinished() || !strings.HasPrefix(line, "grundy 7 heaps") {
		t.Errorf("the first of %d bars shows %q", len(p.slots), line)
	}
}

func TestANoteGoesAboveTheBars(t *testing.T) {
	var screen strings.Builder
	f := &frames{out: &screen}
	if _, err := f.Write([]byte("\033[1A\rwhole\n\rpart\n")); err != nil {
		t.Fatal(err)
	}
	screen.Reset()
	f.above("news\n")
	if want := "\033[2A\r\033[Jnews\n\rwhole\n\rpart\n"; screen.String() != want {
		t.Errorf("wrote %q, want %q", &screen, want)
	}
}

func TestAPoolOffATerminalLogsTheWhole(t *testing.T) {
	p := StartPool(new(strings.Builder), Job{Unit: "games"})
	defer p.Stop()
	p.Set(75, "2 solved", []Part{{Job: Job{Label: "0.6  "}, Done: 1500}})
	if line := p.whole.Line(); line != "75 games, 2 solved; running 0.6 at 1.5k" {
		t.Errorf("the line is %q", line)
	}
}
