package sift

import (
	"nimseq/engine/game"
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

// Taps holds the rare parts that one block of heaps may split off. Its keys are classes, which take
// half the room of values. The zero Taps is ready for Follow.
type Taps struct {
	mask    space.Mask
	classes window
	// The block's first heap finds the other part of tap i at classes[base+offsets[i]].
	base    int
	offsets []int32
	keys    kernel.Keys
	// listed holds the first part and the longest lag, unless some taps were left out.
	listed [2]uint64
}

// Scratch is what one thread needs for Taps.Sift.
type Scratch struct {
	rows  kernel.Keys
	pairs kernel.Pairs
}

// Follow places the taps for the block from heap `start` on. The parts are all the rare heaps from
// some heap on. None may be shorter than the block, so that every tap reads heaps from before it.
func (p *Taps) Follow(t *tape.Tape, mask space.Mask, splits []game.Move, parts []space.Rare, start uint64) {
	if mask != p.mask || len(parts) == 0 {
		*p = Taps{mask: mask}
	}
	if len(parts) == 0 {
		return
	}
	reach := parts[len(parts)-1].Heap + splits[len(splits)-1].Removed
	p.classes.follow(t, start, reach, func(v uint16, heap uint64) uint16 {
		if mask.Common(v, heap) {
			return uint16(mask.Class(v))
		}
		return rareKey
	})
	p.base = p.classes.index(start - min(start, reach))
	if lags := [2]uint64{parts[0].Heap, reach}; lags != p.listed || reach >= start {
		p.list(splits, parts, min(start, reach), start)
		if p.listed = lags; reach >= start {
			p.listed = [2]uint64{}
		}
	}
}

// Memory is about the number of bytes held, with those that listing the taps takes for a while.
func (p *Taps) Memory() uint64 { return uint64(2*len(p.classes.Bytes) + 14*len(p.offsets)) }

// list makes whole runs of the taps that leave a heap, some of them twice.
func (p *Taps) list(splits []game.Move, parts []space.Rare, reach, start uint64) {
	type tap struct {
		offset int32
		class  uint16
	}
	taps := make([]tap, 0, len(parts)*len(splits))
	for _, part := range parts {
		for _, m := range splits {
			if lag := part.Heap + m.Removed; lag < start {
				taps = append(taps, tap{int32(reach - lag), uint16(p.mask.Class(part.Value))})
			}
		}
	}
	count := tape.RoundUp(len(taps), kernel.RunPairs)
	p.keys, p.offsets = kernel.MakeKeys(count), p.offsets[:0]
	for _, run := range scattered(count / kernel.RunPairs) {
		for i := range kernel.RunPairs {
			t := taps[min(run*kernel.RunPairs+i, len(taps)-1)]
			p.keys.Set(len(p.offsets), t.class)
			p.offsets = append(p.offsets, t.offset)
		}
	}
}

// Sift sets open[i] to the classes that no tap gives heap first+i of the block, among those below
// `classes`, which are at most a page.
func (p *Taps) Sift(k kernel.Set, s *Scratch, first int, open []kernel.Page, classes int) {
	if s.rows.Bytes == nil {
		s.rows = kernel.MakeKeys(TileHeaps * rowStride)
	}
	var all kernel.Page
	for class := range classes {
		all[class/64] |= 1 << (class % 64)
	}
	for i := range open {
		open[i] = all
	}
	// After this many runs, few taps clear anything.
	marked := (4*classes + kernel.RunPairs - 1) / kernel.RunPairs
	for done := 0; done < len(p.offsets); done += tileRuns * kernel.RunPairs {
		offsets := p.offsets[done:min(done+tileRuns*kernel.RunPairs, len(p.offsets))]
		before, runs := done/kernel.RunPairs, len(offsets)/kernel.RunPairs
		for heap := 0; heap < len(open); heap += TileHeaps {
			k.Transpose(s.rows.Bytes, rowStride, p.classes.Bytes[p.base+first+heap:], offsets)
			k.Transpose(s.rows.Bits, rowStride, p.classes.Bits[p.base+first+heap:], offsets)
			for i := range TileHeaps {
				s.pairs = kernel.Pairs{A: &p.keys, B: &s.rows, I: done, J: i * rowStride}
				for run := 0; run < runs; run += len(s.pairs.Runs) {
					if tried := before + run; tried < marked {
						s.pairs.Runs = tile[run:min(marked-before, runs)]
						k.Mark(&open[heap+i], 0, &s.pairs)
					} else {
						s.pairs.Runs = tile[run:min(run+2*tried, runs)]
						k.Sift(&open[heap+i], 0, &s.pairs)
					}
				}
			}
		}
	}
}
