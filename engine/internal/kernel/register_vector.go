//go:build (amd64 || arm64) && !purego

package kernel

import "unsafe"

// The generators in tools/asmgen know the layouts of stepPlan, stepTap and rowPlan.

// stepPlan holds the byte shuffles of the step kernel.
type stepPlan struct {
	slide     [16]byte // makes room at the top of the window
	low, high [16]byte // move the new heaps' two half results there
	eight     [16]byte
	near      [6]struct{ pick, class [16]byte }
	stride    int // heaps in a step
	group     int // heaps in a group of steps
	lastMid   int // the offset of the last middle tap
	farPairs  int
}

type stepTap struct {
	low, high [32]byte // the option's two bytes, by source class
	class     [16]byte // as xorPair makes it
	offset    int32
	_         [12]byte
}

// registerKernels are one instruction set's kernels for the registers.
type registerKernels struct {
	step3, step6 func(classes *byte, heaps int, plan, mid, far *byte) int
	farSets      func(sets *[Lanes]uint32, classes, taps *byte, count int)
	rows1, rows2 func(classes *byte, sets, pending *[Lanes]uint32, plan *uint32) uint64
}

// stepRegister suits 16 classes and a few short lags, none very short.
type stepRegister struct {
	plan     stepPlan
	step     func(classes *byte, heaps int, plan, mid, far *byte) int
	mid, far []stepTap
	scalar   Register
}

// xorPair sends a class to the index of its bit in the low byte of a 16-bit lane, and in the high.
func xorPair(class uint8) (pair [16]byte) {
	for i := range pair {
		pair[i] = class ^ byte(i%2*8)
	}
	return pair
}

func leastLag(taps []Tap) int {
	least := Lanes
	for _, t := range taps {
		least = min(least, int(-t.Offset))
	}
	return least
}

// newStepRegister returns nil if the taps do not suit it.
func (k registerKernels) newStepRegister(taps []Tap) *stepRegister {
	r := &stepRegister{step: k.step3, scalar: portable{}.Register(taps, 16)}
	p, near := &r.plan, 0
	p.stride = min(leastLag(taps), 8)
	p.group = 32 / p.stride * p.stride
	for i := range 16 {
		p.slide[i], p.low[i], p.high[i] = byte(i+p.stride), None, None
		if lane := i + p.stride - 16; lane >= 0 {
			p.slide[i], p.low[i], p.high[i], p.eight[i] = None, byte(2*lane), byte(2*lane+1), 8
		}
		for t := range p.near {
			// An unused tap picks 0, and makes of it an index that gives nothing.
			p.near[t].pick[i], p.near[t].class[i] = None, 0x80
		}
	}
	var longest stepTap
	for _, t := range taps {
		lag, tap := int(-t.Offset), stepTap{class: xorPair(uint8(t.Xor)), offset: t.Offset}
		for source := range 16 {
			option := 1 << (source ^ int(uint8(t.Xor)))
			tap.low[source], tap.high[source] = byte(option), byte(option>>8)
		}
		if t.Offset < longest.offset {
			longest = tap
		}
		switch {
		case lag >= Lanes:
			r.far = append(r.far, tap)
		case lag > 16:
			r.mid = append(r.mid, tap)
		case near == len(p.near):
			return nil
		default:
			for i := range 16 {
				p.near[near].pick[i] = byte(16-lag+i/2) & 15
			}
			p.near[near].class = tap.class
			near++
		}
	}
	if len(taps) == 0 || p.stride < 2 || near+len(r.mid) > 3*p.stride {
		return nil
	}
	if near > 3 {
		r.step = k.step6
	}
	// The kernel wants a middle tap and pairs of far ones: a repeated tap does no harm, nor an empty one.
	if len(r.mid) == 0 {
		r.mid = append(r.mid, longest)
	}
	r.far = append(r.far, stepTap{offset: -Lanes})
	p.lastMid, p.farPairs = (len(r.mid)-1)*int(unsafe.Sizeof(stepTap{})), len(r.far)/2
	return r
}

func (r *stepRegister) Limit() int { return 16 }

func (r *stepRegister) Run(classes []byte, at, heaps int) int {
	done := 0
	for done < heaps {
		done += r.step(&classes[at+done], heaps-done, &r.plan.slide[0], raw(r.mid), raw(r.far))
		if done >= heaps {
			break
		}
		// The kernel also stops for 16 heaps after a byte with bit 4 set, which need be no overflow.
		done -= done % Lanes
		if r.scalar.Run(classes, at+done, Lanes) == 0 {
			return done
		}
		done += Lanes
	}
	return heaps
}

// rowPlan holds, for each class of a heap, the options that it gives to the 63 heaps after it.
type rowPlan struct {
	keep [8][64]uint32   // by lag and class: the complement of the options
	row  [33][128]uint32 // by class and lag; class 32 is an overflow
}

// rowRegister suits 32 classes and any lags.
type rowRegister struct {
	plan          rowPlan
	sets, pending [Lanes]uint32
	near, far     []Tap
	farSets       func(sets *[Lanes]uint32, classes *byte, taps *byte, count int)
	rows          func(classes *byte, sets, pending *[Lanes]uint32, plan *uint32) uint64
}

func (k registerKernels) newRowRegister(taps []Tap) *rowRegister {
	r := &rowRegister{farSets: k.farSets, rows: k.rows1}
	if leastLag(taps) > 1 {
		r.rows = k.rows2
	}
	for _, t := range taps {
		if t.Offset <= -Lanes {
			r.far = append(r.far, t)
			continue
		}
		r.near = append(r.near, t)
		for source := range 32 {
			r.plan.row[source][-t.Offset] |= 1 << (source ^ int(uint8(t.Xor)))
		}
	}
	for lag := range r.plan.keep {
		for source := range r.plan.row {
			r.plan.keep[lag][source] = ^r.plan.row[source][lag]
		}
	}
	return r
}

func (r *rowRegister) Limit() int { return 32 }

func (r *rowRegister) Run(classes []byte, at, heaps int) int {
	clear(r.pending[:])
	for _, t := range r.near {
		for i, source := range classes[at+int(t.Offset) : at] {
			r.pending[i] |= 1 << (source ^ uint8(t.Xor))
		}
	}
	for done := 0; done < heaps; done += Lanes {
		block := &classes[at+done]
		r.farSets(&r.sets, block, raw(r.far), len(r.far))
		if r.rows(block, &r.sets, &r.pending, &r.plan.keep[0][0]) >= 32 {
			return done
		}
	}
	return heaps
}

func (k registerKernels) register(taps []Tap, classes int) Register {
	if classes <= 16 {
		if r := k.newStepRegister(taps); r != nil {
			return r
		}
	}
	return k.newRowRegister(taps)
}
