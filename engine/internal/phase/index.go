package phase

import (
	"math"

	"nimseq/engine/internal/kernel"
)

// noParts is the key of an empty list. It is above every other.
const noParts = math.MaxInt8

// index holds the finished blocks of heaps twice: sorted into lists, to be split off as parts, and
// in windows, to be read as remainders.
type index struct {
	layout
	labels labelling
	// bands is a power of two, and every filed label lies in one of them. So does any xor of two.
	bands int
	// absent is a label of a band that no filed heap has.
	absent uint16
	// filed is the number of finished blocks.
	filed int

	// A list holds the heaps of one block, band and arc, in that order of significance. List i is
	// parts[starts[i]:starts[i+1]], and its key grows with its length.
	parts  []kernel.Part
	starts []int32
	keys   []int8

	// Window w has a line for each column, with that row's labels in blocks w-1 and w. The last
	// columns also stand before the first, so that a difference of columns needs no reduction.
	windows    []uint16
	windowSize int
	// sources[w-1] lists the bands that each arc of window w shows.
	sources []windowSources
	// heapsByGrade sums the counts of the sources in all windows but the last, which the next block changes.
	heapsByGrade [grades]int

	// rows lists each arc's rows by column.
	rows [][]kernel.Row
}

// sizes is the length of an index's arrays.
type sizes struct{ parts, lists, windows int }

// sizes returns what it takes to file the heaps below end.
func (l layout) sizes(end, bands int) sizes {
	blocks := end/l.span() + 1
	return sizes{blocks*l.span() + kernel.Slack, blocks*bands*l.arcs + kernel.Slack, blocks * l.windowLabels()}
}

func (l layout) windowLabels() int { return (l.margin() + l.q) * kernel.WindowLabels }

// blockLists is the number of lists in a block.
func (x *index) blockLists() int { return x.bands * x.arcs }

// reset empties the index, and gives it room for the heaps below end.
func (x *index) reset(l layout, end, bands int) {
	x.layout, x.bands, x.filed, x.sources, x.heapsByGrade = l, bands, 0, nil, [grades]int{}
	x.labels.set(l.basis)
	size := l.sizes(end, bands)
	resize(&x.parts, size.parts)
	resize(&x.starts, size.lists)
	resize(&x.keys, size.lists)
	resize(&x.windows, size.windows)
	x.starts[0], x.windowSize = 0, l.windowLabels()

	x.rows = make([][]kernel.Row, l.arcs)
	residues := make([]int, l.q)
	for residue := range l.q {
		residues[l.column(residue)] = residue
	}
	for column, residue := range residues {
		rows := &x.rows[l.arc(residue)]
		*rows = append(*rows, kernel.Row{Offset: int32(column * kernel.WindowLabels), Residue: int32(residue)})
	}
}

// admits reports whether these values lie within the bands, and outside that of the absent label.
func (x *index) admits(values []uint16) bool {
	for _, v := range values {
		if int(v) >= x.bands*bandLabels || x.labels.label[v]^x.absent < bandLabels {
			return false
		}
	}
	return true
}

// file enters the next block, whose values these are.
func (x *index) file(values []uint16) {
	x.fileParts(values)
	x.fileWindows(values)
	x.filed++
	if x.filed > 1 {
		x.sources[x.filed-2] = x.listSources(x.filed-1, &x.heapsByGrade)
	}
	x.sources = append(x.sources, x.listSources(x.filed, new([grades]int)))
}

// fileParts sorts a block into its lists by counting.
func (x *index) fileParts(values []uint16) {
	first := x.filed * x.blockLists()
	keys, next := x.keys[first:][:x.blockLists()], x.starts[first+1:][:x.blockLists()]
	each := func(visit func(list int, part kernel.Part)) {
		for arc, rows := range x.rows {
			firstColumn := x.firstColumn(arc)
			for _, row := range rows {
				residue, column := int(row.Residue), int(row.Offset)/kernel.WindowLabels-firstColumn
				for lane := range lanes {
					// Heap 0 is never a part.
					if at := lane*x.q + residue; at > 0 || x.filed > 0 {
						label := x.labels.label[values[at]]
						visit(int(label/bandLabels)*x.arcs+arc, kernel.MakePart(label, residue, lane, column))
					}
				}
			}
		}
	}
	clear(next)
	each(func(list int, _ kernel.Part) { next[list]++ })
	start := x.starts[first]
	for list, count := range next {
		keys[list], next[list] = noParts, start
		if count > 0 {
			// The block's number breaks most ties, in which a split would be tried from both sides.
			keys[list] = int8(math.MinInt8 + min(logarithm(count, 4), 246) + x.filed%8)
		}
		start += count
	}
	each(func(list int, part kernel.Part) {
		x.parts[next[list]] = part
		next[list]++
	})
}

// logarithm is about log2(n) * 2^precision.
func logarithm(n int32, precision int) int {
	return int(math.Float32bits(float32(n))-math.Float32bits(1)) >> (23 - precision)
}

// window is where window w, from 1 on, has its line for column 0.
func (x *index) window(w int) int { return w*x.windowSize - x.q*kernel.WindowLabels }

func (x *index) fileWindows(values []uint16) {
	newest, before := x.window(x.filed+1), x.window(x.filed)
	for _, rows := range x.rows {
		for _, row := range rows {
			line := x.windows[newest+int(row.Offset):][:kernel.WindowLabels]
			for lane := range lanes {
				line[lane], line[lanes+lane] = x.labels.label[values[lane*x.q+int(row.Residue)]], x.absent
			}
			if x.filed > 0 {
				copy(x.windows[before+int(row.Offset)+lanes:], line[:lanes])
			}
		}
	}
	if x.filed == 0 {
		x.windows[newest] = x.absent
	}
	margin := x.margin() * kernel.WindowLabels
	for _, start := range []int{newest, max(before, x.window(1))} {
		copy(x.windows[start-margin:start], x.windows[start+x.q*kernel.WindowLabels-margin:])
	}
}
