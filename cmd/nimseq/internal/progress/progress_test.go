package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestLogCreditsNoResumedWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		d := Start(&out, Job{Unit: "heaps", Total: 2_000_000})
		d.Set(1_000_000, "")
		time.Sleep(4 * time.Second)
		d.Set(1_000_008, "largest value 9")
		time.Sleep(2 * time.Second)
		d.Stop()
		want := "  50.0%, 1,000,008 heaps, 2/s, 5d 18h left, largest value 9\n"
		if !strings.HasSuffix(out.String(), want) || strings.Count(out.String(), "\n") != 1 {
			t.Errorf("got %q, want one line that ends %q", &out, want)
		}
	})
}

func TestLogOfADayIsShortAndPlain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		d := Start(&out, Job{Unit: "heaps", Deadline: time.Now().Add(48 * time.Hour)})
		for second := range uint64(86400) {
			d.Set(second, "")
			time.Sleep(time.Second)
		}
		d.Stop()
		if lines := strings.Count(out.String(), "\n"); lines < 100 || lines > 200 || strings.ContainsAny(out.String(), "\r\x1b") {
			t.Errorf("%d lines:\n%s", lines, &out)
		}
		if !strings.HasSuffix(out.String(), "1/s, 1d 0h left\n") || len(d.samples) > 2*int(rateSpan.Seconds()) {
			t.Errorf("%d samples, after\n%s", len(d.samples), &out)
		}
	})
}

func TestQuickJobShowsOnlyItsNotes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		d := Start(&out, Job{Unit: "games", Total: 10})
		d.Set(5, "")
		d.Note("a note")
		d.Stop()
		d.Stop()
		if out.String() != "a note\n" {
			t.Errorf("got %q", &out)
		}
	})
}

func TestTimeStoppedIsNotInTheRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := NewMeter(Job{Unit: "heaps", Total: 1000})
		for second := range uint64(5) {
			m.Set(10*second, "")
			time.Sleep(time.Second)
		}
		m.Set(50, "")
		time.Sleep(20 * time.Second)
		m.Set(50, "")
		if got, want := m.Line(), "5.0%, 50 heaps, 10/s, 1m 35s left"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestBarFitsItsTerminal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := NewMeter(Job{Label: "0.007", Unit: "heaps", Total: 4_000_000})
		m.Set(1_000_000, "")
		time.Sleep(time.Second)
		m.Set(2_000_000, "largest 9")
		bar := m.Bar()
		for columns, want := range map[int]string{
			20: "0.007  50% 2M heaps,",
			50: "0.007  50% 2M heaps, 1M/s, 2.0s left, largest 9",
			60: "0.007  50% [====>     ] 2M heaps, 1M/s, 2.0s left, largest 9",
		} {
			if got := bar.SetWidth(columns).String(); got != want {
				t.Errorf("%d columns: got %q, want %q", columns, got, want)
			}
		}
		m.Reset(Job{Unit: "games"})
		m.Set(7, "")
		if got := bar.String(); got != "7 games" {
			t.Errorf("a job without end: got %q", got)
		}
	})
}
