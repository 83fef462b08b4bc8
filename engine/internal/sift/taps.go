package sift

import (
	"slices"

	"github.com/bits-and-blooms/bitset"

	"nimseq/engine/game"
	"nimseq/engine/internal/crew"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

const (
	// TileHeaps are transposed together. Their number divides that of the heaps in every call of Taps.Sift.
	TileHeaps = kernel.TransposeHeaps

	// tileRuns is the number of runs of taps that are turned into rows at a time.
	tileRuns = 32
	// An odd number of cache lines spreads the rows over the cache's sets.
	rowStride = tileRuns*kernel.RunPairs + 64
	// rareKey is above every class, so a tap that reads a rare heap clears none.
	rareKey = 1 << 15
)

var tile = func() (runs [tileRuns]int32) {
	for i := range runs {
		runs[i] = int32(i * kernel.RunPairs)
	}
	return runs
}()

// Block describes the heaps from Start to End.
type Block struct {
	Tape   *tape.Tape
	Mask   space.Mask
	Splits []game.Move
	// Rare lists the rare heaps before Start. Those below Lag make no taps, so a tap reads at least that far back.
	Rare            []space.Rare
	Start, End, Lag uint64
	// Limit is a power of two above every value. The first Classes classes are sifted, which are at most a page.
	Limit, Classes int
	// Spares says that each heap's second open class is wanted too.
	Spares bool
	// Pool helps to ready the block.
	Pool crew.Pool
}

// Taps is the number of taps, with those of the parts below Lag.
func (b *Block) Taps() int { return len(b.Rare) * len(b.Splits) }

// tap returns tap i, which keeps its number while the mask stays.
func (b *Block) tap(i int) (part space.Rare, lag uint64) {
	part = b.Rare[i/len(b.Splits)]
	return part, part.Heap + b.Splits[i%len(b.Splits)].Removed
}

// Taps holds the rare parts that one block of heaps may split off. Its keys are classes, which take
// half the room of values. The zero Taps is ready for Follow.
type Taps struct {
	mask    space.Mask
	classes window
	// best numbers the taps to try first. If there are any, the taps after the first `sifted` are only probed.
	best   []int
	sifted int

	// The block's first heap finds the other part of sifted tap i at classes[base+offsets[i]].
	base    int
	offsets []int32
	keys    kernel.Keys
	stages  []stage
	listed  listing
}

// listing is all that the lists of taps depend on, besides their ranks.
type listing struct {
	least, reach uint64
	taps, sifted int
}

// tap holds an offset above a class, and so sorts by offset.
type tap uint64

func (t tap) offset() int32 { return int32(t >> 16) }
func (t tap) class() uint16 { return uint16(t) }

// Scratch is what one thread needs for Taps.Sift.
type Scratch struct {
	rows   kernel.Keys
	pairs  kernel.Pairs
	probes [][mostProbes]kernel.Probes
}

// OpenClasses holds the classes that no tap tried gives a heap. Every tap has been tried on those below Known.
type OpenClasses struct {
	kernel.Page
	Known int
}

// Rank finds the best taps for the block and those after it.
func (p *Taps) Rank(b *Block) {
	p.useMask(b.Mask)
	p.best, p.listed = bestTaps(b), listing{}
}

// SiftOnly says how many of the ranked taps are sifted.
func (p *Taps) SiftOnly(taps int) { p.sifted = tape.RoundUp(taps, kernel.RunPairs) }

func (p *Taps) useMask(mask space.Mask) {
	if mask != p.mask {
		*p = Taps{mask: mask}
	}
}

// Follow places the taps for a block, which has some.
func (p *Taps) Follow(b *Block) {
	p.useMask(b.Mask)
	_, longest := b.tap(b.Taps() - 1)
	l := listing{least: b.Lag, reach: min(longest, b.Start-1), taps: b.Taps(), sifted: b.Taps()}
	// A probe takes only classes of the first page.
	if len(p.best) > 0 && p.sifted > 0 && b.Limit <= 2*kernel.PageKeys {
		l.sifted = min(p.sifted, l.taps)
	}
	p.classes.place(b.Start, b.End, l.reach)
	p.extend(b.Pool, b.Tape, b.Start)
	p.base = p.classes.index(b.Start - l.reach)
	if l != p.listed {
		p.listed = l
		p.list(b)
	}
}

// Extend loads the block's heaps below n, for the taps of those up to Lag further on. It may run beside
// sifts that read only earlier ones.
func (p *Taps) Extend(t *tape.Tape, n uint64) { p.extend(crew.Pool{}, t, n) }

func (p *Taps) extend(pool crew.Pool, t *tape.Tape, n uint64) {
	mask := p.mask
	p.classes.extend(pool, t, n, func(v uint16, heap uint64) uint16 {
		if mask.Common(v, heap) {
			return uint16(mask.Class(v))
		}
		return rareKey
	})
}

// Forget drops the heaps from n on, which Extend has loaded.
func (p *Taps) Forget(n uint64) { p.classes.forget(n) }

// Memory is about the number of bytes held, with those that listing the taps takes for a while.
func (p *Taps) Memory() uint64 {
	return uint64(2*len(p.classes.Bytes) + 20*p.listed.taps + 8*len(p.best))
}

// order returns the block's taps: the best first, if only some are sifted, and the rest in scattered runs.
func (p *Taps) order(b *Block) []tap {
	l := p.listed
	taps, seen := make([]tap, 0, l.taps), bitset.New(uint(l.taps))
	add := func(i int) {
		if i >= l.taps || seen.Test(uint(i)) {
			return
		}
		seen.Set(uint(i))
		if part, lag := b.tap(i); part.Heap >= l.least && lag <= l.reach {
			taps = append(taps, tap(l.reach-lag)<<16|tap(b.Mask.Class(part.Value)))
		}
	}
	if l.sifted < l.taps {
		for _, i := range p.best {
			add(i)
		}
		// Neighbours share their cache lines.
		for some := range slices.Chunk(taps[:min(l.sifted, len(taps))], 8*kernel.RunPairs) {
			slices.Sort(some)
		}
	}
	for _, run := range scattered((l.taps + kernel.RunPairs - 1) / kernel.RunPairs) {
		for i := range kernel.RunPairs {
			add(run*kernel.RunPairs + i)
		}
	}
	return taps
}

// list makes whole runs of the sifted taps, some of them twice, and stages of the others.
func (p *Taps) list(b *Block) {
	taps := p.order(b)
	sifted := min(p.listed.sifted, len(taps))
	// By the middle most of the scarce options have turned up, so half the bands will do.
	middle := min(sifted*8/5, len(taps))
	if b.Spares {
		middle = len(taps)
	}
	p.stages = []stage{newStage(taps[sifted:middle], mostProbes), newStage(taps[middle:], 1)}
	count := tape.RoundUp(sifted, kernel.RunPairs)
	p.keys, p.offsets = kernel.MakeKeys(count), make([]int32, count)
	for i := range count {
		t := taps[min(i, sifted-1)]
		p.keys.Set(i, t.class())
		p.offsets[i] = t.offset()
	}
}

// Sift tries the taps on some heaps, from heap `first` of the block on, for this many classes.
func (p *Taps) Sift(k kernel.Set, s *Scratch, first int, heaps []OpenClasses, classes int) {
	if s.rows.Bytes == nil {
		s.rows = kernel.MakeKeys(TileHeaps * rowStride)
	}
	all := OpenClasses{Known: classes}
	for class := range classes {
		all.Page[class/64] |= 1 << (class % 64)
	}
	for i := range heaps {
		heaps[i] = all
	}
	// After this many runs, few taps clear anything.
	marked := (4*classes + kernel.RunPairs - 1) / kernel.RunPairs
	for done := 0; done < len(p.offsets); done += tileRuns * kernel.RunPairs {
		offsets := p.offsets[done:min(done+tileRuns*kernel.RunPairs, len(p.offsets))]
		before, runs := done/kernel.RunPairs, len(offsets)/kernel.RunPairs
		for heap := 0; heap < len(heaps); heap += TileHeaps {
			k.Transpose(s.rows.Bytes, rowStride, p.classes.Bytes[p.base+first+heap:], offsets)
			k.Transpose(s.rows.Bits, rowStride, p.classes.Bits[p.base+first+heap:], offsets)
			for i := range TileHeaps {
				s.pairs = kernel.Pairs{A: &p.keys, B: &s.rows, I: done, J: i * rowStride}
				for run := 0; run < runs; run += len(s.pairs.Runs) {
					if tried := before + run; tried < marked {
						s.pairs.Runs = tile[run:min(marked-before, runs)]
						k.Mark(&heaps[heap+i].Page, 0, &s.pairs)
					} else {
						s.pairs.Runs = tile[run:min(run+2*tried, runs)]
						k.Sift(&heaps[heap+i].Page, 0, &s.pairs)
					}
				}
			}
		}
	}
	for i := range p.stages {
		if st := &p.stages[i]; len(st.taps) > 0 {
			st.try(k, s, &p.classes.Keys, p.base+first, heaps)
		}
	}
}
