package propose

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// A proposer needs no game: any taps and any opening define the heaps that follow. So these tests make up both,
// and compare with the candidate by its definition.

// shape says what to make up.
type shape struct {
	name   string
	method Method
	// The opening has classes below `classes`, and the taps below tapClasses. The plan is told only of those below `seen`.
	classes, tapClasses, seen int
	// The lags go up to reach. Far taps have classes from farClass to farClass+tapClasses-1.
	taps, reach, far, farClass int
	heaps                      uint64
}

// posing is any set of kernels with the strengths of another, so that every machine tests each way of making planes.
type posing struct {
	kernel.Set
	permutes, nibbles bool
}

func (k posing) Strengths() kernel.Strengths {
	s := k.Set.Strengths()
	s.QuickPermute, s.QuickNibbles = k.permutes, k.nibbles
	return s
}

// opening lies just before the rings and the window wrap.
const opening, ahead = 2*tape.Edge - 1024, 1 << 14

func (c shape) makeUp(random *rand.Rand, k kernel.Set) Setting {
	mask := space.Mask{Bits: uint16(0xff80 | random.IntN(8)<<2 | 1<<random.IntN(3)), ByPosition: random.IntN(2) == 0}
	t := &tape.Tape{Keep: 2*tape.Edge - ahead}
	t.Resize(2 * tape.Edge)
	for n := range uint64(opening) {
		t.Set(n, mask.Value(random.IntN(c.classes), n))
		if random.IntN(50) == 0 {
			t.Set(n, t.At(n)^mask.Pivot())
		}
	}
	// A tap gives a common option exactly where it reads a common heap.
	tapValue := func(class, lag int) uint16 { return mask.Value(class, uint64(lag)) ^ mask.Value(0, 0) }
	sparse := &space.Space{Mask: mask, Share: slices.Repeat([]float64{1 / float64(c.seen)}, c.seen)}
	for class := range c.classes {
		sparse.Frequent = append(sparse.Frequent, class)
	}
	for range c.taps {
		lag, class := 1+random.IntN(1+random.IntN(c.reach)), random.IntN(c.tapClasses)
		sparse.Taps = append(sparse.Taps, space.Tap{Lag: lag, Value: tapValue(class, lag), Class: class})
	}
	slices.SortFunc(sparse.Taps, func(a, b space.Tap) int { return a.Lag - b.Lag })
	s := Setting{
		Space: sparse, Kernels: k, Tape: t, From: opening, Ceiling: 1024, Ahead: ahead, Depth: 1024, Workers: 1 << random.IntN(6),
		Tuning: Tuning{LongestBlock: 64 << random.IntN(8), Tolerance: math.Inf(1)},
	}
	// The far taps' source wraps at other heaps than the window does.
	source := new(tape.Tape)
	source.Resize(tape.Edge)
	for n := range uint64(tape.Edge) {
		source.Set(n, t.At(n))
	}
	for range c.far {
		lag, class := opening-tape.Edge+random.IntN(int(c.heaps)), c.farClass+random.IntN(c.tapClasses)
		s.Far = append(s.Far, tape.FarTap{Lag: uint64(lag), Value: tapValue(class, lag), Source: source})
		if random.IntN(3) == 0 {
			// The same rare heap, with another move.
			s.Far = append(s.Far, tape.FarTap{Lag: uint64(lag + 2*random.IntN(40)), Value: tapValue(class, lag), Source: source})
		}
	}
	return s
}

// candidate is the least common value that no tap gives heap n.
func candidate(s Setting, values []uint16, n uint64) uint16 {
	var given [4096]bool
	for _, t := range s.Taps {
		given[values[n-uint64(t.Lag)]^t.Value] = true
	}
	for _, t := range s.Far {
		given[t.Source.At(n-t.Lag)^t.Value] = true
	}
	v := uint16(0)
	for given[v] || !s.Common(v, n) {
		v++
	}
	return v
}

// propose takes each stage as early as its lead allows, and returns the heap at which the proposer stopped.
func propose(p Proposer, from, to uint64) uint64 {
	schedule := p.Schedule()
	var blocks []Block
	for n := from; n < to; n = blocks[len(blocks)-1].To {
		blocks = append(blocks, Block{len(blocks), n, min(n+uint64(schedule.Block), tape.RoundUp(n+1, tape.Edge), to)})
	}
	for next := -schedule.Lead(); next < len(blocks); next++ {
		for stage, s := range schedule.Stages {
			for part := 0; part < s.Parts && next+s.Lead > 0 && next+s.Lead <= len(blocks); part++ {
				p.Prepare(blocks[next+s.Lead-1], stage, part)
			}
		}
		if next < 0 {
			continue
		}
		b := blocks[next]
		reached := p.Propose(b)
		if whole := reached - reached%kernel.Lanes; whole > b.From {
			p.Finish(b.From, whole)
		}
		if reached < b.To {
			return reached
		}
	}
	return to
}

// check proposes in two starts that share a workspace. It returns the largest class proposed, and whether the proposer stopped.
func (c shape) check(t *testing.T, s Setting) (largest int, stopped bool) {
	t.Helper()
	values, end := slices.Clone(s.Tape.Span(0, opening)), opening+c.heaps
	for n := uint64(opening); n < end; n++ {
		values = append(values, candidate(s, values, n))
	}
	var w Workspace
	for _, from := range []uint64{opening, opening + c.heaps/2} {
		s.From = from
		plan, suits := c.method(s)
		if !suits {
			t.Fatal("the method does not suit")
		}
		reached := propose(plan.Start(&w), from, end)
		for n := from; n < reached-reached%kernel.Lanes; n++ {
			if s.Tape.At(n) != values[n] {
				t.Fatalf("from heap %d, heap %d gets %d and not %d", from, n, s.Tape.At(n), values[n])
			}
			largest = max(largest, s.Class(values[n]))
		}
		if reached < end {
			if class := s.Class(values[reached]); class < min(2*max(c.seen, 16), s.Ceiling, max(c.classes, kernel.None)) {
				t.Fatalf("it stops at heap %d, whose class is only %d", reached, class)
			}
			return largest, true
		}
	}
	return largest, false
}

