package sift

import (
	"cmp"
	"math"
	"slices"
)

// scattered orders the numbers below count so that the first few already come from all over, though more
// of them from the low end.
//
// A game's opening passes through phases, short at first, that differ in their values. Each gives a
// later heap other options, so parts taken from all phases by turns find the scarcest much sooner.
func scattered(count int) []int {
	order, turn := make([]int, count), make([]float64, count)
	for i := range order {
		_, evenly := math.Modf(float64(i) * math.Phi)
		order[i], turn[i] = i, evenly*math.Sqrt(float64(i))
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(turn[a], turn[b]) })
	return order
}
