package engine_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/game"
	"nimseq/engine/twice"
)

const pipelineState = `^(pipeline|propose|prove|proved|space|tape)\.|^kernel\.[^KP]`

// flipGames take each of the solver's paths from a restart point on.
var flipGames = []struct {
	code, state string
	from, to    uint64
}{
	{"0.106", pipelineState, 1 << 16, 200_000}, {"4.045", pipelineState, 1 << 16, 110_000}, {"0.6", pipelineState, 1 << 16, 90_000},
	{"0.007", ".", 1 << 16, 68_000}, {"0.06", `^(phase|tape)\.|^kernel\.Walk`, 1 << 17, 140_000},
}

const flipsHome = "NIMSEQ_TEST_FLIPS"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A flip in a kernel's offsets can end the process, or keep it going round. So the runs are made in another
// process, which is started again as a user would start it.
func TestEveryRunWithAFlippedBitEndsRightIfComputedTwice(t *testing.T) {
	if os.Getenv(flipsHome) != "" {
		makeFlippedRuns(t, os.Getenv(flipsHome))
		return
	}
	t.Parallel()
	home := t.TempDir()
	for _, g := range flipGames {
		rule, err := game.Parse(g.code)
		check(t, err)
		cfg := twice.Config{Config: engine.Config{Game: &rule, Dir: filepath.Join(home, g.code), Heaps: g.from}, Wait: true}
		_, err = twice.Run(t.Context(), cfg)
		check(t, err)
		check(t, os.CopyFS(cfg.Dir+"-true", os.DirFS(cfg.Dir)))
		_, err = engine.Run(t.Context(), engine.Config{Dir: cfg.Dir + "-true", Heaps: g.to})
		check(t, err)
	}
	var all strings.Builder
	for crashes := 0; ; crashes++ {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", "^"+t.Name()+"$")
		child.Env = append(os.Environ(), flipsHome+"="+home)
		out, err := child.CombinedOutput()
		all.Write(out)
		if err == nil {
			t.Logf("%d runs were started again, and %d found a fault", crashes, strings.Count(all.String(), "mended"))
			break
		}
		if child.ProcessState.ExitCode() == 1 || crashes == 40 {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	if !strings.Contains(all.String(), "mended") {
		t.Error("no flip made any difference")
	}
}

func makeFlippedRuns(t *testing.T, home string) {
	runs := 200
	if testing.Short() {
		runs = 20
	}
	const patience = 15 * time.Second
	stuck := time.AfterFunc(patience, func() { panic("the run is going round") })
	for seed := range runs {
		g, dir := flipGames[seed%len(flipGames)], filepath.Join(home, fmt.Sprint(seed))
		random := rand.New(rand.NewPCG(8, uint64(seed)))
		// Each game's flips go through the kinds of state in turn.
		flip := &engine.Flip{Heap: g.from + (g.to-g.from)/4 + random.Uint64N((g.to-g.from)/2), Kind: seed / len(flipGames), Among: g.state, Random: random}
		cfg := twice.Config{Config: engine.Config{Dir: dir, Heaps: g.to, Tuning: engine.Tuning{Threads: 1}}, Wait: true}
		if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
			check(t, os.CopyFS(dir, os.DirFS(filepath.Join(home, g.code))))
			cfg.Search = flip.Run
		} else if _, err := os.Stat(filepath.Join(home, fmt.Sprint(seed+1))); err == nil {
			continue
		}
		stuck.Reset(patience)
		r, err := twice.Run(t.Context(), cfg)
		if err != nil {
			t.Fatalf("%s, seed %d, a flip in %s: %v", g.code, seed, flip.Flipped, err)
		}
		want, err := checkpoint.Open(filepath.Join(home, g.code+"-true"))
		check(t, err)
		if r.Totals.Digest != want.Digest() {
			t.Fatalf("%s, seed %d: a flip in %s has spoiled the run", g.code, seed, flip.Flipped)
		}
		if len(r.Faults) > 0 {
			fmt.Println("mended:", flip.Flipped)
		}
	}
}
