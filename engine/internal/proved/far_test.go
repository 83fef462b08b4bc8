package proved

import (
	"testing"

	"nimseq/engine/internal/tape"
)

func TestRareHeapsBeyondTheLargestWindowCostLittleMemory(t *testing.T) {
	t.Parallel()
	const heaps, memory = 1 << 40, 32 << 20
	values := &script{rare: []uint64{5, 3 << 30, 3<<30 + 1000, 1 << 35, heaps + 70_000}}
	setting := settingOf(t, "0.77", memory, values)
	setting.HistoryKeepsUp = true
	s := restored(t, setting, values.stateAt(heaps))
	values.follow(t, s, heaps+400_000)
	if got := len(s.far.cursors); got != 3 {
		t.Errorf("there are %d cursors for three groups of lags", got)
	}
	if s.Memory() > memory/2 {
		t.Errorf("the state holds %d bytes", s.Memory())
	}
	saved := s.Save()
	if want := uint64(heaps + 70_002); saved.Trail != want {
		t.Errorf("the trail has %d heaps, want %d", saved.Trail, want)
	}
	if held := len(saved.Prefix) + len(saved.Window); held > 2*tape.Edge {
		t.Errorf("a save holds %d values", held)
	}
}

func TestATrailInTheWindowTakesAtMostFourBytesAHeap(t *testing.T) {
	t.Parallel()
	const late = 1<<21 + 9
	values := &script{rare: []uint64{5, late}}
	s := restored(t, settingOf(t, "0.07", 1<<30, values), values.stateAt(1<<23))
	values.follow(t, s, 1<<23+1)
	values.lost = 1
	values.follow(t, s, 1<<23+3*late)
	if s.Trail().Streamed {
		t.Error("the trail is said not to fit")
	}
	if s.Memory() > 4*late+tape.Edge {
		t.Errorf("the state holds %d bytes", s.Memory())
	}
}

func TestAReplayKeepsItsOwnTrail(t *testing.T) {
	t.Parallel()
	const start = spillHeaps - 4*tape.Edge
	values := &script{rare: []uint64{100_000, 400_000}, lost: start}
	setting := settingOf(t, "0.07", 64<<20, values)
	setting.Limits.Window = tape.Edge
	s := restored(t, setting, values.stateAt(start))
	values.follow(t, s, start+20*tape.Edge)
	if got := len(s.far.spill.files); got != 1 {
		t.Errorf("%d temporary files are left, where one holds the trail", got)
	}
}

func TestResumesDoNotLengthenThePrefix(t *testing.T) {
	t.Parallel()
	values := &script{rare: []uint64{5, 1 << 22}}
	setting := settingOf(t, "0.07", 1<<30, values)
	s := restored(t, setting, values.stateAt(1<<23))
	must(t, commit(s, values.values(1<<23, 1<<23+1), 700_000))
	var lengths []int
	for range 4 {
		values.follow(t, s, s.Heaps()+1)
		saved := s.Save()
		lengths = append(lengths, len(saved.Prefix))
		s = restored(t, setting, saved)
	}
	for _, length := range lengths {
		if length < 700_000 || length > lengths[0] {
			t.Fatalf("the saved prefixes hold %v values, for a witness at depth 700,000", lengths)
		}
	}
}
