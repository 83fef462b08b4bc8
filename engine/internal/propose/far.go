package propose

import (
	"sync"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// A far tap reads plain values. Each block of them is turned into the class bytes of the tap's options, side by side
// with other blocks, and those are then permuted like any others. The taps of one rare heap give the same options a few
// heaps apart, so they share one row of bytes.

const (
	// farRows rows are permuted together. They fit the first-level cache.
	farRows = 8
	// A row starts 64 heaps before its block.
	farStride = kernel.Lanes + planeBlock
)

// farOptions is the scratch of one task.
type farOptions struct {
	rows [farRows*farStride + kernel.Slack]byte
	used int
	taps []kernel.Tap
}

var farScratch = sync.Pool{New: func() any { return new(farOptions) }}

// sharing groups the far taps whose options are those of the first, up to 64 heaps later.
func (s Setting) sharing() (groups [][]tape.FarTap) {
	for rest := s.Far; len(rest) > 0; {
		count := 1
		for count < len(rest) && s.follows(&rest[count], &rest[0]) {
			count++
		}
		groups, rest = append(groups, rest[:count]), rest[count:]
	}
	return groups
}

func (s Setting) follows(tap, first *tape.FarTap) bool {
	later := tap.Lag - first.Lag
	return tap.Value == first.Value && tap.Source == first.Source && later <= kernel.Lanes && (later%2 == 0 || !s.ByPosition)
}

// strikeFar gives the options of the far taps to the heaps from..to-1, whose planes are in hit.
func (p *planes) strikeFar(hit []byte, from, to uint64) {
	o := farScratch.Get().(*farOptions)
	defer farScratch.Put(o)
	for page := range p.planePages {
		for _, group := range p.far {
			if !p.allSilent(group, from, to) {
				p.addRow(o, group, page, from, to)
			}
			if o.used == farRows {
				p.permuteRows(o, hit, page, int(to-from))
			}
		}
		p.permuteRows(o, hit, page, int(to-from))
	}
}

func (p *planes) allSilent(taps []tape.FarTap, from, to uint64) bool {
	for i := range taps {
		if !p.silent(&taps[i], from, to, 8*p.count) {
			return false
		}
	}
	return true
}

func (p *planes) addRow(o *farOptions, group []tape.FarTap, page int, from, to uint64) {
	at, before := o.used*farStride+kernel.Lanes, 0
	if len(group) > 1 {
		before = kernel.Lanes
	}
	p.classifier.Options(o.rows[at-before:at+int(to-from)], &group[0], from-uint64(before), p.classes.Band(page))
	for i := range group {
		o.taps = append(o.taps, kernel.Tap{Offset: int32(at) - int32(group[i].Lag-group[0].Lag)})
	}
	o.used++
}

func (p *planes) permuteRows(o *farOptions, hit []byte, page, heaps int) {
	taps := paired(o.taps)
	for i := 0; i < heaps && len(taps) > 0; i += kernel.Lanes {
		p.permute(hit[i:], page, o.rows[:], i, taps)
	}
	o.used, o.taps = 0, taps[:0]
}

// silent reports whether a far tap is sure to give the heaps from..to-1 none of the first so many classes.
// It need then be read only for a heap that has all of those as options.
func (s Setting) silent(tap *tape.FarTap, from, to uint64, classes int) bool {
	return s.Tape.Tall.Silences(tap, from, to, s.Value(classes-1, 0)|s.Pivot())
}

// markFar marks the options that the far taps give heap n.
func (s Setting) markFar(given *tape.Marks, n uint64) {
	for i := range s.Far {
		v, legal := s.Far[i].Option(n)
		if legal {
			given[v] = tape.Given
		}
	}
}
