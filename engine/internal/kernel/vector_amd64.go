//go:build !purego

package kernel

import "github.com/klauspost/cpuid/v2"

// Zen has two units for byte shuffles, and is slow to load across a vector's edge. Intel's cores with AVX2 alone
// mostly have one unit.
var quickNibbles = cpuid.CPU.VendorID == cpuid.AMD

func (avx2) Register(taps []Tap, classes int) Register {
	return registerKernels{step3AVX2, step6AVX2, farSetsAVX2, byEights(rows1AVX2, rows2AVX2)}.register(taps, classes)
}

func (avx512) Register(taps []Tap, classes int) Register {
	return registerKernels{step3AVX512, step6AVX512, farSetsAVX512, byPairs}.register(taps, classes)
}

// pairPlan holds the complement of the options that a heap gives to both heaps of a pair, by its place in its own pair.
type pairPlan struct {
	far  [2][33][32][2]uint32 // by class, and then from the third pair after its own
	near [2][3][33][2]uint32  // from its own pair on, and then by class
}

// byPairs is the rowPlanner for AVX-512.
func byPairs(options *lagOptions) (rowKernel, *uint32) {
	p := new(pairPlan)
	for place := range 2 {
		for class := range options {
			for pair := range 35 {
				keep := [2]uint32{^options[class][max(2*pair-place, 0)], ^options[class][2*pair+1-place]}
				if pair < 3 {
					p.near[place][pair][class] = keep
				} else {
					p.far[place][class][pair-3] = keep
				}
			}
		}
	}
	switch plan := &p.far[0][0][0][0]; options[0][1] {
	case 0:
		return pairsNothingAVX512, plan
	case 1:
		return pairsOwnAVX512, plan
	default:
		return pairsAnyAVX512, plan
	}
}

// rotation undoes the rounding of an address down to its cache line, by the bytes rounded off.
type rotation struct { //nolint:unused // the assembly reads it
	order    [64][64]byte
	fromNext [64]uint64
}

// An allocation of this size starts on a cache line.
var rotations = func() *rotation { //nolint:unused // the assembly reads it
	r := new(rotation)
	for by := range r.order {
		for i := range r.order[by] {
			r.order[by][i] = byte(by+i) % 64
		}
		r.fromNext[by] = 1<<by - 1
	}
	return r
}()

// countWith counts whole vectors with a kernel, and the rest with the portable twin.
func countWith(count func(*[2][8]uint64, *byte, int), width int, set []byte) [2]uint64 {
	var sums [2][8]uint64
	count(&sums, first(set), len(set)/width)
	total := portable{}.Count(set[len(set)-len(set)%width:])
	for i := range sums[0] {
		total[0] += sums[0][i]
		total[1] += sums[1][i]
	}
	return total
}
