package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/urfave/cli/v2"
)

// peakMemory follows a process's own high-water mark to its end, since that of getrusage includes the parent's.
func (p *process) peakMemory() (kibibytes uint64) {
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		_, _ = fmt.Sscan(peak, &kibibytes)
		select {
		case <-p.done:
			return kibibytes
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// within runs a command line in a directory, and holds its peak to so many MiB.
func within(t *testing.T, dir string, mebibytes uint64, line string) *process {
	t.Helper()
	p := start(t, "sh", "-c", "cd "+shellQuote(dir)+" && exec "+line)
	if peak := p.peakMemory(); peak > mebibytes<<10 && !instrumented() {
		t.Errorf("%s takes %d KiB", line, peak)
	}
	return p
}

// instrumented is true with the race detector or coverage, which take memory of their own.
func instrumented() bool {
	info, _ := debug.ReadBuildInfo()
	return testing.CoverMode() != "" || slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func TestEveryCommandKeepsToTheLeastBudget(t *testing.T) {
	t.Parallel()
	lines := []string{
		// These go by the budget that the run or the campaign has stored.
		"run 0.106 --dir run --heaps 2^24 --memory 32MiB",
		"run run --heaps 2^25",
		"export run bundle",
		"values run --from 30e6 --heaps 30,000,010",
		"verify run --heap 2^24",
		"report run --html run.html",
		"compare run bundle",
		"repair run",
		"run '0.0?' --dir many --heaps 3000 --memory 32MiB",
		"report many --html many.html",

		"run 0.06 --heaps 2^16 --memory 32MiB",
		"period 0.16 --memory 32MiB",
		"move 0.106 3000000 77 --memory 32MiB",
		"survey '0.1?' --memory 32MiB",
		"hunt 0.100052 0.100056 --for 1m --memory 32MiB",
		"plan 0.106 --heaps 2^22 --memory 32MiB",
	}
	dir := t.TempDir()
	for _, line := range lines {
		within(t, dir, 32, "nimseq "+line).want(t, exitDone)
	}
	for _, command := range commands() {
		takesBudget := slices.ContainsFunc(command.Flags, func(f cli.Flag) bool { return f.Names()[0] == "memory" })
		tried := slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, command.Name+" ") })
		if takesBudget && !tried {
			t.Errorf("%s takes --memory, and has no line here", command.Name)
		}
	}
}

var suggestion = regexp.MustCompile("give --(memory|disk) (\\d+)MiB or more: `(.*)`")

func TestARefusalSuggestsACommandThatGetsThrough(t *testing.T) {
	t.Parallel()
	// This game's state is a million values from each end.
	const wide = "'S(1,1000000)'"
	dir := t.TempDir()
	within(t, dir, 2048, "nimseq run "+wide+" --dir wide --heaps 1.1e6").want(t, exitDone)
	for _, line := range []string{
		"run " + wide + " --dir fresh --heaps 1.1e6 --memory=32MiB",
		"run --memory 32MiB wide --heaps 1.2e6",
		"run 0.106 --dir small --heaps 700000 --disk 128KiB --memory 32MiB",
		"verify wide --all --memory 32MiB",
		"values " + wide + " --from 1e6 --heaps 1000001 --memory 32MiB",
		"survey '0.1??' '0.2??' '0.3??' --heaps 100 --memory 32MiB",
		"run '0.???' --dir many --for 1ms --memory 32MiB",
		"report many --memory 32MiB",
	} {
		said := within(t, dir, 32, "nimseq "+line).want(t, exitMachine).stderr.String()
		advice := suggestion.FindStringSubmatch(said)
		if advice == nil {
			t.Fatalf("%s suggests no command: %s", line, said)
		}
		mebibytes := uint64(32)
		if advice[1] == "memory" {
			mebibytes, _ = strconv.ParseUint(advice[2], 10, 64)
		}
		within(t, dir, mebibytes, advice[3]).want(t, exitDone)
	}
}

func TestACampaignNamesABudgetForAGameThatItSetsAside(t *testing.T) {
	t.Parallel()
	dir, line := t.TempDir(), "nimseq run 'S(1,1000000)' 0.6 --dir many --heaps 3000 --json --memory "
	said := within(t, dir, 32, line+"32MiB").want(t, exitDone).stderr.String()
	named := regexp.MustCompile(`set aside: .* needs (\d+) MiB`).FindStringSubmatch(said)
	if named == nil {
		t.Fatalf("no budget is named in %q", said)
	}
	mebibytes, _ := strconv.ParseUint(named[1], 10, 64)
	table := within(t, dir, mebibytes, line+named[1]+"MiB").want(t, exitDone).stdout.String()
	if strings.Count(table, `"set_aside":null`) != 2 {
		t.Errorf("with %d MiB the games stand as %s", mebibytes, table)
	}
}

func TestALimitOnProcessorTimeSavesTheRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := start(t, "sh", "-c", "ulimit -S -t 1 && exec nimseq run "+busyGame+" --json --dir "+shellQuote(dir))
	reported := p.want(t, exitSignal+int(syscall.SIGXCPU)).outcome(t).Heaps
	if reported == 0 || reported != savedHeaps(dir) {
		t.Errorf("%d heaps are reported, and %d saved", reported, savedHeaps(dir))
	}
}

func TestAQuotaOfOneProcessorIsOneThread(t *testing.T) {
	for quota, want := range map[float64]int{0.5: 1, 1: 1, 1.5: 2, 64: 8} {
		if got := coresWithin(quota, 8); got != want {
			t.Errorf("a quota of %g gives %d of 8 cores, want %d", quota, got, want)
		}
	}
}
