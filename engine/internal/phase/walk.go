package phase

import (
	"context"
	"math/bits"

	"golang.org/x/sys/cpu"

	"nimseq/engine/internal/kernel"
)

// sourcesAtOnce is how many sources are paired with lists before the walk sees which arcs are done.
const sourcesAtOnce = 128

// The work of a walk is counted in about nanoseconds: for a source, a run of parts, and a row's batch of tries.
const sourceWork, runWork, rowWork = 4, 64, 176

// walker is one worker's means of marking a band for the rows of a block.
type walker struct {
	kernel.Walk
	// batches has one for each arc of rows.
	batches []batch
	// partArcs[s] has bit c if arc c+s has rows left, so that the parts of arc c are to meet source s.
	partArcs []uint64
	// firstLines[c] is the first column of arc c, as an offset in a window.
	firstLines []int32
	pairings   [3][sourcesAtOnce]kernel.Pairing
	work       int
	// holes is scratch for block.eachHole.
	holes []uint16
	_     cpu.CacheLinePad
}

// batch is the rows of one arc that are still in the walk, and the parts that wait to be tried on them.
type batch struct {
	rows        []kernel.Row
	used, parts int32
	runs        [kernel.BatchParts]kernel.PartRun
}

// reset fits the walker to a block's layout.
func (w *walker) reset(b *block) {
	w.Walk = kernel.Walk{
		Windows: b.windows, Parts: b.parts, Marks: make([]uint32, len(b.wanted)),
		Slots: b.slots, Splits: len(b.shifts), Bounds: b.wanted,
	}
	w.batches, w.partArcs, w.firstLines = make([]batch, b.arcs), make([]uint64, b.arcs), make([]int32, b.arcs)
	room := make([]kernel.Row, b.q+kernel.RowSlack)
	for arc, rows := range b.rows {
		w.batches[arc].rows, room = room[:0], room[len(rows):]
		w.firstLines[arc] = int32(b.firstColumn(arc) * kernel.WindowLabels)
	}
}

// enter starts a walk with the rows whose heaps want a band, and reports whether there are any.
func (w *walker) enter(b *block, band int32) bool {
	clear(w.partArcs)
	for arc, rows := range b.rows {
		t := &w.batches[arc]
		t.rows, t.used, t.parts = t.rows[:0], 0, 0
		for _, row := range rows {
			if b.wants(int(row.Residue), band) {
				t.rows = append(t.rows, row)
			}
		}
		if len(t.rows) > 0 {
			w.toggle(arc)
		}
	}
	if w.done() {
		return false
	}
	w.Band = band
	clear(w.Marks)
	for _, s := range b.strays {
		w.Marks[s.slot] |= s.labels[band]
	}
	return true
}

// toggle notes that an arc has rows, or that it has none left.
func (w *walker) toggle(arc int) {
	for s := range w.partArcs {
		w.partArcs[s] ^= 1 << ((arc - s) & (len(w.partArcs) - 1))
	}
}

func (w *walker) done() bool { return w.partArcs[0] == 0 }

// hasFilled reports whether the heaps of a row, from this slot on, have every label of the band.
func (w *walker) hasFilled(slot int) bool {
	marks, all := (*[lanes]uint32)(w.Marks[slot:]), ^uint32(0)
	for i := 0; i < lanes; i += 4 {
		all &= marks[i] & marks[i+1] & marks[i+2] & marks[i+3]
	}
	return ^all == 0
}

// walk marks the options in the band that splits into two filed heaps give. A row leaves once its heaps have
// all that they want, so a row that stays has met every source.
func (w *walker) walk(ctx context.Context, b *block) error {
	// The parts that meet window w are those of block filed-w, in the band that completes the xor.
	lists := int32(b.blockLists())
	origin, flip := int32(b.filed+1)*lists, -lists|w.Band*int32(b.arcs)
	// Pairings wait two turns, while their lists are fetched.
	due, soon, later := w.pairings[0][:0], w.pairings[1][:0], w.pairings[2][:0]
	for route := b.route; len(route)+len(due)+len(soon) > 0 && !w.done() && ctx.Err() == nil; {
		if len(route) > 0 {
			sources := route[:min(sourcesAtOnce, len(route))]
			route = route[len(sources):]
			w.work += sourceWork * len(sources)
			later = later[:b.kernels.PairLists(later[:len(sources)], sources, b.keys, origin, flip, w.partArcs)]
		}
		b.kernels.FetchLists(&w.Walk, b.starts, soon, later)
		for i := 0; i < len(due) && ctx.Err() == nil; i++ {
			w.gather(b, due[i])
		}
		due, soon, later = soon, later, due[:0]
	}
	for arc := range w.batches {
		if w.batches[arc].parts > 0 {
			w.try(b, arc)
		}
	}
	return ctx.Err()
}

// gather adds the lists of a pairing to the batches of the rows that they lead to, and tries each batch that fills.
func (w *walker) gather(b *block, p kernel.Pairing) {
	arcBits, listBits := bits.TrailingZeros(uint(b.arcs)), bits.TrailingZeros(uint(b.blockLists()))
	source, starts := int(p.Source), b.starts[p.Lists:]
	s, band := source&(b.arcs-1), int32(source>>arcBits&(b.bands-1)*bandLabels)
	window := int32(b.window(source>>listBits) + lanes)
	for left := p.Arcs & w.partArcs[s]; left != 0; left &= left - 1 {
		c := bits.TrailingZeros64(left)
		// Where the arcs wrap round, the difference of the columns is negative.
		arc, origin := (c+s)&(b.arcs-1), window-w.firstLines[c]+int32((c+s)>>arcBits*b.q*kernel.WindowLabels)
		t := &w.batches[arc]
		for from, end := starts[c], starts[c+1]; from < end && len(t.rows) > 0; {
			count := min(end-from, kernel.BatchParts-t.parts)
			t.runs[t.used] = kernel.PartRun{From: from, Count: count, Origin: origin, Band: band}
			if from, t.used, t.parts = from+count, t.used+1, t.parts+count; t.parts == kernel.BatchParts {
				w.try(b, arc)
			}
		}
	}
}

// try splits the waiting parts off an arc's rows.
func (w *walker) try(b *block, arc int) {
	t := &w.batches[arc]
	for ; t.parts < kernel.BatchParts; t.used++ {
		// To try a part again is harmless, and fills the batch.
		again := t.runs[t.used-1]
		again.Count = min(again.Count, kernel.BatchParts-t.parts)
		t.runs[t.used], t.parts = again, t.parts+again.Count
	}
	w.work += runWork*int(t.used) + rowWork*len(t.rows)
	t.rows = t.rows[:b.kernels.TryParts(&w.Walk, t.runs[:t.used], t.rows)]
	if t.used, t.parts = 0, 0; len(t.rows) == 0 {
		w.toggle(arc)
	}
}
