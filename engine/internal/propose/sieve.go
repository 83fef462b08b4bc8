package propose

import (
	"encoding/binary"
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// sieve proposes for games with hundreds of classes: it filters, then compares.
//
// The filter keeps a bitset of heaps for each class. For each class it has learned a short list of
// taps that usually give that class (learn.go), and ORs their bitsets for a whole block. That leaves
// each heap a few classes below its own, which are compared with every far tap, 32 heaps a load.
// The filter only saves work: whatever it lists, a class is taken only after that full comparison.
type sieve struct {
	Setting
	learner
	splits       []game.Move
	block, reach int
	sets         *tape.Ring
	far          []space.Rare
	probes       []kernel.Tap // the far taps, placed for the block in hand
	covered      []kernel.Covered
	heaps        []sieved
}

// sieved is what is known of one heap's options through far taps.
type sieved struct {
	// filtered holds the classes that the filter found, and hit those found in any way.
	filtered []uint64
	hit      *bitset.BitSet
	// Every class below `tried` that is not in hit has been tried against every far tap.
	tried int
}

func planSieve(s Setting) Plan {
	block := s.blockSize(kernel.CoverHeaps)
	shape := tape.Shape{Rows: s.Ceiling, Bits: true, Reach: sieveReach * block, Ahead: kernel.CoverHeaps}
	lists := uint64(s.Ceiling) * uint64(len(s.Taps))
	return Plan{Memory: shape.Memory() + lists, Start: func(w *Workspace) Proposer {
		p := &sieve{Setting: s, splits: s.Rule.Splits(), block: block, reach: shape.Reach, sets: &w.rows}
		p.sets.Reshape(shape)
		p.sets.Load(s.Tape, s.Mask, s.From, 0, p.sets.SetBit)
		p.far = asParts(s.Space.From(p.block))
		p.probes = make([]kernel.Tap, len(p.far))
		p.covered, p.heaps = make([]kernel.Covered, s.Ceiling), make([]sieved, p.block)
		words := s.Ceiling / 64
		all := make([]uint64, 2*words*p.block)
		for i := range p.heaps {
			own := all[2*words*i:]
			p.heaps[i] = sieved{filtered: own[:words], hit: bitset.From(own[words : 2*words])}
		}
		p.startLearning(w)
		return p
	}}
}

func (p *sieve) Schedule() Schedule {
	return Schedule{Block: p.block, Parts: []int{p.Threads, p.block / 64}, Lead: 1}
}

func (p *sieve) Prepare(b Block, stage, part int) {
	switch {
	case stage == 0:
		p.filter(b, part)
	case 64*part < int(b.To-b.From):
		p.transpose(part)
		p.compare(b, 64*part)
		p.compare(b, 64*part+kernel.ProbeLanes)
	}
}

// filter covers one part's share of the classes, a tile of lags at a time for the cache's sake.
func (p *sieve) filter(b Block, part int) {
	if part == 0 {
		p.Tape.Mirror()
		for i, t := range p.far {
			p.probes[i] = kernel.ValueTap(p.Tape.Index(b.From-t.Heap), t.Value)
		}
	}
	for class := part; class < p.Ceiling; class += p.Threads {
		p.learn(class)
		p.covered[class] = kernel.Covered{}
	}
	for _, tile := range p.lists {
		for class := part; class < p.Ceiling; class += p.Threads {
			if len(tile[class]) > 0 {
				p.Kernels.Cover(&p.covered[class], p.sets.Bytes, p.sets.At(b.From), tile[class])
			}
		}
	}
}

// transpose turns one word of each class's set of heaps into 64 heaps' sets of classes.
func (p *sieve) transpose(word int) {
	for w := range p.Ceiling / 64 {
		var square [64]uint64
		for i := range square {
			square[i] = binary.LittleEndian.Uint64(p.covered[64*w+i][8*word:])
		}
		for step, low := 32, uint64(1<<32-1); step > 0; step, low = step/2, low^low<<(step/2) {
			for i := 0; i < 64; i = (i + step + 1) &^ step {
				swap := (square[i]>>step ^ square[i+step]) & low
				square[i] ^= swap << step
				square[i+step] ^= swap
			}
		}
		for i, classes := range square {
			h := &p.heaps[64*word+i]
			h.filtered[w], h.hit.Words()[w], h.tried = classes, classes, 0
		}
	}
}

// free returns the least class from this one on that is not hit, or the ceiling.
func (p *sieve) free(h *sieved, from int) int {
	if class, ok := h.hit.NextClear(uint(from)); ok {
		return int(class)
	}
	return p.Ceiling
}

// compare goes on until each of 32 heaps has a class that no far tap gives.
func (p *sieve) compare(b Block, first int) {
	heaps := p.heaps[first:][:kernel.ProbeLanes]
	open := uint32(1<<kernel.ProbeLanes - 1)
	// A pass for all lanes costs about as much as marking one, and the longer a lane has stayed open,
	// the less likely the next pass is to close it.
	for pass := 0; bits.OnesCount32(open)*p.Kernels.ScanWidth() > Tune("pass", 12)*(pass+1) && p.taught; pass++ {
		var candidates kernel.Candidates
		var classes [kernel.ProbeRounds][kernel.ProbeLanes]int
		for lane := range heaps {
			h := &heaps[lane]
			for round := range candidates {
				class := p.free(h, h.tried)
				classes[round][lane], h.tried = class, min(class+1, p.Ceiling)
				candidates[round][lane] = p.Value(class, b.From+uint64(first+lane))
			}
		}
		p.Kernels.Probe(&candidates, p.Tape.Flat(), first, p.probes)
		for round := range candidates {
			for lane, missed := range candidates[round] {
				if class := classes[round][lane]; missed != 0 || class == p.Ceiling {
					open &^= 1 << lane
				} else {
					heaps[lane].hit.Set(uint(class))
				}
			}
		}
	}
	for ; open != 0; open &= open - 1 {
		p.markAll(b, first+bits.TrailingZeros32(open))
	}
}

// markAll finds every option that far taps give to one heap.
func (p *sieve) markAll(b Block, i int) {
	var given tape.Marks
	p.Tape.Mark(&given, b.From+uint64(i), p.far)
	h := &p.heaps[i]
	for class := p.free(h, h.tried); class < p.Ceiling; class = p.free(h, class+1) {
		if given[p.Value(class, b.From+uint64(i))] == tape.Given {
			h.hit.Set(uint(class))
		}
	}
	h.tried = p.Ceiling
}

func (p *sieve) Propose(b Block) uint64 {
	// Parts up to the last rare heap are always in memory.
	near := min(uint64(p.block), p.LastRare)
	for n := b.From; n < b.To; n++ {
		h := &p.heaps[n-b.From]
		class := p.free(h, 0)
		for ; class < p.Ceiling; class = p.free(h, class+1) {
			// Any move to a common value goes through a tap, so searching the small parts tries the near ones.
			v := p.Value(class, n)
			if _, outcome := p.Tape.Search(p.Kernels, p.splits, n, n, 1, near, v); outcome == tape.Found || p.Tape.Unsplit(p.Rule, n, v) {
				continue
			}
			if class >= h.tried {
				p.markAll(b, int(n-b.From))
			}
			if !h.hit.Test(uint(class)) {
				break
			}
		}
		if class == p.Ceiling {
			return n
		}
		p.Tape.Set(n, p.Value(class, n))
		p.noteMisses(n, h, class)
	}
	p.taught = p.misses < 64*int(b.To-b.From)
	if Tune("dbg", 0) == 1 && b.Index%16 == 0 {
		t := 0
		for _, l := range p.lists {
			for _, c := range l {
				t += len(c)
			}
		}
		println("sieve", b.From, t, p.misses*10/int(b.To-b.From))
	}
	p.misses = 0
	p.sets.Spread(p.Tape, p.Mask, b.From, b.To)
	return b.To
}

func (p *sieve) Finish(uint64, uint64) ([]byte, int) { return nil, 0 }
