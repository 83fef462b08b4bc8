package phase

import (
	"math"

	"nimseq/engine/internal/crew"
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

// file enters the next blocks, whose values these are.
func (x *index) file(pool crew.Pool, values []uint16) {
	first, blocks := x.filed, len(values)/x.span()
	x.filed += blocks
	block := func(i int) []uint16 { return values[i*x.span():][:x.span()] }
	// An arc's heaps have lists and lines of their own. One block is shared out by arcs, and many by blocks.
	pieces := min(x.arcs, (pool.Workers()+blocks-1)/blocks)
	eachArc := func(do func(i, arc int)) {
		pool.Each("file", blocks*pieces, func(_, piece int) {
			for arc := piece % pieces * x.arcs / pieces; arc < (piece%pieces+1)*x.arcs/pieces; arc++ {
				do(piece/pieces, arc)
			}
		})
	}
	clear(x.starts[first*x.blockLists()+1:][:blocks*x.blockLists()])
	eachArc(func(i, arc int) {
		x.eachPart(first+i, arc, block(i), func(next *int32, _ kernel.Part) { *next++ })
		x.fileLines(first+i, arc, block(i))
	})
	pool.Each("file", blocks, func(_, i int) { x.placeLists(first + i) })
	eachArc(func(i, arc int) {
		x.eachPart(first+i, arc, block(i), func(next *int32, part kernel.Part) {
			x.parts[*next] = part
			*next++
		})
	})
	x.finishWindows(pool, max(first, 1))
}

// eachPart visits the heaps of one block and arc, each with the entry of `starts` that follows its list's. That first
// counts the list's parts, then says where the next goes, and so ends as the start of the next list.
func (x *index) eachPart(block, arc int, values []uint16, visit func(next *int32, part kernel.Part)) {
	next, firstColumn := x.starts[block*x.blockLists()+1+arc:], x.firstColumn(arc)
	for _, row := range x.rows[arc] {
		residue, column := int(row.Residue), int(row.Offset)/kernel.WindowLabels-firstColumn
		for lane := range lanes {
			// Heap 0 is never a part.
			if at := lane*x.q + residue; at > 0 || block > 0 {
				label := x.labels.label[values[at]]
				visit(&next[int(label/bandLabels)*x.arcs], kernel.MakePart(label, residue, lane, column))
			}
		}
	}
}

// placeLists gives a block's lists their keys and their places, once they are counted.
func (x *index) placeLists(block int) {
	first := block * x.blockLists()
	keys, next := x.keys[first:][:x.blockLists()], x.starts[first+1:][:x.blockLists()]
	start := int32(max(block*x.span()-1, 0))
	for list, count := range next {
		keys[list], next[list] = noParts, start
		if count > 0 {
			// The block's number breaks most ties, in which a split would be tried from both sides.
			keys[list] = int8(math.MinInt8 + min(logarithm(count, 4), 246) + block%8)
		}
		start += count
	}
}

// logarithm is about log2(n) * 2^precision.
func logarithm(n int32, precision int) int {
	return int(math.Float32bits(float32(n))-math.Float32bits(1)) >> (23 - precision)
}

// window is where window w, from 1 on, has its line for column 0.
func (x *index) window(w int) int { return w*x.windowSize - x.q*kernel.WindowLabels }

// fileLines writes the labels of one block and arc into the two windows that show them.
func (x *index) fileLines(block, arc int, values []uint16) {
	for _, row := range x.rows[arc] {
		line := x.windows[x.window(block+1)+int(row.Offset):][:kernel.WindowLabels]
		for lane := range lanes {
			line[lane] = x.labels.label[values[lane*x.q+int(row.Residue)]]
		}
		for lane := 0; lane < lanes && block == x.filed-1; lane++ {
			line[lanes+lane] = x.absent
		}
		if block > 0 {
			copy(x.windows[x.window(block)+int(row.Offset)+lanes:], line[:lanes])
		} else if row.Offset == 0 {
			line[0] = x.absent
		}
	}
}

// finishWindows gives the windows from `first` on their margins and their sources.
func (x *index) finishWindows(pool crew.Pool, first int) {
	counts := make([][grades]int, x.filed+1-first)
	x.sources = append(x.sources[:first-1], make([]windowSources, len(counts))...)
	pool.Each("file", len(counts), func(_, i int) {
		start, margin := x.window(first+i), x.margin()*kernel.WindowLabels
		copy(x.windows[start-margin:start], x.windows[start+x.q*kernel.WindowLabels-margin:])
		x.sources[first+i-1] = x.listSources(first+i, &counts[i])
	})
	for _, window := range counts[:len(counts)-1] {
		for grade, heaps := range window {
			x.heapsByGrade[grade] += heaps
		}
	}
}
