package forecast

import (
	"math"

	"nimseq/engine/internal/phase"
)

// A heap costs about as much as its taps, so a forecast is mostly one of the rare heaps to come. A trial cannot tell
// how soon they die out, and each end of a range follows one course that they may take.

// course is one way in which things may go on.
type course struct {
	hopeful bool
	// fading scales the pace at which the trial saw the rare heaps die out.
	fading float64
	// The cost of a heap grows as a power of the number of taps, which is less on the phase path than on the others.
	// Until a game has a sparse space, its values grow too, and add valuePower.
	phasePower, tapPower, valuePower float64
}

var (
	hopeful = course{hopeful: true, fading: 0.75, phasePower: 0.62, tapPower: 0.8}
	fearful = course{fading: 1.2, phasePower: 0.88, tapPower: 1, valuePower: 0.3}
)

// rarePowers are those of the heaps as which the number of rare heaps grew in the last doubling, and in the one before.
func (s shape) rarePowers() (last, before float64) {
	power := func(more, fewer uint64) float64 {
		return min(max(math.Log2(float64(more+1)/float64(fewer+1)), 0), 1)
	}
	return power(s.rare, s.rareBefore[0]), power(s.rareBefore[0], s.rareBefore[1])
}

// rareAt is the number of rare heaps below a heap. That may be up to a doubling before the last one.
func (s shape) rareAt(heap float64, c course) float64 {
	rare, doublings := float64(s.rare), math.Log2(heap/float64(s.heaps))
	power, before := s.rarePowers()
	all := float64(s.known.RareHeaps)
	switch {
	case s.dense():
		return rare * math.Exp2(doublings)
	case doublings <= 0:
		return rare * math.Exp2(power*doublings)
	case !s.known.settles() || all < rare || s.heaps > s.known.Heaps:
	case c.hopeful:
		left := max(math.Log2(float64(s.known.LastRareHeap)/float64(s.heaps)), 1)
		return rare + (all-rare)*min(doublings/left, 1)
	default:
		return min(rare*math.Exp2(doublings), all)
	}
	// Each doubling has the power of the last, times a factor.
	const leastFactor = 0.3
	factor := min(max(power/max(before, 1e-9), leastFactor), 1)
	factor = min(factor*c.fading, 0.999)
	return rare * math.Exp2(power*factor*(1-math.Pow(factor, doublings))/(1-factor))
}

// otherWork is what a heap takes beside its taps, as a number of them.
const otherWork = 100

func (s shape) taps(rare float64) float64 { return otherWork + rare*float64(s.splits) }

// phaseApplies reports whether the phase path may take a heap that has so many rare heaps below it.
func (s shape) phaseApplies(heap, rare float64) bool {
	return phase.Suits(uint64(heap), uint64(rare), s.splits)
}

// phaseGain is about how many times as fast the phase path makes a game, at first and if it gains at all.
const phaseGain = 4

// work is the count by which a trial is sized: the taps of the next heap, weighed by the values that they may give.
// Its unit is very roughly a second of one core, but it never stands for a time that could be measured.
func (s shape) work() float64 {
	const perTap, valuesPerStep = 0.1e-9, 512
	return perTap * s.taps(float64(s.rare)) * (1 + float64(s.largest)/valuesPerStep)
}

// shareOfTaps is the least share of the last doubling's time that went to other things than its new rare heaps.
func (s shape) shareOfTaps() float64 {
	// perSplit is in the unit of work.
	const perSplit = 2.4e-9
	searches := perSplit * float64((s.rare-s.rareBefore[0])*s.splits)
	return s.work() / (s.work() + searches)
}

// measure is the seconds of one core that a heap took, where there were so many rare heaps.
type measure struct {
	cost Range
	rare float64
}

// costAt is the seconds of one core that a heap beyond the trial will take.
func (t *trial) costAt(heap float64, c course) float64 {
	rare := t.rareAt(heap, c)
	grown := func(m measure, power float64) float64 {
		return m.cost.end(c) * math.Pow(t.taps(rare)/t.taps(m.rare), power)
	}
	if t.splits == 0 {
		return t.last.cost.end(c)
	}
	exact := grown(t.withoutPhase, c.tapPower)
	if !t.sparse {
		exact = grown(t.withoutPhase, c.tapPower+c.valuePower)
	}
	switch {
	case !t.phaseApplies(heap, rare):
		return exact
	case t.sawPhase:
		return min(exact, grown(t.last, c.phasePower))
	case c.hopeful:
		return grown(t.last, c.phasePower) / phaseGain
	}
	return exact
}

const (
	// margin covers the trial's noise, the saves, and what a long run learns or loses in the caches.
	margin = 1.4
	// Each end of a range is at least this factor from its middle. However sure the course, a core
	// may take nearly twice as long over the same work while another shares its caches.
	leastMargin = 1.9
)

// coreSeconds is one end of the range of the time that one core takes from one heap to another.
func (t *trial) coreSeconds(from, to float64, c course) float64 {
	least := t.secondsOnCourse(to, hopeful) - t.secondsOnCourse(from, hopeful)
	most := t.secondsOnCourse(to, fearful) - t.secondsOnCourse(from, fearful)
	middle := math.Sqrt(max(least*most, 0))
	if c.hopeful {
		return min(least/margin, middle/leastMargin)
	}
	return max(most*margin, middle*leastMargin)
}

// secondsOnCourse is the time of one core from heap 0 to a heap.
func (t *trial) secondsOnCourse(heaps float64, c course) float64 {
	end := float64(t.heaps)
	seconds := t.timeAt(min(heaps, end))
	for from := max(end, 1); from < heaps; {
		next := min(from*1.1+1, heaps)
		seconds += t.costAt((from+next)/2, c) * (next - from)
		from = next
	}
	return seconds
}
