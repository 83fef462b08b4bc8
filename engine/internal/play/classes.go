package play

import (
	"cmp"
	"context"
	"math/big"
	"math/bits"
	"slices"

	"nimseq/engine/game"
	"nimseq/engine/internal/periodic"
)

// Classes is the Finder for a hexadecimal or repeating code, whose heaps may have too many options to go through.
//
// A class is a heap before the preperiod, or one of the first period together with all that repeat it.
// The search chooses a class for each part, the last of them by its size or its value, and then shares out the
// whole periods that are left (laps.go). Without a period, every heap is a class.
type Classes struct {
	scanner Scanner
	// moves goes to the end of the first cycle of digits. A finite code has cycle 0.
	moves            []game.Move
	cycleFrom, cycle int
	// The values of the classes. From start on they repeat, with a period that is a multiple of the cycle.
	values                []uint32
	start, period, saltus int
	// low masks the bits of a value that no period changes, and byLow lists the classes by them.
	low   uint32
	byLow map[uint32][]int
}

// NewClasses returns the finder for a game's heaps. Without a proved period, it serves for those up to `heap`.
func NewClasses(ctx context.Context, s Scanner, heap *big.Int) (*Classes, error) {
	from, length, _ := s.Game.Cycle()
	c := &Classes{
		scanner: s, moves: s.Game.ThroughCycle(), cycleFrom: int(from), cycle: int(length),
		start: int(clamp(heap)) + 1, period: max(int(length), 1), low: ^uint32(0), byLow: map[uint32][]int{},
	}
	classes := c.start
	if p := s.Pattern; p.Period > 0 {
		c.takePeriod(p)
		classes = c.start + c.period
	}
	var err error
	if c.values, err = s.Read(ctx, new(big.Int), uint64(classes)); err != nil {
		return nil, err
	}
	for class := 1; class < classes; class++ {
		key := c.values[class] & c.low
		c.byLow[key] = append(c.byLow[key], class)
	}
	return c, nil
}

func (c *Classes) takePeriod(p periodic.Pattern) {
	c.start, c.period, c.saltus = max(int(p.Preperiod), 1), int(p.Period), int(p.Saltus)
	for c.cycle > 0 && c.period%c.cycle != 0 {
		c.period, c.saltus = c.period+int(p.Period), c.saltus+int(p.Saltus)
	}
	c.low = uint32(c.saltus&-c.saltus) - 1
}

// quickTrials is the number of choices of classes after which a Quick search stops.
const quickTrials = 1 << 26

// WithValue implements Finder.
func (c *Classes) WithValue(ctx context.Context, heap, value *big.Int, most int, effort Effort) ([]Move, bool, error) {
	if c.saltus == 0 && value.BitLen() > 32 {
		return nil, true, nil
	}
	s := &classSearch{Classes: c, ctx: ctx, heap: heap, value: value, size: int(clamp(heap)),
		laps: newLapSharer(c, heap, value), most: most, quick: effort == Quick}
	if value.Sign() == 0 && c.digit(heap).Leaves&game.LeaveNone != 0 {
		s.add(heap, []*big.Int{})
	}
	// Moves that leave fewer heaps come first, being the easier to read.
	for parts := 1; parts <= 3; parts++ {
		s.leaving(parts)
	}
	slices.SortFunc(s.found, func(a, b Move) int {
		return cmp.Or(a.Remove.Cmp(b.Remove), len(a.Leave)-len(b.Leave), slices.CompareFunc(a.Leave, b.Leave, (*big.Int).Cmp))
	})
	return s.found, !s.stopped, ctx.Err()
}

// digit is the rule for removing some counters.
func (c *Classes) digit(removed *big.Int) game.Move {
	place := clamp(removed)
	if c.cycle > 0 && place >= uint64(c.cycleFrom) {
		into := minus(removed, uint64(c.cycleFrom))
		place = uint64(c.cycleFrom) + into.Mod(into, whole(uint64(c.cycle))).Uint64()
	}
	return c.digitAt(place)
}

// digitAt is digit for a place before the end of the first cycle.
func (c *Classes) digitAt(place uint64) game.Move {
	if i, ok := slices.BinarySearchFunc(c.moves, place, func(m game.Move, k uint64) int { return cmp.Compare(m.Removed, k) }); ok {
		return c.moves[i]
	}
	return game.Move{}
}

// sampledValues is the most values whose options are sought one by one.
const sampledValues = 256

