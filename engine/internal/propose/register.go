package propose

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

const (
	// outlier marks the class byte of a heap whose class is beyond the register's limit, and below twice that.
	outlier = 0x80
	// With more far taps than this, planes are quicker, since they merge the options before the step in order.
	registerFarTaps = 16
	// farLead blocks of far options are in hand, and together they span at most an Edge.
	farLead = 4
)

var noOptions = bytes.Repeat([]byte{kernel.None}, tape.Edge/farLead)

// register proposes for games with few classes and taps. It touches only class bytes, and leaves
// their expansion into values to other threads.
//
// The kernel reads every tap at a fixed offset. So the options of the far taps are written into room before the ring,
// each tap an Edge further back. The taps share that room without meeting: the heaps in hand all differ modulo Edge.
type register struct {
	Setting
	classes    *tape.Ring
	classifier tape.Classifier
	kernel     kernel.Register
	expansion  *kernel.Expansion
	// Classes from limit on are outliers, and the first from end on stops the register.
	limit, end int
}

// within drops the taps that can give no class below a power of two, so long as no heap has a class beyond it.
// The register stops at the first heap that has.
func (s Setting) within(classes int) Setting {
	near := *s.Space
	near.Taps = slices.DeleteFunc(slices.Clone(s.Taps), func(t space.Tap) bool { return t.Class >= classes })
	s.Space = &near
	s.Far = slices.DeleteFunc(slices.Clone(s.Far), func(t tape.FarTap) bool { return s.Class(t.Value) >= classes })
	return s
}

// suitsRegister reports whether a register of so many classes is right, and worth its outliers.
func (s Setting) suitsRegister(classes int) bool {
	const mostTaps = 400
	switch {
	case s.Beyond(2*classes) > 0, slices.ContainsFunc(s.Taps, func(t space.Tap) bool { return t.Class >= classes }):
		return false
	case float64(len(s.Taps)) > s.Tolerance*mostTaps, float64(len(s.Far)) > s.Tolerance*registerFarTaps:
		return false
	}
	// An outlier costs a whole block of scalar work.
	return s.Beyond(classes) < s.Tolerance*5e-4
}

// Register is the Method for up to 32 classes.
func Register(s Setting) (Plan, bool) {
	for _, classes := range []int{16, 32} {
		narrowed := s.within(2 * classes)
		if narrowed.suitsRegister(classes) {
			return planRegister(narrowed, classes), true
		}
	}
	return Plan{}, false
}

func planRegister(s Setting, classes int) Plan {
	shape := tape.Shape{Rows: 1, Reach: max(s.Reach()+kernel.Lanes, s.Depth), Ahead: s.Ahead}
	row := int(shape.Memory())
	if len(s.Far) > 0 {
		shape.Front = row + len(s.Far)*tape.Edge
	}
	taps := classTaps(s.Taps)
	for i := range s.Far {
		taps = append(taps, kernel.ClassTap(shape.Front-(i+1)*tape.Edge, 0))
	}
	return Plan{Memory: shape.Memory(), Start: func(w *Workspace) Proposer {
		r := &register{Setting: s, classes: &w.classes, expansion: s.expansion(0xff &^ outlier), end: 2 * classes}
		r.classifier, r.kernel = w.classifierFor(s), s.Kernels.Register(taps, classes)
		r.limit = r.kernel.Limit()
		// Each limit marks other bytes as outliers, and so is a form of its own.
		shape.Form = r.limit
		r.classes.Reshape(shape)
		r.classes.Load(s.Tape, s.From, s.Ahead, r.load)
		return r
	}}
}

func (r *register) load(from, to uint64) {
	const each = 0x0101010101010101
	classes, limit := r.classes.Row(0, from, to), uint64(r.limit)
	r.classifier.Heaps(classes, r.Tape, from, r.From, tape.Band{Count: 2 * r.limit})
	for i, toOutlier := 0, outlier/limit; i < len(classes); i += 8 {
		w := binary.LittleEndian.Uint64(classes[i:])
		binary.LittleEndian.PutUint64(classes[i:], w|w&(limit*each)*toOutlier)
	}
}

func (r *register) put(at, class int) {
	if class >= r.limit {
		class |= outlier
	}
	r.classes.Bytes[at] = byte(class)
}

func (r *register) Schedule() Schedule {
	if len(r.Far) == 0 {
		return Schedule{Block: r.LongestBlock}
	}
	return Schedule{Block: min(r.LongestBlock, tape.Edge/farLead), Stages: []Stage{{Lead: farLead, Parts: 1}}}
}

func (r *register) Prepare(b Block, _, _ int) {
	for i := range r.Far {
		options := r.classes.Whole[(i+1)*tape.Edge+r.classes.At(b.From):][:b.To-b.From]
		if r.silent(&r.Far[i], b.From, b.To, r.limit) {
			copy(options, noOptions)
		} else {
			r.classifier.Options(options, &r.Far[i], b.From, tape.Band{Count: r.limit})
		}
	}
}

func (r *register) Propose(b Block) uint64 {
	defer r.classes.Mirror(b.From, b.To)
	front := len(r.classes.Whole) - len(r.classes.Bytes)
	for n := b.From; ; {
		n += uint64(r.kernel.Run(r.classes.Whole, front+r.classes.At(n), int(b.To-n)))
		if n == b.To {
			return n
		}
		for end := n + kernel.Lanes; n < end; n++ {
			class := r.plainMex(n)
			if class >= r.end {
				return n
			}
			r.put(r.classes.At(n), class)
		}
	}
}

// plainMex tries each tap in turn, outliers too.
func (r *register) plainMex(n uint64) int {
	at := r.classes.At(n)
	var options uint64
	for _, t := range r.Taps {
		options |= 1 << (int(r.classes.Bytes[at-t.Lag]&^outlier) ^ t.Class)
	}
	for i := range r.Far {
		v, legal := r.Far[i].Option(n)
		if legal && r.Common(v, n) {
			options |= 1 << r.Class(v)
		}
	}
	return bits.TrailingZeros64(^options)
}

func (r *register) Finish(from, to uint64) (tape.Pages, int) {
	// The expansion ignores a byte's top bit, so it is right for outliers too.
	r.Kernels.Expand(r.Tape.Span(from, to), r.classes.Row(0, from, to), r.expansion)
	return tape.Pages{Count: 1}, r.limit
}
