package campaign

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"nimseq/engine"
)

// replays stands in for package verify, and notes what it was asked.
type replays struct {
	sync.Mutex
	games []string
	// refuted is a game whose replay fails, and stop is called at any other's if it is set.
	refuted string
	stop    func()
}

func (r *replays) replay(ctx context.Context, p Proof, _ engine.Tuning) (string, error) {
	r.Lock()
	defer r.Unlock()
	r.games = append(r.games, p.Game)
	if p.Game == r.refuted {
		return "", errors.New("refuted")
	}
	if r.stop != nil {
		r.stop()
	}
	return "plain", ctx.Err()
}

func TestOnlyAGameThatOutlastsTheScreenGetsARun(t *testing.T) {
	t.Parallel()
	// 0.77 and 0.56 are solved by the short and the long screen, and 0.1005 at 2.6 million heaps.
	dir, asked := t.TempDir(), &replays{}
	cfg := Config{Dir: dir, Goals: goals(t, 0, "0.77", "0.56", "0.1005"), Hunt: &Hunt{Families: []string{"some"}, Replay: asked.replay}}
	mustRun(t, cfg)
	mustRun(t, cfg)
	if slices.Sort(asked.games); !slices.Equal(asked.games, []string{"0.1005", "0.56", "0.77"}) {
		t.Errorf("two commands replayed %v, want each game once", asked.games)
	}
	for code, want := range map[string]uint64{"0.77": 12, "0.56": 144} {
		m := memberNamed(t, dir, code)
		if !m.SolvedInScreen() {
			t.Fatalf("%s has a run, or no period: %+v", code, m)
		}
		if got := m.Screened.Certificate.Period; got != want {
			t.Errorf("%s has period %d, want %d", code, got, want)
		}
	}
	if news := memberNamed(t, dir, "0.1005").News; len(news) != 1 || news[0].Replayed != "plain" {
		t.Errorf("0.1005 was announced as %+v", news)
	}
	if got := Hunted(dir); !slices.Equal(got, []string{"some"}) {
		t.Errorf("the hunt's families are %q", got)
	}
}

func TestAPeriodIsAnnouncedOnlyAfterItsReplay(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	dir, asked := t.TempDir(), &replays{stop: stop}
	cfg := Config{Dir: dir, Goals: goals(t, 0, "0.1005"), Hunt: &Hunt{Replay: asked.replay}}
	if _, err := Run(ctx, cfg); !errors.Is(err, context.Canceled) {
		t.Fatalf("a stop in the replay gave %v", err)
	}
	if reportOf(t, dir, "0.1005").Proved == nil {
		t.Fatal("the period was not saved")
	}
	if news := memberNamed(t, dir, "0.1005").News; len(news) > 0 {
		t.Errorf("announced %+v after a stop", news)
	}

	asked.stop, asked.refuted = nil, "0.1005"
	if _, err := Run(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), "refuted") {
		t.Errorf("a refuted period gave %v", err)
	}
	if m := memberNamed(t, dir, "0.1005"); m.SetAside == "" || len(m.News) > 0 {
		t.Errorf("a refuted period left %+v", m)
	}

	asked.refuted = ""
	mustRun(t, cfg)
	if m := memberNamed(t, dir, "0.1005"); m.SetAside != "" || len(m.News) != 1 {
		t.Errorf("a sound replay left %+v", m)
	}
}

func TestARefutedScreeningIsNotKept(t *testing.T) {
	t.Parallel()
	dir, asked := t.TempDir(), &replays{refuted: "0.77"}
	if _, err := Run(t.Context(), Config{Dir: dir, Goals: goals(t, 0, "0.77"), Hunt: &Hunt{Replay: asked.replay}}); err == nil {
		t.Error("no error")
	}
	if m := memberNamed(t, dir, "0.77"); m.Screened != nil || m.SetAside == "" {
		t.Errorf("left %+v", m)
	}
}

func TestTheLikelyGamesGoFirstAndTheOthersWait(t *testing.T) {
	t.Parallel()
	// These have no sparse space, 2,036 rare heaps, 16 and 13.
	codes := []string{"0.06", "0.014", "0.31247", "0.5242"}
	c := &campaign{Config: Config{Dir: t.TempDir(), Goals: goals(t, 0, codes...), Hunt: &Hunt{}}}
	c.gather(nil)
	for i, p := range c.players {
		p.Screened = &Screening{RareHeaps: []*uint64{nil, new(uint64(2036)), new(uint64(16)), new(uint64(13))}[i]}
	}
	c.lineUp()
	var turns []string
	for range 100 {
		f := c.next()
		f.served += usualTurn
		turns = append(turns, filepath.Base(f.leader.Dir))
	}
	if want := slices.Repeat([]string{"0.5242", "0.31247"}, 50); !slices.Equal(turns, want) {
		t.Errorf("the turns went to %v", turns)
	}
}
