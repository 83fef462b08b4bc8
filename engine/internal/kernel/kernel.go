// Package kernel holds the engine's inner loops, once in portable Go and once for each instruction
// set that speeds them up.
//
// Nearly all of them rest on one idea. Lay the heaps side by side, one bit or byte each. A split with
// a fixed small part a then reads the same array for every heap, merely shifted by a lag, so one
// unaligned load tries that split on hundreds of heaps.
//
// The portable twins are the specification. Kernels know nothing of games, and the vector ones check
// no bounds: callers keep the Slack that each may read, and never write, past what it was asked for.
// Bitsets are little-endian: heap i is bit i%8 of byte i/8.
package kernel

// Lanes is the number of heaps that the byte kernels take at once. Lengths are multiples of it.
const Lanes = 64

// Slack is the number of bytes that must follow every array that a kernel reads at an offset.
const Slack = 1024

// None is the class byte of a heap that gives no options.
const None = 0xff

// Set is one implementation of every kernel.
type Set interface {
	Name() string
	Strengths() Strengths
	hashKernels
	proverKernels
	winnowKernels
	planeKernels
	classifyKernels
	nibbleKernels
	rowKernels
	siftKernels
	phaseKernels

	// Register returns the fastest Register for these taps whose limit is at least `classes`,
	// which is at most 32.
	Register(taps []Tap, classes int) Register
}

// Strengths says what a Set is good at, for callers that can do a job in more than one way.
type Strengths struct {
	// QuickSift: Sift on keys in few rows, even with a Transpose first, beats marking every pair.
	QuickSift bool
	// QuickProbe: Probe on a few bands beats a Transpose and a Sift.
	QuickProbe bool
	// QuickMark: Mark costs only a few times as much as Sift, and less where the open keys lie close together.
	QuickMark bool
	// QuickGather: Gather outruns the second-level cache, so the order of its loads matters.
	QuickGather bool
	// QuickPermute: Permute beats Gather, even on planes that fit the cache.
	QuickPermute bool
	// QuickNibbles: GatherNibbles beats Gather into the same planes.
	QuickNibbles bool
	// VectorBytes is the width of the loads in Scan and Gather, as far as it makes them quicker.
	VectorBytes int
}

// Tap reads an array at an offset and xors a constant into what it finds.
type Tap struct {
	Offset int32
	// Xor repeats the constant in every byte.
	Xor uint32
}

// ClassTap is the tap that reads class bytes from lag heaps back.
func ClassTap(lag int, class uint8) Tap { return Tap{int32(-lag), uint32(class) * 0x01010101} }

// Available returns the sets that this machine can run, the fastest first.
func Available() []Set { return append(accelerated(), portable{}) }

// Named returns the available set with this name, or for the empty name the fastest.
func Named(name string) (Set, bool) {
	for _, set := range Available() {
		if name == "" || name == set.Name() {
			return set, true
		}
	}
	return nil, false
}

type portable struct{}

func (portable) Name() string { return "portable" }

func (portable) Strengths() Strengths { return Strengths{VectorBytes: 4} }
