package propose

import (
	"math/bits"
	"slices"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
)

// rowTaps holds the taps that read the 64 heaps in hand, for a game where they decide so many values that
// comparing would redo most lanes. They are tried outright instead: a heap's options among the first 64
// classes are one word, and each finished heap applies its class's row of a table to the next 63 words.
type rowTaps struct {
	table *kernel.RowTable
	// free[now] is what the finished heaps leave free to those in hand.
	free [2]kernel.Free
	now  int
}

// newRowTaps returns nil if comparing is quicker, or if the rows cannot serve.
func (p *planes) newRowTaps(live *space.Space) *rowTaps {
	short := live.Lags(0, kernel.Lanes)
	// A short tap must keep a class within the word, or beyond it.
	if slices.ContainsFunc(short, func(t space.Tap) bool { return t.Class >= kernel.WordClasses }) {
		return nil
	}
	// Comparing pays where few heaps fit the word, or where the short taps decide few values.
	const mostPlanes, leastShare = 16, 32
	if p.classes.Count > 1 || p.count > mostPlanes || leastShare*len(short) < len(live.Taps) {
		return nil
	}
	r := &rowTaps{table: kernel.NewRowTable(classTaps(short))}
	r.free[r.now] = r.table.After(p.classes.Bytes[p.classes.At(p.From)-kernel.Lanes:])
	return r
}

// settleRows is settle for row taps. A heap with no free class in its word is finished on its own. It gives
// nothing to the words through a short tap, unless it is an outlier; then the later lanes are done again.
func (p *planes) settleRows(n uint64, at int, hit []byte) int {
	r, inWord := p.rows, min(p.count, kernel.WordClasses/8)
	classes := p.classes.lanes(0, at)
	before, after := &r.free[r.now], &r.free[1-r.now]
	for full := p.Kernels.Rows(classes, hit, hitStride, inWord, r.table, before, after); full != 0; {
		lane := bits.TrailingZeros64(full)
		class, reached := p.redo(at, lane, inWord, hit), uint64(0)
		if class == 8*p.count {
			if class, reached = p.beyond(n+uint64(lane), at+lane); class >= p.end {
				return lane
			}
		}
		p.classes.put(at+lane, class)
		if reached != 0 {
			finished := [kernel.Lanes]byte(classes)
			full = p.Kernels.Rows(classes, hit, hitStride, inWord, r.table, before, after)
			copy(classes, finished[:lane+1])
		}
		full &= ^uint64(1) << lane
	}
	r.now = 1 - r.now
	return kernel.Lanes
}
