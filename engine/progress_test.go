package engine

import (
	"regexp"
	"slices"
	"testing"

	"nimseq/engine/status"
)

func TestProgressSaysWhatTheRunIsDoing(t *testing.T) {
	t.Parallel()
	cfg := farConfig(t, 100_000)
	mustRun(t, cfg)
	var seen []Progress
	cfg.Progress = func(p Progress) { seen = append(seen, p) }
	cfg.Notice = func(line string) {
		if regexp.MustCompile(`\d+(ms|s|m|h)\b`).MatchString(line) {
			t.Errorf("nothing tells how deep a witness lies, yet a notice gives a time: %s", line)
		}
	}
	cfg.Heaps = 700_000
	mustRun(t, cfg)
	if first := seen[0]; first.Doing != status.Loading || first.Heaps != 100_000 {
		t.Errorf("a resumed run begins with %+v", first)
	}
	cfg.Heaps = 800_000
	mustRun(t, cfg)
	for _, doing := range []status.Activity{status.Computing, status.SearchingWitness, status.StoringTrail, status.Saving} {
		if !slices.ContainsFunc(seen, func(p Progress) bool { return p.Doing == doing }) {
			t.Errorf("the run is never %s", doing)
		}
	}
	if !slices.ContainsFunc(seen, func(p Progress) bool { return p.Doing == status.Loading && p.Heaps > p.From }) {
		t.Error("the run reads its trail back, and does not say so")
	}
	for _, p := range seen {
		if p.Doing == status.SearchingWitness && (p.Searched <= 0 || p.Searched > 1) {
			t.Errorf("at heap %d the share searched is %v", p.Heaps, p.Searched)
		}
	}
}
