package sift

import (
	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

const (
	// Team divides the number of heaps in every call of Taps.Sift.
	Team = kernel.TransposeHeaps

	// tile is the number of taps that are turned into rows at a time.
	tile = 2048
	// An odd number of cache lines spreads the rows over the cache's sets.
	rowStride = tile + 64
	// rareKey is above every class, so a tap that reads a rare heap clears none.
	rareKey = 1 << 15
)

// Taps holds the rare parts that one block of heaps may split off. Its keys are classes, which take
// half the room of values. The zero Taps is ready for Follow.
type Taps struct {
	mask    space.Mask
	classes ring
	// The block's first heap finds the other part of tap i at offsets[i].
	offsets []int32
	keys    kernel.Keys
}

// Rows is one thread's scratch for Taps.Sift.
type Rows struct{ bytes, bits [Team * rowStride]byte }

// Follow places the taps for the block from heap `start` on, which is at most a Stretch long. No part
// may be shorter than the block, so that every tap reads heaps from before it.
func (p *Taps) Follow(t *tape.Tape, mask space.Mask, splits []game.Move, parts []space.Rare, start uint64) {
	if p.offsets = p.offsets[:0]; len(parts) == 0 {
		return
	}
	if mask != p.mask {
		p.mask, p.classes = mask, ring{}
	}
	p.classes.follow(t, start, parts[len(parts)-1].Heap+splits[len(splits)-1].Removed, func(v uint16, heap uint64) uint16 {
		if mask.Common(v, heap) {
			return uint16(mask.Class(v))
		}
		return rareKey
	})
	if need := tape.RoundUp(len(parts)*len(splits), kernel.SiftStep); len(p.keys.Bytes) < need {
		p.keys = kernel.MakeKeys(2 * need)
	}
	for _, part := range parts {
		for _, m := range splits {
			if lag := part.Heap + m.Removed; lag < start {
				p.keys.Set(len(p.offsets), uint16(mask.Class(part.Value)))
				p.offsets = append(p.offsets, int32(p.classes.index(start-lag)))
			}
		}
	}
	for i := len(p.offsets); i%kernel.SiftStep != 0; i++ {
		p.keys.Bytes[i], p.keys.Bits[i] = p.keys.Bytes[0], p.keys.Bits[0]
		p.offsets = append(p.offsets, p.offsets[0])
	}
}

// Sift sets open[i] to the classes that no tap gives heap first+i of the block, among those below
// `classes`, which are at most a page.
func (p *Taps) Sift(k kernel.Set, rows *Rows, first int, open []kernel.Page, classes int) {
	var all kernel.Page
	for class := range classes {
		all[class/64] |= 1 << (class % 64)
	}
	for i := range open {
		open[i] = all
	}
	// After this many taps, few clear anything.
	marked := tape.RoundUp(3*classes, kernel.SiftStep)
	for done := 0; done < len(p.offsets); done += tile {
		offsets := p.offsets[done:min(done+tile, len(p.offsets))]
		for team := 0; team < len(open); team += Team {
			k.Transpose(rows.bytes[:], rowStride, p.classes.Bytes[first+team:], offsets)
			k.Transpose(rows.bits[:], rowStride, p.classes.Bits[first+team:], offsets)
			for i := range Team {
				row := kernel.Keys{Bytes: rows.bytes[i*rowStride:], Bits: rows.bits[i*rowStride:]}
				for at, count := 0, 0; at < len(offsets); at += count {
					if tried := done + at; tried < marked {
						count = min(marked-tried, len(offsets)-at)
						k.Mark(&open[team+i], 0, p.keys.Cut(tried, count), row.Cut(at, count))
					} else {
						count = min(2*tried, len(offsets)-at)
						k.Sift(&open[team+i], 0, p.keys.Cut(tried, count), row.Cut(at, count))
					}
				}
			}
		}
	}
}
