package engine

import (
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
)

// pace says how often a run does what.
type pace struct {
	// save is the time between saves, and point the least between restart points.
	save, point time.Duration
	// The powers of two from firstPoint to earlyHeaps get a restart point, and the values
	// below earlyHeaps are stored, however fast they come.
	firstPoint, earlyHeaps uint64
	// storedRate is the heaps a second below which later values are stored too.
	storedRate float64
	// The values below searchedHeaps are stored at five times that rate.
	searchedHeaps uint64
}

// within has a small budget store the values that a large one would hold in memory, for deep witnesses and late rare heaps.
func (p pace) within(share budget.Share) pace {
	if share.Memory < 1<<30 {
		p.searchedHeaps = 16 * p.earlyHeaps
	}
	return p
}

var usualPace = pace{
	save: 30 * time.Second, point: 2 * time.Second, firstPoint: 1 << 16, earlyHeaps: 1 << 22,
	storedRate: 5e6, // Packing and writing a value takes about 6 ns, which is then 3% of the run at most.
}

const (
	// gapPerValue keeps restart points to 1% of the time: copying and packing a state takes up to 6 ns a value.
	gapPerValue = 600 * time.Nanosecond
	// workAtStake is the most unsaved work that waits through a long examination.
	workAtStake = 5 * time.Second
)

// schedule says when a save or a restart point is due. It goes by the time at work.
type schedule struct {
	pace
	now func() time.Duration
	// savedAt and pointAt are the times of the last save and the last restart point.
	savedAt, pointAt time.Duration
	// covered is the heap of the later of the two, and stateValues the number of values in its state.
	covered     uint64
	stateValues int
}

// newSchedule goes on from a save. It estimates the work since the last restart point, so that many short stretches also get some.
func newSchedule(p pace, now func() time.Duration, snap *checkpoint.Snapshot, st checkpoint.State) *schedule {
	s := &schedule{pace: p, now: now}
	s.stored(st, false, true)
	heaps := snap.Heaps
	if len(snap.Points) > 0 {
		heaps -= snap.Points[len(snap.Points)-1].To
	}
	s.pointAt = s.savedAt - seconds(min(float64(heaps)/max(snap.Rate, 1), s.pointGap().Seconds()))
	return s
}

func seconds(s float64) time.Duration { return time.Duration(min(s, 9e9) * float64(time.Second)) }

func (s *schedule) pointGap() time.Duration {
	return max(s.point, min(seconds(float64(s.stateValues)*gapPerValue.Seconds()), 2*s.save))
}

func (s *schedule) sinceSave() time.Duration { return s.now() - s.savedAt }

// due says what to store at this heap. A restart point needs the edge of a segment.
func (s *schedule) due(heaps uint64) (point, save bool) {
	if heaps > s.covered && checkpoint.SegmentEnd(heaps-1) == heaps {
		early := heaps&(heaps-1) == 0 && heaps >= s.firstPoint && heaps <= s.earlyHeaps
		point = early || s.now()-s.pointAt >= s.pointGap()
	}
	// A save costs little more once the state is packed, so it is made now if it would come before the next point.
	return point, s.sinceSave() >= s.save || point && s.sinceSave()+s.pointGap() > s.save
}

// stored notes that a state has become a restart point, a save or both.
func (s *schedule) stored(st checkpoint.State, point, save bool) {
	s.covered, s.stateValues = st.Heaps, len(st.Prefix)+len(st.Window)+int(st.Trail)
	if point {
		s.pointAt = s.now()
	}
	if save {
		s.saved()
	}
}

func (s *schedule) saved() { s.savedAt = s.now() }

// storesValues reports whether a file of values that begins at this heap is worth writing.
func (s *schedule) storesValues(from uint64, rate float64) bool {
	return from < s.earlyHeaps || rate < s.storedRate || from < s.searchedHeaps && rate < 5*s.storedRate
}
