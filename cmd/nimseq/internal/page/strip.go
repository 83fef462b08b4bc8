package page

import (
	"fmt"
	"html/template"
	"math"
	"slices"

	"nimseq/cmd/nimseq/internal/quantity"
)

const (
	stripCells   = 640
	usualColumns = 32
	mostColumns  = 40
)

type strip struct {
	Caption string
	Rows    []row
}

type row struct {
	From  uint64
	Cells []cell
}

type cell struct {
	Heap  uint64
	Value uint32
	Color template.CSS
	// Exception differs from the periodic continuation; Block lies in the first period.
	Exception, Block bool
}

func (p *Page) strips() (strips []strip) {
	// Rows that hold whole periods make the periodic part a set of plain columns.
	columns, cells := usualColumns, uint64(stripCells)
	if p.Period != nil {
		if p.Period.Length <= mostColumns {
			length := int(p.Period.Length)
			columns = max(usualColumns/length, 1) * length
		}
		cells = min(cells, p.Period.Preperiod+3*max(p.Period.Length, uint64(columns)))
	}
	cells = min((cells+uint64(columns)-1)/uint64(columns), uint64(stripCells/columns)) * uint64(columns)
	var shown uint64
	for _, s := range []Span{p.Opening, p.Later} {
		if p.Period != nil && shown > p.Period.Preperiod {
			break
		}
		if skip := min(max(shown, s.From)-s.From, uint64(len(s.Values))); skip > 0 {
			s = Span{s.From + skip, s.Values[skip:]}
		}
		values := s.Values[:min(uint64(len(s.Values)), cells)]
		if len(values) == 0 {
			continue
		}
		shown = s.From + uint64(len(values))
		next := strip{Caption: fmt.Sprintf("Heaps %s to %s", quantity.Count(s.From), quantity.Count(shown-1))}
		heap := s.From
		for line := range slices.Chunk(values, columns) {
			r := row{From: heap}
			for _, v := range line {
				r.Cells = append(r.Cells, p.cell(heap, v))
				heap++
			}
			next.Rows = append(next.Rows, r)
		}
		strips = append(strips, next)
	}
	return strips
}

func (p *Page) cell(heap uint64, value uint32) cell {
	// The golden angle keeps the hues of nearby values far apart, however many values there are.
	color := fmt.Sprintf("hsl(%.0f,62%%,%d%%)", math.Mod(75+137.508*float64(value), 360), 76+value%3*5)
	if value == 0 {
		color = "#fff"
	}
	_, exception := slices.BinarySearch(p.Exceptions, heap)
	block := p.Period != nil && heap >= p.Period.Preperiod && heap-p.Period.Preperiod < p.Period.Length
	return cell{heap, value, template.CSS(color), exception, block}
}
