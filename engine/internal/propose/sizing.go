package propose

import (
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// Costs here are for each heap, in about nanoseconds. They decide only the speed.

// livePlanes returns the number of planes that costs least, or 0 if the exact path is quicker than any.
func livePlanes(s Setting) int {
	// Outliers take their time in the sequential step, which keeps more workers waiting.
	outlierCost := float64(min(max(s.Workers, 2), 32))
	tapCost := func(count int) float64 { return s.planeCost()*float64(count) + outlierCost*s.Beyond(8*count) }
	best := 2
	for count := best; count <= min(mostPages*tape.PageClasses, s.Ceiling)/8; count += s.planesPerRow() {
		if tapCost(count) < tapCost(best) {
			best = count
		}
	}
	// A heap on the exact path costs about as much as 500 taps on an outlier, or a twentieth of all.
	taps := float64(len(s.Taps))
	if s.Beyond(8*best)*taps > s.Tolerance*max(500, taps/20) {
		return 0
	}
	// A sift costs the same for each tap however many the classes, but its search for witnesses is dearer for each class.
	const siftCost, witnessSaving = 0.1, 4
	if 8*best > kernel.None && taps*(s.planeCost()*float64(best)-siftCost) > s.Tolerance*witnessSaving*float64(8*best) {
		return 0
	}
	return best
}

// planeCost is that of one tap on one plane.
func (s Setting) planeCost() float64 {
	strengths := s.Kernels.Strengths()
	cost := 0.5 / float64(strengths.VectorBytes)
	if strengths.QuickPermute {
		return cost / 2
	} else if s.planesPerRow() > 1 {
		return cost * 0.7
	}
	return cost
}

// pagesFor returns the fewest pages that serve so many planes, and hold every class so far.
func (s Setting) pagesFor(planes int) tape.Pages {
	// In a single page, no near tap may turn the byte None into a class in the planes.
	most := kernel.None / 8
	for _, t := range s.Lags(0, longestNear) {
		most = min(most, max((kernel.None^t.Class)/8, tape.PageClasses/8))
	}
	classes := 8 * planes
	for _, class := range s.Frequent {
		classes = max(classes, class+1)
	}
	if planes <= most && classes <= kernel.None {
		return tape.Pages{Count: 1}
	}
	return tape.Pages{Count: tape.RoundUp(classes, tape.PageClasses) / tape.PageClasses}
}

// planesPerRow is the number of planes that a row of the stack stands for.
func (s Setting) planesPerRow() int {
	if s.Kernels.Strengths().QuickNibbles {
		return 2
	}
	return 1
}

// pacing returns the best length of a block, and the leads of its stages. Taps shorter than two blocks are tried in the
// sequential step, so many workers are better off with short blocks. They find enough to do only if the longer taps
// are tried further ahead.
func (s Setting) pacing() (block int, leads []int) {
	const severalWorkers, manyWorkers, manyTaps = 4, 12, 600
	switch {
	case s.Workers < severalWorkers || len(s.Taps) < manyTaps:
		block, leads = planeBlock, []int{2}
	case s.Workers < manyWorkers:
		block, leads = 2*wideLanes, []int{8, 2}
	default:
		block, leads = wideLanes, []int{32, 6, 2}
	}
	return min(block, s.LongestBlock), leads
}
