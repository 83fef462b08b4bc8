package propose

import (
	"math/bits"

	"github.com/bits-and-blooms/bitset"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

const (
	sieveBlock = 2048
	// sweptLags bounds the lags in the filter, and with that its memory.
	sweptLags = 1 << 18
	// sweptOf64 taps in 64 go to the filter.
	sweptOf64 = 30
	// unfilteredShare is the share of heaps that may have a class beyond the filter, and mark every tap.
	unfilteredShare = 0.03
)

// sieve proposes for games with hundreds of classes: it filters, then compares.
//
// The filter sweeps a share of the far taps over every class. That leaves each heap a few classes below
// its own, which are compared with the other far taps, 32 heaps a load. Near taps read the block in
// hand, and are tried in order at the end.
type sieve struct {
	Setting
	splits []game.Move
	block  int
	rows   *tape.Ring
	filter *sweep
	// The filter covers the classes below `filtered`.
	filtered        int
	swept, compared []space.Rare
	probes          []kernel.Tap // the compared taps, placed for the block in hand
	words           []uint64     // of all the heaps' sets
	heaps           []sieved
}

// sieved is what is known of one heap's options through far taps.
type sieved struct {
	hit *bitset.BitSet
	// Every class below `tried` that is not in hit has been tried against every far tap.
	tried int
}

func planSieve(s Setting) Plan {
	p := &sieve{Setting: s, splits: s.Rule.Splits(), block: s.blockSize(sieveBlock)}
	// Without vectors there is no filter, and each heap marks all its taps.
	for s.Kernels.ScanWidth() > 4 && p.filtered < s.Ceiling && s.Beyond(p.filtered) > unfilteredShare {
		p.filtered += bankSize
	}
	shape := tape.Shape{Rows: s.Ceiling / bankSize, Reach: min(s.Reach(), sweptLags), Ahead: sieveBlock}
	return Plan{Memory: shape.Memory() + uint64(len(s.Taps)*s.Ceiling/8), Start: func(w *Workspace) Proposer {
		p.rows = &w.rows
		p.rows.Reshape(shape)
		loadBanks(p.rows, s.Tape, s.Mask, s.From)
		p.divideTaps()
		p.words, p.heaps = make([]uint64, p.block*s.Ceiling/64), make([]sieved, p.block)
		for i := range p.heaps {
			p.heaps[i].hit = bitset.From(p.words[i*s.Ceiling/64:][:s.Ceiling/64])
		}
		return p
	}}
}

// divideTaps gives the filter taps from every range of lags, since neighbours tend to give the same options.
func (p *sieve) divideTaps() {
	var swept, compared []space.Tap
	for i, t := range p.Space.From(p.block) {
		if i*37%64 < sweptOf64 && t.Lag <= sweptLags {
			swept = append(swept, t)
		} else {
			compared = append(compared, t)
		}
	}
	p.swept, p.compared, p.probes = asParts(swept), asParts(compared), make([]kernel.Tap, len(compared))
	p.filter = newSweep(p.rows, p.filtered/bankSize, swept)
}

func (p *sieve) Schedule() Schedule {
	return Schedule{Block: p.block, Parts: []int{1, (p.block + sweepHeaps - 1) / sweepHeaps}, Lead: 1}
}

func (p *sieve) Prepare(b Block, stage, part int) {
	if stage == 0 {
		p.Tape.Mirror()
		for i, t := range p.compared {
			p.probes[i] = kernel.ValueTap(p.Tape.Index(b.From-t.Heap), t.Value)
		}
		return
	}
	first, end := part*sweepHeaps, min((part+1)*sweepHeaps, int(b.To-b.From))
	if first < end {
		p.filter.run(p.Kernels, b.From+uint64(first), b.From+uint64(end), p.words[first*p.Ceiling/64:], p.Ceiling/64)
	}
	for i := first; i < end; i += kernel.ProbeLanes {
		p.compare(b, i)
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
	for lane := range heaps {
		heaps[lane].tried = 0
	}
	// A pass for all lanes costs about as much as marking two, and the longer a lane has stayed open,
	// the less likely the next pass is to close it.
	open, unfiltered := uint32(1<<kernel.ProbeLanes-1), uint32(0)
	for pass := 0; p.filtered > 0 && 4*bits.OnesCount32(open) > 8+2*pass; pass++ {
		var candidates kernel.Candidates
		var classes [kernel.ProbeRounds][kernel.ProbeLanes]int
		for lane := range heaps {
			h := &heaps[lane]
			for round := range candidates {
				class := min(p.free(h, h.tried), p.filtered)
				classes[round][lane], h.tried = class, min(class+1, p.filtered)
				candidates[round][lane] = p.Value(class, b.From+uint64(first+lane))
			}
		}
		p.Kernels.Probe(&candidates, p.Tape.Flat(), first, p.probes)
		for round := range candidates {
			for lane, missed := range candidates[round] {
				switch class := classes[round][lane]; {
				case class == p.filtered:
					unfiltered |= open & (1 << lane)
					open &^= 1 << lane
				case missed != 0:
					open &^= 1 << lane
				default:
					heaps[lane].hit.Set(uint(class))
				}
			}
		}
	}
	for rest := open | unfiltered; rest != 0; rest &= rest - 1 {
		p.mark(b, first+bits.TrailingZeros32(rest))
	}
}

// mark tries far taps one by one on a heap, until it knows a class that none of them gives.
func (p *sieve) mark(b Block, i int) {
	var given tape.Marks
	h, n := &p.heaps[i], b.From+uint64(i)
	p.Tape.Mark(&given, n, p.compared)
	note := func(end int) (lacking bool) {
		for class := p.free(h, h.tried); class < end; class = p.free(h, class+1) {
			if given[p.Value(class, n)] == tape.Given {
				h.hit.Set(uint(class))
			} else {
				lacking = true
			}
		}
		h.tried = max(h.tried, end)
		return lacking
	}
	if !note(p.filtered) {
		p.Tape.Mark(&given, n, p.swept)
		note(p.Ceiling)
	}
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
			for class >= h.tried {
				p.mark(b, int(n-b.From))
			}
			if !h.hit.Test(uint(class)) {
				break
			}
		}
		if class == p.Ceiling {
			return n
		}
		p.Tape.Set(n, p.Value(class, n))
	}
	writeBanks(p.rows, p.Tape, p.Mask, b.From, b.To)
	return b.To
}

func (p *sieve) Finish(uint64, uint64) ([]byte, int) { return nil, 0 }