// each checks a shape on every set of kernels and each way of making planes, and returns the largest class proposed.
func (c shape) each(t *testing.T, change func(*Setting)) (largest int, stopped bool) {
	for i, set := range kernel.Available() {
		for j, k := range []posing{{set, false, false}, {set, true, false}, {set, false, true}} {
			// A set's own way matters most. The portable one is slow, and takes the one way that not every machine has.
			if set.Name() == "portable" && len(kernel.Available()) > 1 && j != 1 {
				continue
			}
			t.Run(fmt.Sprint(set.Name(), j), func(t *testing.T) {
				s := c.makeUp(rand.New(rand.NewPCG(uint64(c.taps), uint64(3*i+j))), k)
				change(&s)
				most, stops := c.check(t, s)
				largest, stopped = max(largest, most), stopped || stops
			})
		}
	}
	return largest, stopped
}

func TestProposalsEqualTheDefinition(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		shape
		// reaches is a class that the heaps must reach for the case to show anything.
		reaches int
	}{
		{shape{"a register of 16 classes", Register, 16, 16, 16, 12, 300, 0, 0, 4096}, 4},
		{shape{"a register with outliers and far taps", Register, 16, 16, 16, 40, 3000, 5, 0, 4096}, 16},
		{shape{"far taps that read outliers", Register, 32, 16, 16, 30, 3000, 6, 16, 4096}, 8},
		{shape{"far taps that never matter", Register, 16, 16, 16, 20, 3000, 3, 32, 4096}, 8},
		{shape{"a register of 32 classes", Register, 32, 32, 32, 90, 500, 3, 0, 4096}, 24},
		{shape{"rows", Planes, 64, 64, 64, 300, 200, 4, 0, 2048}, 64},
		{shape{"one page", Planes, 128, 128, 128, 700, 30_000, 9, 0, 4096}, 100},
		{shape{"one page with many outliers", Planes, 250, 256, 120, 800, 30_000, 9, 0, 1536}, 160},
		{shape{"outliers in pages that have no planes", Planes, 512, 512, 200, 1800, 30_000, 9, 0, 1536}, 256},
		{shape{"two pages", Planes, 256, 256, 256, 820, 20_000, 9, 0, 1536}, 140},
		{shape{"a last page of one plane", Planes, 512, 512, 264, 2200, 5000, 9, 0, 1536}, 384},
		{shape{"five pages", Planes, 1024, 1024, 600, 5000, 40_000, 9, 0, 1280}, 600},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			largest, _ := c.each(t, func(*Setting) {})
			if largest < c.reaches {
				t.Errorf("the largest class is %d, which shows too little", largest)
			}
		})
	}
}

func TestAProposerStopsAtAClassThatItCannotHold(t *testing.T) {
	t.Parallel()
	for _, c := range []shape{
		{"register", Register, 32, 16, 16, 110, 3000, 0, 0, 1024},
		{"planes", Planes, 64, 64, 48, 250, 3000, 0, 0, 1024},
	} {
		_, stopped := c.each(t, func(s *Setting) { s.Ceiling = 64 })
		if !stopped {
			t.Errorf("the %s never stopped", c.name)
		}
	}
}

// The far taps have tall values, and so give low options only where they read one of a few tall heaps.
func TestSilentFarTapsStillActThroughTallHeaps(t *testing.T) {
	t.Parallel()
	for _, c := range []shape{
		{"register", Register, 16, 16, 16, 8, 3000, 12, 16, 4096},
		{"planes", Planes, 16, 16, 16, 9, 3000, 12, 16, 4096},
	} {
		c.each(t, func(s *Setting) {
			source := s.Far[0].Source
			for n := uint64(tape.Edge - 600); n < tape.Edge; n += 20 {
				source.Set(n, s.Value(16+int(n%13), n))
			}
			s.Tape.Tall = tape.Tall{Least: 32}
			s.Tape.Tall.Add(source.Span(0, tape.Edge))
			s.Tape.Tall.Add(source.Span(0, tape.Edge))
		})
	}
}

func TestTheMethodSuitsTheGame(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		shape
		suits, optional bool
	}{
		{shape{name: "few classes", classes: 16, taps: 50}, true, false},
		{shape{name: "one page", classes: 200, taps: 2000}, true, false},
		{shape{name: "three pages", classes: 350, taps: 2000}, true, true},
		{shape{name: "so many taps and classes that a sift is quicker", classes: 700, taps: 20_000}, false, false},
	} {
		c.tapClasses, c.seen, c.reach = min(c.classes, 32), c.classes, 30_000
		s := c.makeUp(rand.New(rand.NewPCG(1, 1)), kernel.Available()[0])
		s.Tuning = Usual
		plan, suits := Choose(s)
		if vectors := s.Kernels.Strengths().VectorBytes >= 32; vectors && (suits != c.suits || plan.Optional != c.optional) {
			t.Errorf("%s: suits is %v, and optional %v", c.name, suits, plan.Optional)
		}
	}
}
