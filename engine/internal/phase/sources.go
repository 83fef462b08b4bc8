package phase

import "nimseq/engine/internal/kernel"

// grades is the number of classes of sources by their count of heaps, with four to a doubling.
const grades = 80

// stages divide the sources, densest first, by the percentage of all heaps that they hold.
var stages = [...]int{5, 10, 20, 30, 45, 60, 75}

// windowSources lists the sources of one window, the densest first. Those of grade g start at starts[g].
//
// Source s of a band stands for the remainders in that band which a part of arc c may leave of a row of arc c+s.
// They lie in four cells: arcs s-1 and s of the window's two blocks.
type windowSources struct {
	list   []kernel.Source
	starts [grades + 1]int32
}

// listSources returns the sources of window w, and adds their counts to heapsByGrade.
func (x *index) listSources(w int, heapsByGrade *[grades]int) (sorted windowSources) {
	type graded struct {
		kernel.Source
		grade int
	}
	var found []graded
	for band := range x.bands {
		var counts [kernel.MostArcs]int32
		var keys [kernel.MostArcs]int8
		for block := w - 1; block <= w && block < x.filed; block++ {
			first := (block*x.bands + band) * x.arcs
			for arc := 0; arc < x.arcs && x.starts[first+arc] < x.starts[first+x.arcs]; arc++ {
				count, key := x.starts[first+arc+1]-x.starts[first+arc], x.keys[first+arc]
				for carry := 0; carry < 2 && count > 0; carry++ {
					s := (arc + carry) & (x.arcs - 1)
					if counts[s] == 0 || keys[s] < key {
						keys[s] = key
					}
					counts[s] += count
				}
			}
		}
		for s, count := range counts[:x.arcs] {
			if count > 0 {
				grade := grades - 1 - logarithm(count, 2)
				found = append(found, graded{kernel.Source{List: int32((w*x.bands+band)*x.arcs + s), Key: keys[s]}, grade})
				sorted.starts[grade+1]++
				heapsByGrade[grade] += int(count)
			}
		}
	}
	for grade := range grades {
		sorted.starts[grade+1] += sorted.starts[grade]
	}
	sorted.list = make([]kernel.Source, len(found))
	next := sorted.starts
	for _, s := range found {
		sorted.list[next[s.grade]] = s.Source
		next[s.grade]++
	}
	return sorted
}

// appendRoute appends every source, in the order of a walk. The densest come first, since they fill a band soonest.
// Within a stage they go window by window, which spares the cache: the last stage has most of the sources.
func (x *index) appendRoute(route []kernel.Source) []kernel.Source {
	// Neighbouring windows have much the same values, so steps of the golden ratio fill a band sooner.
	step := x.filed * 618 / 1000
	for gcd(step, x.filed) != 1 {
		step++
	}
	appendGrades := func(from, to int) {
		for i := range x.filed {
			window := &x.sources[i*step%x.filed]
			route = append(route, window.list[window.starts[from]:window.starts[to]]...)
		}
	}
	total, grade, sum := 0, 0, 0
	for _, heaps := range x.heapsByGrade {
		total += heaps
	}
	for _, percent := range stages {
		from := grade
		for ; grade < grades && 100*(sum+x.heapsByGrade[grade]/2) < percent*total; grade++ {
			sum += x.heapsByGrade[grade]
		}
		appendGrades(from, grade)
	}
	appendGrades(grade, grades)
	return route
}
