//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"nimseq/checkpoint"
)

// process is the real program, running.
type process struct {
	*exec.Cmd
	stdout, stderr strings.Builder
	done           chan struct{}
}

func start(t *testing.T, command ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.Command(command[0], command[1:]...)}
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	p.launch(t)
	return p
}

func (p *process) launch(t *testing.T) {
	t.Helper()
	p.done = make(chan struct{})
	if err := p.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		_ = p.Wait() // ProcessState has the outcome.
		close(p.done)
	}()
	t.Cleanup(func() { p.stop(t, syscall.SIGKILL) })
}

func (p *process) stop(t *testing.T, signal syscall.Signal) {
	t.Helper()
	if err := p.Process.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
		t.Fatal(err)
	}
	<-p.done
}

func (p *process) want(t *testing.T, status int) *process {
	t.Helper()
	<-p.done
	if p.ProcessState.ExitCode() != status {
		t.Fatalf("%v: %v, want exit status %d\n%s", p.Args, p.ProcessState, status, &p.stderr)
	}
	return p
}

// await polls until the condition holds, which must be while the process runs.
func (p *process) await(t *testing.T, condition func() bool) {
	t.Helper()
	for !condition() {
		select {
		case <-p.done:
			t.Fatalf("%v ended early: %v\n%s", p.Args, p.ProcessState, &p.stderr)
		case <-time.After(200 * time.Microsecond):
		}
	}
}

type outcome struct {
	Heaps  uint64
	Digest string
}

func (p *process) outcome(t *testing.T) (o outcome) {
	t.Helper()
	if err := json.Unmarshal([]byte(p.stdout.String()), &o); err != nil || o.Digest == "" {
		t.Fatalf("%v printed no report: %v\n%s", p.Args, err, &p.stdout)
	}
	return o
}

// busyGame is fast, has a small state, and has no period in reach.
const busyGame = "0.167"

func runTo(t *testing.T, dir string, heaps uint64) outcome {
	t.Helper()
	return start(t, "nimseq", "run", busyGame, "--dir", dir, "--heaps", strconv.FormatUint(heaps, 10), "--json").want(t, exitDone).outcome(t)
}

// wantStraightDigest takes the run a little further, and holds it against one that was never stopped.
func wantStraightDigest(t *testing.T, dir string) {
	t.Helper()
	heaps := savedHeaps(dir) + 100_001
	if got, want := runTo(t, dir, heaps), runTo(t, t.TempDir(), heaps); got != want {
		t.Errorf("got %v, but a straight run gives %v", got, want)
	}
}

func savedHeaps(dir string) uint64 {
	snapshot, err := checkpoint.Open(dir)
	if err != nil {
		return 0
	}
	return snapshot.Heaps
}

// startBusy starts a run without end that saves often, and waits until it has saved something new.
func startBusy(t *testing.T, dir, saveEvery string) *process {
	t.Helper()
	before := savedHeaps(dir)
	p := start(t, "nimseq", "run", busyGame, "--dir", dir, "--save-every", saveEvery, "--json")
	p.await(t, func() bool { return savedHeaps(dir) > before })
	return p
}

func TestSignalsStopARunWithItsWorkSaved(t *testing.T) {
	dir := t.TempDir()
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		p := startBusy(t, dir, "20ms")
		p.stop(t, signal)
		if reported := p.want(t, status).outcome(t).Heaps; reported != savedHeaps(dir) {
			t.Errorf("%v: %d heaps reported, but %d saved", signal, reported, savedHeaps(dir))
		}
	}
	wantStraightDigest(t, dir)
}

func TestLiveRunRefusesAnotherButCanBeRead(t *testing.T) {
	dir := t.TempDir()
	first := startBusy(t, dir, "20ms")
	second := start(t, "nimseq", "run", "--dir", dir).want(t, exitMachine)
	if !strings.Contains(second.stderr.String(), "another nimseq") {
		t.Errorf("the second run said %q", &second.stderr)
	}
	if start(t, "nimseq", "report", dir, "--json").want(t, exitDone).outcome(t).Heaps == 0 {
		t.Error("the report of a live run has no heaps")
	}
	first.stop(t, syscall.SIGKILL)
	wantStraightDigest(t, dir)
}

func TestCopiedRunGoesOn(t *testing.T) {
	from, to := filepath.Join(t.TempDir(), "run"), t.TempDir()
	runTo(t, from, 300_007)
	if err := errors.Join(os.CopyFS(to, os.DirFS(from)), os.RemoveAll(from)); err != nil {
		t.Fatal(err)
	}
	if savedHeaps(to) != 300_007 {
		t.Fatalf("the copy holds %d heaps", savedHeaps(to))
	}
	wantStraightDigest(t, to)
}

// A limit on the size of files fails a write part of the way through, as a full disk does,
// and needs no privileges.
func TestFailedWriteLeavesTheStoreIntact(t *testing.T) {
	dir := t.TempDir()
	runTo(t, dir, 100_000)
	p := start(t, "sh", "-c", `ulimit -f 8; exec nimseq run --dir "$0" --heaps 2^22`, dir).want(t, exitMachine)
	if !strings.Contains(p.stderr.String(), "file too large") || savedHeaps(dir) < 100_000 {
		t.Errorf("%d heaps are left, after %q", savedHeaps(dir), &p.stderr)
	}
	start(t, "nimseq", "verify", dir).want(t, exitDone)
	wantStraightDigest(t, dir)
}

func TestHundredKills(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a hundred processes")
	}
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	writing := func() bool {
		_, err := os.Stat(filepath.Join(dir, "writing.tmp"))
		return err == nil
	}
	var advanced, torn int
	for kill := range 100 {
		if kill == 20 { // The rest are to hit the fast path, and a store with restart points.
			runTo(t, dir, savedHeaps(dir)+1<<20)
		}
		before := savedHeaps(dir)
		var p *process
		if kill%3 == 0 { // These fall while it starts and resumes.
			p = start(t, "nimseq", "run", busyGame, "--dir", dir, "--save-every", "1ms")
		} else {
			p = startBusy(t, dir, strconv.Itoa(1<<random.IntN(7))+"ms")
		}
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		if kill%3 == 1 { // These aim at the next write.
			p.await(t, writing)
		}
		p.stop(t, syscall.SIGKILL)
		p.want(t, -1)
		if after := savedHeaps(dir); after < before {
			t.Fatalf("kill %d: from %d saved heaps back to %d", kill, before, after)
		} else if after > before {
			advanced++
		}
		if kill%3 != 0 && writing() {
			torn++
		}
	}
	t.Logf("%d heaps; %d kills came after new work, and %d left a file half written", savedHeaps(dir), advanced, torn)
	if torn == 0 {
		t.Error("no kill fell in a write")
	}
	wantStraightDigest(t, dir)
	start(t, "nimseq", "verify", dir, "--all").want(t, exitDone)
}
