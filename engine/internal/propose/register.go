package propose

import (
	"math/bits"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// outlier marks the class byte of a heap whose class is beyond the register's limit, and below twice that.
const outlier = 0x80

// register proposes for games with few classes and taps. It touches only class bytes, and leaves
// their expansion into values to other threads.
type register struct {
	Setting
	classes   *tape.Ring
	kernel    kernel.Register
	expansion *kernel.Expansion
	limit     int
}

// registerClasses returns the number of classes that a register needs, or 0 if none suits.
func registerClasses(s Setting) int {
	const mostTaps = 400
	widest := 0
	for _, t := range s.Taps {
		widest = max(widest, t.Class)
	}
	if float64(len(s.Taps)) > s.Tolerance*mostTaps || len(s.Far) > 0 {
		return 0
	}
	// An outlier costs a whole block of scalar work.
	for _, classes := range []int{16, 32} {
		if widest < classes && s.Beyond(2*classes) == 0 && s.Beyond(classes) < s.Tolerance*5e-4 {
			return classes
		}
	}
	return 0
}

// Register is the Method for up to 32 classes.
func Register(s Setting) (Plan, bool) {
	classes := registerClasses(s)
	if classes == 0 {
		return Plan{}, false
	}
	shape := tape.Shape{Rows: 1, Reach: max(s.Reach()+kernel.Lanes, s.Depth), Ahead: s.Ahead}
	return Plan{Memory: shape.Memory(), Start: func(w *Workspace) Proposer {
		r := &register{Setting: s, classes: &w.classes, expansion: s.expansion(0xff &^ outlier)}
		r.kernel = s.Kernels.Register(classTaps(s.Taps), classes)
		r.limit = r.kernel.Limit()
		r.classes.Reshape(shape)
		r.classes.Load(s.Tape, s.Mask, s.From, kernel.None, r.put)
		return r
	}}, true
}

func (r *register) put(at, class int) {
	if class >= r.limit {
		class |= outlier
	}
	r.classes.Bytes[at] = byte(class)
}

func (r *register) Schedule() Schedule { return Schedule{Block: r.LongestBlock, Lead: 1} }

func (r *register) Prepare(Block, int) {}

func (r *register) Propose(b Block) uint64 {
	defer r.classes.Mirror(b.From, b.To)
	for n := b.From; ; {
		n += uint64(r.kernel.Run(r.classes.Bytes, r.classes.At(n), int(b.To-n)))
		if n == b.To {
			return n
		}
		for end := n + kernel.Lanes; n < end; n++ {
			at := r.classes.At(n)
			class := r.plainMex(at)
			if class >= 2*r.limit {
				return n
			}
			r.put(at, class)
		}
	}
}

// plainMex tries each tap in turn, outliers too.
func (r *register) plainMex(at int) int {
	var options uint64
	for _, t := range r.Taps {
		options |= 1 << (int(r.classes.Bytes[at-t.Lag]&^outlier) ^ t.Class)
	}
	return bits.TrailingZeros64(^options)
}

func (r *register) Finish(from, to uint64) ([]byte, int) {
	classes := r.classes.Row(0, from, to)
	// The expansion ignores a byte's top bit, so it is right for outliers too.
	r.Kernels.Expand(r.Tape.Span(from, to), classes, r.expansion)
	return classes, r.limit
}
