package campaign

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/game"
)

func parse(t *testing.T, code string) game.Game {
	t.Helper()
	g, err := game.Parse(code)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func goals(t *testing.T, heaps uint64, codes ...string) (list []Goal) {
	t.Helper()
	for _, code := range codes {
		list = append(list, Goal{Game: parse(t, code), Heaps: heaps})
	}
	return list
}

func mustRun(t *testing.T, cfg Config) (names []string) {
	t.Helper()
	games, err := Run(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	for _, g := range games {
		names = append(names, g.String())
	}
	return names
}

func reportOf(t *testing.T, dir, code string) *engine.Report {
	t.Helper()
	r, err := engine.ReadReport(filepath.Join(dir, code))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func memberNamed(t *testing.T, dir, code string) Member {
	t.Helper()
	members, err := List(dir)
	i := slices.IndexFunc(members, func(m Member) bool { return m.Game.String() == code })
	if err != nil || i < 0 {
		t.Fatalf("%s is not listed: %v", code, err)
	}
	return members[i]
}

// wantAsAlone compares a game of a campaign with the same game computed by itself.
func wantAsAlone(t *testing.T, dir string, goal Goal) {
	t.Helper()
	got := reportOf(t, dir, goal.Game.DirName())
	want, err := engine.Find(t.Context(), goal.Game, engine.FindConfig{Heaps: goal.Heaps})
	if err != nil {
		t.Fatal(err)
	}
	if (got.Proved == nil) != (want.Proved == nil) || got.Proved != nil && (got.Proved.Period != want.Proved.Period || got.Proved.Preperiod != want.Proved.Preperiod) ||
		got.Heaps != want.Heaps || got.Totals.Digest != want.Totals.Digest || !slices.Equal(got.Rare, want.Rare) || got.Proved == nil && got.Bound != want.Bound {
		t.Errorf("%s has %d heaps, period %v and bound %d; alone %d, %v and %d; or its values differ",
			goal.Game, got.Heaps, got.Proved, got.Bound, want.Heaps, want.Proved, want.Bound)
	}
}

func TestEachGameEndsAsItWouldAlone(t *testing.T) {
	// Among them are cousins, solved and open, some with redundant moves, and 0.161 and 0.36, which part at heap 519.
	cfg := Config{Dir: t.TempDir(), Goals: goals(t, 5000, "0.04", "0.007", "0.11337", "0.161", "0.36", "0.07", "0.137", "0.4", "0.6", "0.37",
		"grundy", "0.5633", "0.56", "0.771", "0.77")}
	if names := mustRun(t, cfg); len(names) != len(cfg.Goals) || names[0] != "0.04" {
		t.Errorf("the games that took part are %v", names)
	}
	for _, goal := range cfg.Goals {
		wantAsAlone(t, cfg.Dir, goal)
	}
	if size := sizeOf(filepath.Join(cfg.Dir, "0.07")); size > 40<<10 {
		t.Errorf("a trivial game takes %d bytes", size)
	}
}

// copied reports whether a run's last heaps were copied, and so came without witnesses.
func copied(r *engine.Report) bool { return r.DepthFrom == r.Heaps }

func TestAReducedFormIsComputedOnce(t *testing.T) {
	dir := t.TempDir()
	mustRun(t, Config{Dir: dir, Goals: goals(t, 70_000, "0.6", "0.37", "0.56", "0.5633")})
	if !copied(reportOf(t, dir, "0.5633")) || copied(reportOf(t, dir, "0.56")) {
		t.Error("0.56 should compute, and 0.5633, whose other moves are redundant, copy")
	}
	if !copied(reportOf(t, dir, "0.6")) || copied(reportOf(t, dir, "0.37")) {
		t.Error("0.37, which has the lesser shift, should compute, and 0.6 copy")
	}

	// A cousin that is added later follows the run that is further, though that has the greater shift.
	dir = t.TempDir()
	mustRun(t, Config{Dir: dir, Goals: goals(t, 9000, "0.6")})
	later := goals(t, 10_000, "0.37", "0.6")
	mustRun(t, Config{Dir: dir, Goals: later})
	wantAsAlone(t, dir, later[1])
	if wantAsAlone(t, dir, later[0]); reportOf(t, dir, "0.37").DepthFrom != 9999 {
		t.Error("0.37 was computed again")
	}
}

func TestNewsIsAnnouncedOnceAndKept(t *testing.T) {
	var heard []Kind
	cfg := Config{Dir: t.TempDir(), Goals: goals(t, 5000, "0.77", "0.167"), OnNews: func(n News) { heard = append(heard, n.Kind) }}
	cfg.Goals[1].Record = 4999
	mustRun(t, cfg)
	mustRun(t, cfg)
	if !slices.Equal(slices.Sorted(slices.Values(heard)), []Kind{PeriodProved, RecordPassed}) {
		t.Errorf("two commands announced %v", heard)
	}
	if news := memberNamed(t, cfg.Dir, "0.77").News; len(news) != 1 || news[0].Text != "period 12 from heap 71, proved" {
		t.Errorf("0.77 has the news %v", news)
	}

	// A crash tears the last line, and its news is found again in the run.
	journals, _ := filepath.Glob(filepath.Join(cfg.Dir, homeDir, "*"+journalSuffix))
	if len(journals) != 1 {
		t.Fatalf("the journals are %v, though the second command had nothing to say", journals)
	}
	info, _ := os.Stat(journals[0])
	if err := os.Truncate(journals[0], info.Size()-9); err != nil {
		t.Fatal(err)
	}
	if mustRun(t, cfg); len(heard) != 3 || len(memberNamed(t, cfg.Dir, "0.167").News) != 1 {
		t.Errorf("after a torn line the announcements are %v", heard)
	}
}

func TestALateRareHeapIsNews(t *testing.T) {
	r, err := engine.Find(t.Context(), parse(t, "0.167"), engine.FindConfig{Heaps: 2000})
	if err != nil {
		t.Fatal(err)
	}
	last := r.Rare[len(r.Rare)-1]
	r.Suspects = []checkpoint.Suspect{{Heap: 5, Outcome: checkpoint.Witnessed}, {Heap: last.Heap, Value: last.Value, Outcome: checkpoint.RareHeap}}
	if news := findingsOf(r, Goal{}); len(news) != 1 || news[0].Kind != LateRareHeap || !strings.Contains(news[0].Text, "1,303") {
		t.Errorf("the news is %v", news)
	}
}

func TestAValueWithANewBitIsNoLateRareHeap(t *testing.T) {
	// 0.205 first has the value 64 at heap 2,354,052, which is rare only until the mask is revised.
	mustRun(t, Config{Dir: t.TempDir(), Goals: goals(t, 2_400_000, "0.205"), OnNews: func(n News) { t.Errorf("announced %v", n) }})
}

func TestADamagedGameIsSetAsideWhileTheOthersRun(t *testing.T) {
	dir := t.TempDir()
	mustRun(t, Config{Dir: dir, Goals: goals(t, 3000, "0.167", "0.37", "0.6")})
	for _, save := range []string{"save-a", "save-b"} {
		if err := os.WriteFile(filepath.Join(dir, "0.37", save), []byte("torn"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	cfg := Config{Dir: dir, Goals: goals(t, 6000, "0.167", "0.37", "0.6")}
	games, err := Run(t.Context(), cfg)
	if cause, _ := engine.Blame(err); cause != engine.CauseDamage || len(games) != 3 || memberNamed(t, dir, "0.37").SetAside == "" {
		t.Fatalf("got %v for %v", err, games)
	}
	wantAsAlone(t, dir, cfg.Goals[0])
	wantAsAlone(t, dir, cfg.Goals[2])

	if err := os.RemoveAll(filepath.Join(dir, "0.37")); err != nil {
		t.Fatal(err)
	}
	if mustRun(t, cfg); memberNamed(t, dir, "0.37").SetAside != "" {
		t.Error("0.37 is still set aside after starting afresh")
	}
}

func TestAGameThatOutgrowsItsShareGetsMoreOrIsSetAside(t *testing.T) {
	// A move this long makes the window large from the start.
	cfg := Config{Dir: t.TempDir(), Goals: goals(t, 3000, "S(1,1000000)", "0.167"), Tuning: engine.Tuning{Memory: budget.MinMemory}}
	mustRun(t, cfg)
	name := cfg.Goals[0].Game.String()
	if reason := memberNamed(t, cfg.Dir, name).SetAside; !strings.Contains(reason, "memory budget of 32 MiB") {
		t.Fatalf("the reason is %q", reason)
	}
	wantAsAlone(t, cfg.Dir, cfg.Goals[1])

	// This holds it whole, but not in half.
	cfg.Goals[1].Heaps, cfg.Memory = 1<<20, 80<<20
	if mustRun(t, cfg); memberNamed(t, cfg.Dir, name).SetAside != "" || Memory(cfg.Dir) != 80<<20 {
		t.Errorf("with more memory: %+v", memberNamed(t, cfg.Dir, name))
	}
	wantAsAlone(t, cfg.Dir, cfg.Goals[0])
}

func TestTheDiskBudgetCoversAllTheGames(t *testing.T) {
	const disk = 1 << 20
	cfg := Config{Dir: t.TempDir(), Goals: goals(t, 1<<20, "0.167", "0.106", "0.6[1]")}
	mustRun(t, cfg)
	if size := sizeOf(cfg.Dir); size <= disk {
		t.Fatalf("%d bytes need no thinning", size)
	}
	cfg.Goals, cfg.Disk = goals(t, 1<<21, "0.167", "0.106"), disk
	cfg.Progress = func(Progress) {
		if size := sizeOf(cfg.Dir); size > disk {
			t.Errorf("the campaign takes %d bytes", size)
		}
	}
	mustRun(t, cfg)
	wantAsAlone(t, cfg.Dir, cfg.Goals[0])

	cfg.Disk = checkpoint.MinDisk
	if _, err := Run(t.Context(), cfg); !errors.As(err, new(*budget.ShortError)) {
		t.Errorf("a budget that cannot hold the games gave %v", err)
	}
}

func TestASecondCampaignIsRefused(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	cfg := Config{Dir: t.TempDir(), Goals: goals(t, 0, "0.167", "0.77")}
	first := cfg
	var second error
	first.OnNews = func(News) {
		_, second = Run(ctx, cfg)
		stop()
	}
	if _, err := Run(ctx, first); !errors.Is(err, context.Canceled) || !errors.Is(second, checkpoint.ErrLocked) {
		t.Errorf("the first gave %v, and the second %v", err, second)
	}
}

func TestPickKeepsGamesByTheirEvidence(t *testing.T) {
	cfg := Config{Dir: t.TempDir(), Goals: goals(t, 100_000, "0.167", "grundy", "0.77"),
		Pick: func(r *engine.Report) bool { return r.Sparse && len(r.Rare) < 100 }}
	mustRun(t, cfg)
	if few, many := reportOf(t, cfg.Dir, "0.167").Heaps, reportOf(t, cfg.Dir, "grundy").Heaps; few != 100_000 || many != judgedHeaps {
		t.Errorf("0.167 has %d heaps, and Grundy's game %d", few, many)
	}
	if names := mustRun(t, cfg); !slices.Equal(names, []string{"0.167"}) {
		t.Errorf("the second command picked %v", names)
	}
}

func TestEachGameGetsItsTimeOnOneCore(t *testing.T) {
	cfg := Config{Dir: t.TempDir(), Goals: goals(t, 0, "0.167", "4.045", "0.06"), Each: 150 * time.Millisecond, Tuning: engine.Tuning{Threads: 1}}
	cfg.Progress = func(p Progress) {
		if len(p.Running) > 1 {
			t.Errorf("%d games run on one core", len(p.Running))
		}
	}
	mustRun(t, cfg)
	for _, goal := range cfg.Goals {
		if had := reportOf(t, cfg.Dir, goal.Game.DirName()).Seconds(); had < cfg.Each.Seconds() {
			t.Errorf("%s had only %.3f seconds", goal.Game, had)
		}
	}
}

func TestShardsCopiedTogetherAreOneCampaign(t *testing.T) {
	all, codes := t.TempDir(), []string{"0.6", "0.77", "0.167", "0.37", "0.07"}
	for shard := 1; shard <= 2; shard++ {
		cfg := Config{Dir: t.TempDir(), Goals: goals(t, 1000, codes...), Shard: shard, Shards: 2}
		first := mustRun(t, cfg)
		// This one sorts before the others, and must not move them.
		cfg.Goals = goals(t, 1000, append(codes, "0.1")...)
		if second := mustRun(t, cfg); !slices.Equal(first, second[:min(len(first), len(second))]) || slices.Contains(first, "0.6") != slices.Contains(first, "0.37") {
			t.Errorf("shard %d had %v, and then %v", shard, first, second)
		}
		// CopyFS refuses to overwrite, so this also shows that the shards share no file.
		if err := os.CopyFS(all, os.DirFS(cfg.Dir)); err != nil {
			t.Fatal(err)
		}
	}
	if members, _ := List(all); len(members) != 6 || len(memberNamed(t, all, "0.77").News) != 1 {
		t.Errorf("together they are %+v", members)
	}
	further := goals(t, 2500, codes...)
	mustRun(t, Config{Dir: all, Goals: further})
	wantAsAlone(t, all, further[0])
}

func TestAStandardFormThatWasDealtStaysInItsShard(t *testing.T) {
	// 0.561 and 0.563 reduce to 0.56.
	journal := []entry{{Shards: 2, Dealt: []string{"0.56", "0.561"}}}
	mine, fresh := deal(goals(t, 10, "0.56", "0.561", "0.563"), 2, 2, journal)
	if len(mine) != 1 || mine[0].Game.String() != "0.561" || len(fresh) > 0 {
		t.Errorf("shard 2 has %v, after a new deal of %v", mine, fresh)
	}
}
