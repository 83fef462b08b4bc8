package engine

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/period"
)

const (
	// sampleHeaps is the length of each range that is held against the range one period on.
	sampleHeaps = 1 << 16
	// A sample computes values again only if that takes less than sampleSeconds at the run's rate.
	sampleSeconds = 0.5
)

// savedWatch returns the period watch of a save.
func savedWatch(g game.Game, snap *checkpoint.Snapshot) (*period.Watch, error) {
	w, err := period.LoadWatch(g, snap.Watch)
	if err == nil && w.Heaps() != snap.Heaps {
		err = fmt.Errorf("it has seen %d heaps of %d", w.Heaps(), snap.Heaps)
	}
	if err != nil {
		return nil, &checkpoint.Damage{File: snap.SaveFile, Problem: fmt.Sprintf("holds a period watch that is unsound (%v)", err)}
	}
	return w, nil
}

// checkProof holds the proof in a save, if it has one, against the rest of the save and a sample of the values.
// A checksum cannot do that, since a faulty machine or a careless tool leaves a good one. Only verify checks a proof whole.
// It returns how many pairs of values were compared, or a *SaveError.
func checkProof(snap *checkpoint.Snapshot, status period.Status, t budget.Share) (pairs uint64, err error) {
	c := status.Proved
	if c == nil && len(snap.Certificate) == 0 {
		return 0, nil
	}
	damage := func(format string, args ...any) error {
		return &SaveError{snap.Dir, &checkpoint.Damage{File: snap.SaveFile, Problem: fmt.Sprintf(format, args...)}, true}
	}
	if issued, err := period.ParseCertificate(snap.Certificate); err != nil || c == nil || !bytes.Equal(issued.Bytes(), c.Bytes()) {
		return 0, damage("holds a proof and a certificate that disagree")
	}
	refuted := func(format string, args ...any) error {
		return damage("holds a proof of period %d from heap %d, but %s", c.Period, c.Preperiod, fmt.Sprintf(format, args...))
	}
	s := newSampler(snap, t)
	// The first range starts just before the preperiod, where the values must differ. The second ends with the run.
	first, end := max(c.Preperiod, 1)-1, snap.Heaps-c.Period
	second := max(end-min(end, sampleHeaps), first+sampleHeaps)
	for _, from := range []uint64{first, second} {
		early, late := s.values(from, min(from+sampleHeaps, end)), s.values(from+c.Period, min(from+sampleHeaps, end)+c.Period)
		for i := range min(len(early), len(late)) {
			switch n := from + uint64(i); {
			case n >= c.Preperiod && early[i] != late[i]:
				return 0, refuted("heaps %d and %d have values %d and %d", n, n+c.Period, early[i], late[i])
			case n < c.Preperiod && early[i] == late[i]:
				return 0, refuted("that period holds at heap %d too", n)
			}
			pairs++
		}
	}
	if c.Preperiod+c.Period <= status.Bound {
		return 0, refuted("the run has shown that preperiod + period is above %d", status.Bound)
	}
	if len(status.Block) > 0 {
		if block := s.values(c.Preperiod, c.Preperiod+min(c.Period, sampleHeaps)); block != nil && !slices.Equal(block, status.Block) {
			return 0, refuted("the values that it lists for the period are not the run's")
		}
	}
	return pairs, nil
}

// sampler reads those values of a run that come cheaply.
type sampler struct {
	snap   *checkpoint.Snapshot
	tuning budget.Share
	// window returns the last values of the run, which the save holds.
	window func() []uint16
}

func newSampler(snap *checkpoint.Snapshot, t budget.Share) sampler {
	snap = snap.Within(t.Workers, t.Whole())
	return sampler{snap, t, sync.OnceValue(func() []uint16 {
		st, _ := snap.State(snap.Heaps) // If that is damaged, the sample does without.
		return slices.Clone(st.Window[max(len(st.Window)-4*sampleHeaps, 0):])
	})}
}

// values returns those of heaps from to to-1, or nil. What is wrong with a file is for others to say.
func (s sampler) values(from, to uint64) []uint16 {
	a, err := openArchive(s.snap, s.tuning)
	if err != nil || from >= to {
		return nil
	}
	if !allStored(s.snap, from, to) {
		window := s.window()
		if start := s.snap.Heaps - uint64(len(window)); from >= start {
			return window[from-start : to-start]
		}
		if !s.quickFrom(s.startBefore(from), to) {
			return nil
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if !s.quickFrom(0, to) {
		a.onDamage = func(*checkpoint.Damage) { cancel() }
	}
	values := make([]uint16, to-from)
	if a.read(ctx, from, values) != nil {
		return nil
	}
	return values
}

func (s sampler) startBefore(heap uint64) uint64 {
	starts := s.snap.Starts()
	i, _ := slices.BinarySearch(starts, heap+1)
	return starts[i-1]
}

func (s sampler) quickFrom(start, to uint64) bool {
	return float64(to-start) <= sampleSeconds*s.snap.Rate
}
