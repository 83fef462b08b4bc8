package engine

import (
	"fmt"
	"strings"
	"testing"

	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
)

func TestARunSaysWhatMoreMemoryWouldGain(t *testing.T) {
	const need = 300 << 20
	cfg := configFor(t, "0.06", 100)
	var notices []string
	cfg.Memory, cfg.Notice = 64<<20, func(line string) { notices = append(notices, line) }
	cfg.wrap = func(s archive.Solver, opt solver.Options) archive.Solver {
		opt.OnShortfall(solver.Shortfall{Heap: 1 << 22, Need: opt.Budget.WholeFor(need), Gain: 12.5})
		return s
	}
	if mustRun(t, cfg); len(notices) != 1 || !strings.Contains(notices[0], "12.5 times as fast") {
		t.Fatalf("the run said %q", notices)
	}
	var mebibytes uint64
	_, named, _ := strings.Cut(notices[0], "budget of ")
	if _, err := fmt.Sscanf(named, "%d MiB", &mebibytes); err != nil {
		t.Fatalf("%q: %v", notices[0], err)
	}
	if have := (Tuning{Memory: mebibytes << 20}).Resolve(0).ForJob().Sub(budget.Solver).Memory; have < need {
		t.Errorf("%q leaves the solver only %d bytes", notices[0], have)
	}
}