// Sample implements Finder. Of a heap with too many options to go through, it sees only the least values.
func (c *Classes) Sample(ctx context.Context, heap, mex *big.Int, most int) (Sample, error) {
	if clamp(heap) <= c.scannable() {
		return c.scanner.Sample(ctx, heap, mex, most)
	}
	// Without a saltus, no option is worth as much as the first power of two above every value.
	end := clamp(mex)
	if c.saltus == 0 {
		end = 1 << bits.Len32(slices.Max(c.values))
	}
	sample := Sample{AllValues: c.saltus == 0 && end <= sampledValues}
	for v := range min(end, sampledValues) {
		found, _, err := c.WithValue(ctx, heap, whole(v), 1, Thorough)
		if err != nil {
			return Sample{}, err
		}
		sample.Moves = append(sample.Moves, found...)
	}
	sample.AllMoves = sample.AllValues && len(sample.Moves) == 0
	return sample, nil
}

// scannable is the largest heap whose options can all be gone through in a moment.
func (c *Classes) scannable() uint64 {
	// A heap of n has about n^degree options.
	degree := 0
	for _, m := range c.moves {
		free := max(bits.Len8(m.Leaves), 2) - 2
		if int(m.Removed) >= c.cycleFrom {
			free++
		}
		degree = max(degree, free)
	}
	return [...]uint64{1 << 22, 1 << 22, 1 << 13, 1 << 10}[degree]
}

// classSearch is the search for the options of one heap that have one value.
type classSearch struct {
	*Classes
	ctx         context.Context
	heap, value *big.Int
	size        int // the heap, or a number beyond any sum of classes
	laps        lapSharer

	// The moves that leave the present number of parts: those before the cycle, and whether any is in it.
	before    []game.Move
	repeating bool
	leaves    uint8

	found          []Move
	most, trials   int
	quick, stopped bool
}

func (s *classSearch) add(removed *big.Int, leave []*big.Int) bool {
	slices.SortFunc(leave, (*big.Int).Cmp)
	s.found = append(s.found, Move{Heap: s.heap, Remove: removed, Leave: leave, Value: s.value})
	s.stopped = len(s.found) >= s.most
	return !s.stopped
}

// leaving finds the options with so many parts.
func (s *classSearch) leaving(parts int) {
	s.leaves, s.before, s.repeating = 1<<parts, nil, false
	for _, m := range s.moves {
		switch {
		case m.Leaves&s.leaves == 0:
		case int(m.Removed) < s.cycleFrom:
			s.before = append(s.before, m)
		default:
			s.repeating = true
		}
	}
	if s.repeating || len(s.before) > 0 {
		s.choose(make([]int, parts), 0, 1, 0, s.laps.lowValue)
	}
}

// choose fills classes from index i on, in order and from `least` up. Those before have `used` counters,
// and the low bits that the rest must make are `want`.
func (s *classSearch) choose(classes []int, i, least, used int, want uint32) {
	if left := len(classes) - i; left > 1 {
		for class := least; class < len(s.values) && used+left*class <= s.size && !s.stopped; class++ {
			classes[i] = class
			s.choose(classes, i+1, class, used+class, want^s.values[class]&s.low)
		}
		return
	}
	for _, m := range s.before {
		// The last part has the counters that are left, less whole periods if it is periodic.
		class := s.size - used - int(m.Removed)
		if class >= s.start {
			class = s.start + mod(s.laps.residue-used-int(m.Removed)-s.start, s.period)
		}
		if classes[i] = class; s.goesOn() && class >= least && s.values[class]&s.low == want {
			s.laps.share(m, false, classes, s.add)
		}
	}
	if !s.repeating || !s.goesOn() {
		return
	}
	candidates := s.byLow[want]
	first, _ := slices.BinarySearch(candidates, least)
	for _, class := range candidates[first:] {
		if used+class+s.cycleFrom > s.size || !s.goesOn() {
			return
		}
		// Here the counters removed are what is left, less whole periods.
		into := mod(s.laps.residue-used-class-s.cycleFrom, s.period)
		m := s.digitAt(uint64(s.cycleFrom + into%s.cycle))
		if classes[i], m.Removed = class, uint64(s.cycleFrom+into); m.Leaves&s.leaves != 0 {
			s.laps.share(m, true, classes, s.add)
		}
	}
}

// goesOn counts a trial, and reports whether the search is to make it.
func (s *classSearch) goesOn() bool {
	if s.trials++; s.trials%(1<<12) == 0 && (s.ctx.Err() != nil || s.quick && s.trials >= quickTrials) {
		s.stopped = true
	}
	return !s.stopped
}

func mod(n, m int) int { return (n%m + m) % m }
