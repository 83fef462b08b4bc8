package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"nimseq/checkpoint"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func closedPipe(t *testing.T) *os.File {
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	t.Cleanup(func() { _ = writer.Close() })
	return writer
}

func TestClosedPipeCostsNoWork(t *testing.T) {
	dir := t.TempDir()
	runTo(t, dir, 1000)
	resumed := exec.Command("nimseq", "run", "--dir", dir, "--heaps", "2000") // It begins by saying that it resumes.
	resumed.Stderr = closedPipe(t)
	if err := resumed.Run(); err != nil || savedHeaps(dir) != 2000 {
		t.Errorf("%d heaps are saved, after %v", savedHeaps(dir), err)
	}
	for _, args := range [][]string{{"run", dir, "--heaps", "3000"}, {"values", "kayles", "--heaps", "1e7"}, {"report", dir}} {
		var stderr strings.Builder
		command := exec.Command("nimseq", args...)
		command.Stdout, command.Stderr = closedPipe(t), &stderr
		if err := command.Run(); command.ProcessState.ExitCode() != 141 || strings.Contains(stderr.String(), "pipe") || savedHeaps(dir) != 3000 {
			t.Errorf("%v: %v, after %q", args, err, &stderr)
		}
	}
}

// startOnTerminal starts a run without end on a terminal of its own, and returns the terminal's other side.
func startOnTerminal(t *testing.T, dir string) (*process, *os.File) {
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skip("there are no terminals here:", err)
	}
	t.Cleanup(func() { _ = screen.Close() })
	must(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	must(t, err)
	p := &process{Cmd: exec.Command("nimseq", "run", busyGame, "--dir", dir, "--save-every", "20ms", "--threads", "1", "--memory", "32MiB")}
	p.Stdin, p.Stdout, p.Stderr, p.SysProcAttr = terminal, terminal, terminal, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	p.launch(t)
	must(t, terminal.Close())
	p.await(t, func() bool { return savedHeaps(dir) > 0 })
	return p, screen
}

func TestClosedTerminalCostsNoWork(t *testing.T) {
	// Under nohup the runs would inherit an ignored SIGHUP, but not once it is handled here.
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	defer signal.Stop(hangUps)
	dir := t.TempDir()
	p, screen := startOnTerminal(t, dir)
	must(t, screen.Close())
	_ = p.Process.Signal(syscall.SIGHUP) // The shell passes it on.
	for range 3 {
		before := savedHeaps(dir)
		p.await(t, func() bool { return savedHeaps(dir) > before })
	}
	p.stop(t, syscall.SIGTERM)
	p.want(t, 143)

	p = startBusy(t, dir, "20ms")
	p.stop(t, syscall.SIGHUP)
	p.want(t, 129)
}

func TestTimeStoppedIsNotWork(t *testing.T) {
	dir, began := t.TempDir(), time.Now()
	p := startBusy(t, dir, "20ms")
	must(t, p.Process.Signal(syscall.SIGSTOP))
	time.Sleep(3 * time.Second)
	must(t, p.Process.Signal(syscall.SIGCONT))
	p.stop(t, syscall.SIGTERM)
	snap, err := checkpoint.Open(dir)
	must(t, err)
	if took := time.Since(began).Seconds(); snap.Seconds() > took-2 {
		t.Errorf("%.1f seconds of %.1f count as work", snap.Seconds(), took)
	}
}
