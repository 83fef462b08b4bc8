package engine

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"strings"
	"testing"

	"nimseq/engine/game"
)

func findIn(t *testing.T, code string, heaps uint64) *Report {
	t.Helper()
	g, err := game.Parse(code)
	if err != nil {
		t.Fatal(err)
	}
	r, err := Find(t.Context(), g, FindConfig{Heaps: heaps})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// The rows with a preperiod of 10^8 or more take many seconds, and run only if NIMSEQ_LONG is set.
func TestFindProvesThePublishedPeriods(t *testing.T) {
	table, err := os.ReadFile("../../shared/published/periods.tsv")
	if err != nil {
		t.Skip("the table of published periods is absent")
	}
	most := uint64(1e8)
	if os.Getenv("NIMSEQ_LONG") != "" {
		most = 1e9
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		cells := strings.Fields(row)
		preperiod, _ := strconv.ParseUint(cells[1], 10, 64)
		p, _ := strconv.ParseUint(cells[2], 10, 64)
		if preperiod >= most {
			continue
		}
		t.Run(cells[0], func(t *testing.T) {
			r := findIn(t, cells[0], 3*(preperiod+p))
			c := r.Proved
			if c == nil || c.Preperiod != preperiod || c.Period != p || r.Heaps > c.Heaps+c.Heaps/50 {
				t.Fatalf("after %d heaps: %+v, want preperiod %d and period %d", r.Heaps, c, preperiod, p)
			}
			t.Logf("%s, provable at %d heaps, proved at %d", c.Kind, c.Heaps, r.Heaps)
			if e := r.Exceptions; e.Shift.Last != preperiod-1 || e.Continuation.Last != preperiod-1 {
				t.Errorf("the last exceptions are %d and %d", e.Shift.Last, e.Continuation.Last)
			}
		})
	}
}

func TestFindAgreesWithRun(t *testing.T) {
	for code, heaps := range map[string]uint64{"kayles": 1000, "0.137": 160, "grundy": 5000, "0.106": 200_000} {
		found := findIn(t, code, heaps)
		ran, err := Run(t.Context(), Config{Game: &found.Game, Dir: t.TempDir(), Heaps: heaps})
		if err != nil {
			t.Fatal(err)
		}
		if a, b := findings(found), findings(ran); a != b {
			t.Errorf("%s: Find gives\n%s\nand Run gives\n%s", code, a, b)
		}
		if found.Proved == nil && found.Candidate == nil && found.Bound < heaps-heaps/100 {
			t.Errorf("%s: the bound is only %d", code, found.Bound)
		}
	}
}

func TestFindStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err := Find(ctx, findIn(t, "grundy", 1).Game, FindConfig{Progress: func(heaps uint64) {
		if heaps > 1000 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || r.Heaps <= 1000 || r.Totals.Heaps != r.Heaps {
		t.Errorf("got %v at %d heaps, with totals of %d", err, r.Heaps, r.Totals.Heaps)
	}
}

func findings(r *Report) string {
	text, _ := json.Marshal([]any{r.Totals, r.Records, r.Status, r.Sparse})
	return string(text)
}
