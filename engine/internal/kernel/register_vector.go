//go:build (amd64 || arm64) && !purego

package kernel

import "unsafe"

// The generators in tools/asmgen know the layouts of stepPlan, stepTap, rowPlan and pairPlan.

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
	rows         rowPlanner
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

// lagOptions holds, by class and lag, the options that a heap gives to the 63 heaps after it. Class 32 is an overflow.
type lagOptions [33][128]uint32

// rowKernel finishes 64 heaps, given their options from far taps and from the heaps before. It leaves in pending what they give the next 64.
type rowKernel = func(classes *byte, sets, pending *[Lanes]uint32, plan *uint32) uint64

// rowPlanner picks the kernel for some options, and lays them out for it.
type rowPlanner func(*lagOptions) (kernel rowKernel, plan *uint32)

type rowPlan struct {
	keep [8][64]uint32 // by lag and class: the complement of the options
	row  lagOptions
}

// byEights plans for kernels that take eight heaps a turn, with a tap of lag 1 or with none.
func byEights(rows1, rows2 rowKernel) rowPlanner {
	return func(options *lagOptions) (rowKernel, *uint32) {
		p := &rowPlan{row: *options}
		for lag := range p.keep {
			for class := range p.row {
				p.keep[lag][class] = ^p.row[class][lag]
			}
		}
		if p.row[0][1] == 0 {
			return rows2, &p.keep[0][0]
		}
		return rows1, &p.keep[0][0]
	}
}

// rowRegister suits 32 classes and any lags.
type rowRegister struct {
	sets, pending [Lanes]uint32
	near, far     []Tap
	farSets       func(sets *[Lanes]uint32, classes *byte, taps *byte, count int)
	rows          rowKernel
	plan          *uint32
}

func (k registerKernels) newRowRegister(taps []Tap) *rowRegister {
	r, options := &rowRegister{farSets: k.farSets}, new(lagOptions)
	for _, t := range taps {
		if t.Offset <= -Lanes {
			r.far = append(r.far, t)
			continue
		}
		r.near = append(r.near, t)
		for source := range 32 {
			options[source][-t.Offset] |= 1 << (source ^ int(uint8(t.Xor)))
		}
	}
	r.rows, r.plan = k.rows(options)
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
		if r.rows(block, &r.sets, &r.pending, r.plan) >= 32 {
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
