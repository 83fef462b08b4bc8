package phase

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/dsp/fourier"

	"nimseq/engine/internal/kernel"
)

const (
	// peaks is the number of rotations that are considered. The strongest may be of no use, as 1/2 is.
	peaks = 3
	// A row whose phase drifts by this much of a turn takes about twice the tries.
	costlyDrift = 0.25
)

// learnLayouts returns layouts for the heaps that follow these values, the most promising first.
// They lack their bases.
func learnLayouts(values []uint16, most int) []layout {
	n, bands := float64(len(values)), float64(valueBound(values)/bandLabels)
	// Beyond this the values change within a row, and a block's own heaps give too many options.
	mostQ := min(int(1.25*math.Sqrt(n)), kernel.MostResidues, len(values)/(4*lanes))
	equal := countEqual(values, lanes*mostQ)

	type guess struct {
		layout
		merit float64
	}
	guesses := make([]guess, mostQ+1)
	for _, r := range strongestRotations(equal[:len(equal)/2]) {
		for q := max(mostQ/12, 1); q <= mostQ; q++ {
			p := int(math.Round(float64(q) * r.alpha))
			drift := lanes * (float64(q)*r.alpha - float64(p)) / costlyDrift
			// Tries fall as the heaps of a row grow alike. Beside them go the handling of lists, which are short
			// in short blocks, and the visits to sources. The constants are fitted, and the trial has the last word.
			overhead := math.Sqrt(bands/128) * (140/float64(q) + n/(45*float64(q*q)))
			merit := r.power * r.power * (likeness(equal, q) + 1) / (1 + drift*drift) / (1 + overhead)
			if gcd(p, q) == 1 && merit > guesses[q].merit {
				guesses[q] = guess{layout{q: q, p: p, arcs: arcsFor(q)}, merit}
			}
		}
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.merit, a.merit) })
	var layouts []layout
	for _, g := range guesses {
		if len(layouts) == most || g.merit <= guesses[0].merit/3 {
			break
		}
		// The merit is least sure of how long a block should be, so the layouts differ in that.
		if !slices.ContainsFunc(layouts, func(l layout) bool { return 4*max(l.q, g.q) < 5*min(l.q, g.q) }) {
			layouts = append(layouts, g.layout)
		}
	}
	return layouts
}

// arcsFor gives an arc a few dozen rows.
func arcsFor(q int) int {
	switch {
	case q < 640:
		return 16
	case q < 2560:
		return 32
	}
	return kernel.MostArcs
}

// valueBound is a power of two above all the values, and at least a band.
func valueBound(values []uint16) int { return max(1<<bits.Len16(slices.Max(values)), bandLabels) }

// countEqual counts, for each lag below lags, the heaps of a sample whose value stands that many heaps earlier too.
// The sample is a piece from each quarter of the values, since the parts of a split come from all of them.
func countEqual(values []uint16, lags int) []float64 {
	const pieces, pairsPerLag = 4, 16
	equal, last := make([]float64, lags), make([]int32, valueBound(values))
	// earlier[i] is the last place before i with the same value, plus 1.
	earlier := make([]int32, 3*lags)
	for k := 1; k <= pieces; k++ {
		end := len(values) / pieces * k
		piece := values[end-min(end, len(earlier)) : end]
		clear(last)
		for i, v := range piece {
			earlier[i], last[v] = last[v], int32(i+1)
		}
		// A game with few values shows as much in fewer heaps.
		for i, left := len(piece)-1, pairsPerLag*lags; i >= lags && left > 0; i-- {
			for j := int(earlier[i]) - 1; j >= 0 && i-j < lags; j, left = int(earlier[j])-1, left-1 {
				equal[i-j]++
			}
		}
	}
	return equal
}

// likeness is in proportion to the pairs of equal values within a row of heaps q apart.
func likeness(equal []float64, q int) (sum float64) {
	for j := 1; j < lanes; j++ {
		sum += float64(lanes-j) * equal[j*q]
	}
	return sum
}

// peak is a rotation, in turns for each heap, with its power.
type peak struct{ alpha, power float64 }

// strongestRotations returns the highest peaks in the sum of the values' spectra. That sum is the cosine
// transform of the counts of equal values, which are tapered so that no peak rings.
func strongestRotations(equal []float64) (found []peak) {
	tapered := make([]float64, 2<<bits.Len(uint(len(equal))))
	for d, count := range equal {
		tapered[d] = count * float64(len(equal)-d)
	}
	power := fourier.NewFFT(len(tapered)).Coefficients(nil, tapered)
	// The slowest rotations are only the drift of the values.
	for i := len(power)/50 + 1; i+1 < len(power); i++ {
		if before, at, after := real(power[i-1]), real(power[i]), real(power[i+1]); at > max(before, 0) && at >= after {
			// The top of the parabola through the three.
			found = append(found, peak{(float64(i) + (after-before)/(2*(2*at-before-after))) / float64(len(tapered)), at})
		}
	}
	slices.SortFunc(found, func(a, b peak) int { return cmp.Compare(b.power, a.power) })
	return found[:min(len(found), peaks)]
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// learnBasis spans the commonest xors of two values in a row, so that a row keeps to few bands.
func learnBasis(values []uint16, q int) (basis [5]uint16) {
	const samples, neighbours = 1 << 16, 4
	together := make([]int, valueBound(values))
	for a := 1; a+neighbours*q < len(values); a += len(values)/samples | 1 {
		for j := 1; j <= neighbours; j++ {
			together[values[a]^values[a+j*q]]++
		}
	}
	// together[v] becomes the count of v's coset under the basis so far, and negative within its span.
	together[0] = math.MinInt32
	for i := range basis {
		next, best := 0, -1.0
		for v, count := range together {
			// A long vector makes many bands interleave, and all that do so with the mex are walked to the end.
			tier := 1 << bits.Len16(slices.Max(basis[:])|uint16(v)) / bandLabels
			if merit := float64(count) / float64(16+tier); merit > best {
				next, best = v, merit
			}
		}
		for v := range together {
			if v < v^next {
				together[v] += together[v^next]
				together[v^next] = together[v]
			}
		}
		basis[i] = uint16(next)
	}
	return basis
}
