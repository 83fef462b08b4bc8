// Package observe finds periods, arithmetic ones included, in bare values. It proves nothing.
package observe

// Pattern says that G(n + Period) = G(n) + Saltus from n = Preperiod to the end of the values.
type Pattern struct {
	Preperiod, Period, Saltus uint64
}

// fewest is the shortest stretch that is worth calling periodic.
const fewest = 8

// Period returns the pattern that accounts for the most values, if one holds over the last half
// of them or more and is seen whole at least twice. It takes linear time.
//
// The values have an arithmetic period exactly where their differences have a plain one, and the
// Z-algorithm on the differences, read backwards, gives the reach of every period at once.
func Period[V uint16 | uint32 | uint64](values []V) (Pattern, bool) {
	n := len(values)
	step := func(back int) uint64 { return uint64(values[n-1-back]) - uint64(values[n-2-back]) }
	// agree[p] is the number of final steps that equal the step p earlier.
	agree := make([]int32, n/2+1)
	var best Pattern
	most, left, right := 0, 0, 0
	for p := 1; p <= n/2; p++ {
		k := 0
		if p < right {
			k = min(int(agree[p-left]), right-p)
		}
		for p+k < n-1 && step(k) == step(p+k) {
			k++
		}
		if agree[p] = int32(k); p+k > right {
			left, right = p, p+k
		}
		repeats, last, before := k+1, values[n-1], values[n-1-p]
		if stretch := repeats + p; repeats > most && repeats >= p && stretch >= fewest && 2*stretch >= n && last >= before {
			most, best = repeats, Pattern{uint64(n - stretch), uint64(p), uint64(last - before)}
		}
	}
	return best, most > 0
}
