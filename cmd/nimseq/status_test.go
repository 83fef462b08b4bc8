//go:build unix

package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"nimseq/cmd/nimseq/internal/statusview"
	"nimseq/engine/status"
)

func printed(t *testing.T, args ...string) (stdout, stderr string) {
	t.Helper()
	p := start(t, append([]string{"nimseq"}, args...)...).want(t, exitDone)
	return p.stdout.String(), p.stderr.String()
}

func statusAsJSON[T statusview.Run | statusview.Campaign](t *testing.T, dir string) (result T) {
	t.Helper()
	text, _ := printed(t, "status", dir, "--json")
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return result
}

// suspend holds a process still, which saves the machine's time and keeps its lock.
func (p *process) suspend(t *testing.T) {
	t.Helper()
	if err := p.Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
}

func hasRate(dir string) bool {
	record, _ := status.Read(dir)
	return record != nil && record.Rate > 0
}

func wantWords(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is missing from:\n%s", word, text)
		}
	}
}

func TestStatusFollowsARunFromItsStartToItsKill(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := start(t, "nimseq", "run", busyGame, "--dir", dir, "--threads", "1", "--heaps", "2^44", "--save-every", "1h")
	p.await(t, func() bool { return hasRate(dir) })
	p.suspend(t)

	r := statusAsJSON[statusview.Run](t, dir)
	host, _ := os.Hostname()
	switch {
	case !r.Live || r.Host == nil || r.SaveAge == nil || r.ToLimit == nil || r.ToBound == nil:
		t.Fatalf("the status lacks something: %+v", r)
	case *r.Host != host || *r.PID != p.Process.Pid:
		t.Errorf("the run is said to be process %d on %s", *r.PID, *r.Host)
	case r.Heaps <= savedHeaps(dir):
		t.Errorf("%d heaps are no more than those saved", r.Heaps)
	case *r.ToLimit < 1.9**r.ToBound || *r.ToLimit > 2.1**r.ToBound:
		t.Errorf("2^44 heaps take %v seconds, and 2^43 take %v", *r.ToLimit, *r.ToBound)
	}
	text, _ := printed(t, "status", dir)
	wantWords(t, text, "is running on "+host, "heaps/s", "Doing", "Last save", "2^44 heaps, in about", "Published bound 2^43")
	text, _ = printed(t, "report", dir)
	wantWords(t, text, "has not saved any heaps yet", "nimseq status")
	_, note := printed(t, "report", dir, "--format", "csv")
	wantWords(t, note, "is live")

	p.stop(t, syscall.SIGKILL)
	text, _ = printed(t, "status", dir, "--watch")
	wantWords(t, text, "is not running")
	// What the kill has left is no damage, stays out of a bundle, and goes with the next run.
	bundle := filepath.Join(t.TempDir(), "bundle")
	printed(t, "export", dir, bundle)
	printed(t, "verify", dir)
	runTo(t, dir, 1000)
	for _, place := range []string{bundle, dir} {
		if left, _ := filepath.Glob(filepath.Join(place, "status*")); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
	}
}

func TestStatusHasARowForEachRunningGameOfACampaign(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := start(t, "nimseq", "run", busyGame, "kayles", "--dir", dir, "--threads", "1", "--for", "1h")
	p.await(t, func() bool {
		own, _ := status.Read(filepath.Join(dir, "campaign"))
		return own != nil && own.Games.Solved == 1 && hasRate(filepath.Join(dir, busyGame))
	})
	p.suspend(t)
	c := statusAsJSON[statusview.Campaign](t, dir)
	switch {
	case !c.Live || c.Counts == nil || c.Counts.All != 2:
		t.Errorf("the campaign is %+v", c)
	case len(c.Games) != 1 || c.Games[0].Game != busyGame:
		t.Errorf("the games that are running are %+v", c.Games)
	case c.Games[0].ToLimit == nil || *c.Games[0].ToLimit > 3600:
		t.Errorf("its game does not have the campaign's hour: %+v", c.Games[0])
	}
	text, _ := printed(t, "status", dir)
	wantWords(t, text, "2 games: 1 to go, 1 solved", "\n"+busyGame+" ")
	_, note := printed(t, "report", dir)
	wantWords(t, note, busyGame+" is live")

	lines := filepath.Join(t.TempDir(), "lines")
	watch := start(t, "sh", "-c", `exec nimseq status "$0" --watch --json >"$1"`, dir, lines)
	read := func() []string {
		text, _ := os.ReadFile(lines) // It is not there at first.
		return slices.Collect(strings.Lines(string(text)))
	}
	watch.await(t, func() bool { return len(read()) > 0 })
	p.stop(t, syscall.SIGKILL)
	watch.want(t, exitDone)
	all := read()
	wantWords(t, all[0], `"live":true`)
	wantWords(t, all[len(all)-1], `"live":false`, `"games":[]`)
}
