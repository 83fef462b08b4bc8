package forecast

import (
	"math"
	"slices"
	"sort"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/internal/phase"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
)

// trial is a short search from heap 0, with the time at which each batch came.
type trial struct {
	*engine.Report
	samples []sample
	took    float64
}

type sample struct{ heaps, seconds float64 }

// costBetween is the seconds a heap over a span of heaps. It is the median of five parts, since a run of
// hours does not feel the pauses in which a short one looks for a period or grows its window.
func (t trial) costBetween(from, to float64) float64 {
	const parts = 5
	costs := make([]float64, parts)
	for i := range costs {
		step := (to - from) / parts
		costs[i] = (t.timeAt(from+float64(i+1)*step) - t.timeAt(from+float64(i)*step)) / step
	}
	slices.Sort(costs)
	return costs[parts/2]
}

func (t trial) timeAt(heaps float64) float64 {
	i := sort.Search(len(t.samples)-1, func(i int) bool { return t.samples[i].heaps >= heaps })
	a, b := t.samples[max(i, 1)-1], t.samples[max(i, 1)]
	return a.seconds + (b.seconds-a.seconds)*(heaps-a.heaps)/max(b.heaps-a.heaps, 1)
}

// Without a sparse space the cost of a heap grows as a power of it: 1 if every split is tried, and about two thirds
// on the phase path. A power measured outside these is the mark of the change to that path, or of a busy machine.
const leastPower, greatestPower = 0.65, 1

// costs returns the seconds that each heap from the trial's end on will take.
func (t trial) costs(s shape) func(heap float64) float64 {
	end := t.samples[len(t.samples)-1].heaps
	if end == 0 {
		return func(float64) float64 { return 0 }
	}
	if !t.Game.Splits() {
		cost := t.costBetween(end/2, end)
		return func(float64) float64 { return cost }
	}
	if s.sparse || s.rare <= s.heaps/4 {
		// A heap costs in proportion to the rare heaps before it.
		cost, rare := t.costBetween(end/2, end), t.rareHeaps(s)
		return func(heap float64) float64 { return cost * rare(heap) / rare(end) }
	}
	// Each doubling learns its layout anew, so whole ones are compared, and two apart to lessen the noise.
	doubling := func(to float64) float64 { return max(t.timeAt(to)-t.timeAt(to/2), 1e-9) / (to / 2) }
	cost := doubling(end)
	power := min(max(math.Log2(cost/doubling(end/4))/2, leastPower), greatestPower)
	return func(heap float64) float64 { return cost * math.Pow(heap/(end*3/4), power) }
}

// rareHeaps returns the number of rare heaps to be expected below each heap from the trial's end on.
// Once each doubling brings fewer than the last, they die out ever faster.
func (t trial) rareHeaps(s shape) func(heap float64) float64 {
	// fading is what 0.007 shows, whose doublings from 2^16 on bring 4894, 2915, 613 and 74.
	const fading = 0.6
	now, half, quarter := t.rareBelow(s, 0), t.rareBelow(s, 1), t.rareBelow(s, 2)
	return func(heap float64) float64 {
		total, added, ratio := float64(s.rare), now-half, min((now-half)/max(half-quarter, 1), 2)
		for n := float64(s.heaps); n < heap; n *= 2 {
			ratio *= fading
			added *= ratio
			total += added * min(math.Log2(heap/n), 1)
		}
		return max(total, 1)
	}
}

// rareBelow counts the rare heaps so many doublings before the trial's end.
func (t trial) rareBelow(s shape, doublings int) float64 {
	if t.Sparse {
		return float64(sort.Search(len(t.Rare), func(i int) bool { return t.Rare[i].Heap >= t.Heaps>>doublings }))
	}
	// Without a list of them, the counts at the powers of two must do, and those have no parities.
	rule, _ := t.Game.Octal()
	mask := space.Choose(rule, t.Counts)
	if mask.ByPosition || len(t.Powers) <= doublings || t.Powers[len(t.Powers)-1].Heaps < t.Heaps/2 {
		return float64(s.rare >> doublings)
	}
	rare := 0.0
	for value, count := range t.Powers[len(t.Powers)-1-doublings].Counts {
		if !mask.Common(uint16(value), 0) {
			rare += float64(count)
		}
	}
	return rare
}

// integral sums a cost over the heaps from one to another, in steps of a tenth.
func integral(cost func(heap float64) float64, from, to float64) (sum float64) {
	for from < to {
		next := min(from*1.1+1, to)
		sum, from = sum+cost((from+next)/2)*(next-from), next
	}
	return sum
}

// A run stores its first values, and later ones while it is slow.
const (
	storedHeaps = 1 << 22
	storedRate  = 5e6
	// pointGap is the seconds between restart points.
	pointGap = 2
)

// needs returns a memory budget for reaching a goal, and the disk that the run would fill within the usual budget.
func (t trial) needs(s shape, goal, lastRare uint64, seconds float64) (memory, disk uint64) {
	// The last rare heap and the deepest witness creep on long after the opening.
	const creep = 16
	rule, _ := t.Game.Octal()
	window := min(goal, max(creep*t.Depth, judgedHeaps)) + rule.Reach()
	if goal > lastRare {
		window = max(window, lastRare)
	}
	memory = memoryFor(window, s.rare) + uint64(len(t.Totals.Counts))*classMemory
	dense := !s.sparse && s.rare > s.heaps/4
	if dense {
		// The time foretold needs the phase path's lists. A goal just past a power of two can do without the next ones.
		lists := phase.Memory(proved.PowerOfTwo(min(goal-goal/16, proved.LargestWindow)))
		window, memory = goal, s.denseMemory(goal)+lists/3*5
	}
	// Values pack to about their entropy, which rises by less than a bit with each doubling.
	width := entropy(t.Totals.Counts)/8 + 0.1
	if dense {
		width = min(width+math.Log2(float64(goal)/float64(max(t.Heaps, 1)))/8, 2)
	}
	stored := float64(min(goal, storedHeaps))
	if float64(goal) < storedRate*seconds {
		stored = float64(goal)
	}
	// Two saves and the next hold a window and the records each, and the prefix is stored once.
	records := 2 * float64(len(t.Totals.Counts)+32) * 256 * max(math.Log2(float64(goal)/storedHeaps), 0.1)
	least := 3*(width*float64(window)+records) + width*float64(window) + checkpoint.MinDisk
	points := seconds / pointGap * width * float64(min(max(t.Depth, judgedHeaps), goal))
	return memory, uint64(max(least, min(least+width*stored+points, checkpoint.DefaultDisk)))
}

// classMemory is what the paths hold for each value of a game with a sparse space.
const classMemory = 128 << 10

// entropy is in bits a value.
func entropy(counts []uint64) (bits float64) {
	total := 0.0
	for _, count := range counts {
		total += float64(count)
	}
	for _, count := range counts {
		if share := float64(count) / total; count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
