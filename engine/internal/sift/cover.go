package sift

import "slices"

// A heap costs as much as its scarcest option. Most parts give much the same options as many others, while a few,
// whose values are unusual for their place, give the scarce ones. So a sample of finished heaps is searched
// to the end, and a greedy cover of their scarce options names the best parts. Its order decides only the cost.

// cover returns up to `few` of the givers, the best first. gives[i] lists the options of giver i, which are
// numbered below `options`.
//
// It sweeps the givers again and again, and takes each that gives enough; then it asks for a little less. An option
// that is given weighs a little less from then on, as other heaps will have it elsewhere.
func cover(gives [][]int32, options, few int) (best []int) {
	weights := slices.Repeat([]float32{1}, options)
	// Weights only fall, so a giver's last sum is a bound on its next.
	sums, most := make([]float32, len(gives)), float32(0)
	for giver, given := range gives {
		sums[giver] = float32(len(given))
		most = max(most, sums[giver])
	}
	const easing, fading, least = 0.85, 0.75, 1e-9
	for enough := most; enough > least && len(best) < few; enough *= easing {
		for giver, given := range gives {
			if sums[giver] < enough {
				continue
			}
			var sum float32
			for _, option := range given {
				sum += weights[option]
			}
			if sums[giver] = sum; sum >= enough {
				for _, option := range given {
					weights[option] *= fading
				}
				best, sums[giver] = append(best, giver), 0
			}
		}
	}
	return best[:min(len(best), few)]
}
