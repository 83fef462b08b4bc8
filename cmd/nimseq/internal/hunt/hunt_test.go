package hunt

import (
	"errors"
	"slices"
	"testing"

	"nimseq/engine"
	"nimseq/engine/atlas"
	"nimseq/engine/campaign"
	"nimseq/engine/game"
)

func parse(t *testing.T, codes ...string) (games []game.Game) {
	t.Helper()
	for _, code := range codes {
		g, err := game.Parse(code)
		if err != nil {
			t.Fatal(err)
		}
		games = append(games, g)
	}
	return games
}

func TestCousinsAndRepetitionsAreOneQuarry(t *testing.T) {
	t.Parallel()
	quarries := Fold(parse(t, "0.1146", "0.5633", "0.04", "0.11337"), parse(t, "0.04"))
	if len(quarries) != 2 {
		t.Fatalf("got %d quarries, want 2", len(quarries))
	}
	for i, want := range [][]string{{"0.5633", "0.1146"}, {"0.04", "0.11337"}} {
		if got := append([]string{quarries[i].Game.String()}, quarries[i].Cousins...); !slices.Equal(got, want) {
			t.Errorf("got the game and cousins %v, want %v", got, want)
		}
	}
}

func TestAGameIsLeftOutOnlyIfItCannotCatchUp(t *testing.T) {
	t.Parallel()
	// A core takes about 6 seconds for 2^30 heaps of these.
	const seconds = 20
	for _, c := range []struct {
		searched []uint64
		reached  uint64
		want     []bool
	}{
		{[]uint64{1 << 40, 1 << 30, 1 << 20}, 0, []bool{true, false, false}},
		{[]uint64{1 << 31, 1 << 31}, 0, []bool{true, false}},
		{[]uint64{1 << 40, 1 << 30}, 1 << 40, []bool{false, false}},
	} {
		var quarries []*Quarry
		for _, heaps := range c.searched {
			quarries = append(quarries, &Quarry{Known: atlas.Entry{Computed: &atlas.Result{Heaps: heaps, RareHeaps: new(uint64(20))}}})
		}
		LeaveOut(quarries, seconds, func(*Quarry) uint64 { return c.reached })
		var got []bool
		for _, q := range quarries {
			got = append(got, q.LeftOut)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v: left out %v", c, got)
		}
	}
}

func TestReplayRefutesAFalsePeriodAndSkipsALongOne(t *testing.T) {
	t.Parallel()
	kayles, err := engine.Find(t.Context(), parse(t, "0.77")[0], engine.FindConfig{})
	if err != nil {
		t.Fatal(err)
	}
	proof := campaign.Proof{Certificate: kayles.Proved}
	if method, err := Replay(t.Context(), proof, engine.Tuning{}); method != "plain" || err != nil {
		t.Errorf("a true period gave %q, %v", method, err)
	}
	proof.Game = "0.07"
	if _, err := Replay(t.Context(), proof, engine.Tuning{}); !errors.Is(err, ErrRefuted) {
		t.Errorf("a false period gave %v", err)
	}
	proof.Heaps, proof.Seconds = 1<<36, 600
	if method, err := Replay(t.Context(), proof, engine.Tuning{}); method != "" || err != nil {
		t.Errorf("a long replay gave %q, %v", method, err)
	}
}
