package kernel

import "math/bits"

// Register runs a game with few classes as a feedback shift register: each class byte is the mex of
// what its taps make of earlier ones. The taps' classes are below Limit. A byte of Limit or more
// gives no option, and must have both its top bit and the bit worth Limit set.
type Register interface {
	// Limit is the number of classes, 16 or 32.
	Limit() int
	// Run fills classes[at:at+heaps] and returns heaps; or it returns fewer, and then one of the
	// next 64 has a class of Limit or more. heaps is a multiple of 64.
	// It may spoil up to 64 bytes after the last that it counts.
	Run(classes []byte, at, heaps int) int
}

// scalarRegister looks up each tap's option in a table of its own.
type scalarRegister struct {
	limit int
	taps  []scalarTap
}

type scalarTap struct {
	offset int
	option *[256]uint32
}

func registerLimit(classes int) int {
	if classes <= 16 {
		return 16
	}
	return 32
}

func (portable) Register(taps []Tap, classes int) Register {
	r := &scalarRegister{limit: registerLimit(classes)}
	options := make([][256]uint32, r.limit)
	for class := range options {
		for source := range r.limit {
			options[class][source] = 1 << (source ^ class)
		}
	}
	for _, t := range taps {
		r.taps = append(r.taps, scalarTap{int(t.Offset), &options[uint8(t.Xor)]})
	}
	return r
}

func (r *scalarRegister) Limit() int { return r.limit }

func (r *scalarRegister) Run(classes []byte, at, heaps int) int {
	for block := 0; block < heaps; block += Lanes {
		var sets [Lanes]uint32
		var buffer [Lanes]scalarTap
		near := buffer[:0]
		for _, t := range r.taps {
			if t.offset > -Lanes {
				near = append(near, t)
				continue
			}
			source, option := (*[Lanes]byte)(classes[at+block+t.offset:]), t.option
			for i := 0; i < Lanes; i += 4 {
				sets[i] |= option[source[i]]
				sets[i+1] |= option[source[i+1]]
				sets[i+2] |= option[source[i+2]]
				sets[i+3] |= option[source[i+3]]
			}
		}
		for i, set := range &sets {
			n := at + block + i
			for _, t := range near {
				set |= t.option[classes[n+t.offset]]
			}
			class := bits.TrailingZeros32(^set)
			if class >= r.limit {
				return block
			}
			classes[n] = byte(class)
		}
	}
	return heaps
}
