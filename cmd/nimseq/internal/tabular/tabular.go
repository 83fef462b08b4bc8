// Package tabular writes every table of games: for a terminal, as CSV, as Markdown and as LaTeX.
// Whatever a cell holds stays text in each of them.
package tabular

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"nimseq/cmd/nimseq/internal/quantity"
)

// Format is a way to write a table, as --format names it.
type Format string

// The formats. All but CSV are for readers.
const (
	Terminal Format = "table"
	CSV      Format = "csv"
	Markdown Format = "markdown"
	LaTeX    Format = "latex"
)

// Cell is one entry of a table. The zero Cell is empty: a dash for readers, and nothing in CSV.
type Cell struct {
	shown, data string
	isFigure    bool
}

// Text is a cell of words. A game's code is text.
func Text[S ~string](text S) Cell { return Cell{shown: string(text), data: string(text)} }

// Figure is a number as readers should see it, such as "3h 20m" or "> 2^20", and as CSV should.
func Figure(shown, data string) Cell { return Cell{shown, data, true} }

// Count is a whole number, which readers get with commas.
func Count[T quantity.Integer](n T) Cell { return Figure(quantity.Count(n), fmt.Sprint(n)) }

// Power is a Count that readers get as 2^30 if it is a large power of two.
func Power(n uint64) Cell { return Figure(quantity.Power(n), fmt.Sprint(n)) }

// Seconds is a time, which readers get in its two largest units.
func Seconds(s float64) Cell { return Figure(quantity.Seconds(s), strconv.FormatFloat(s, 'f', 3, 64)) }

// Rate is a number of heaps a second, which readers get to three figures.
func Rate(rate float64) Cell { return Figure(quantity.Short(rate), fmt.Sprintf("%.0f", rate)) }

// Size is a number of bytes, which readers get with a unit.
func Size(bytes uint64) Cell { return Figure(quantity.Size(bytes), fmt.Sprint(bytes)) }

// Bool is true or false.
func Bool(b bool) Cell { return Text(strconv.FormatBool(b)) }

// Optional is the cell of a value that may be missing, as in Optional(r.RareHeaps, Count).
func Optional[T any](value *T, cell func(T) Cell) Cell {
	if value == nil {
		return Cell{}
	}
	return cell(*value)
}

// If is a cell that stays empty unless it applies.
func If(applies bool, cell Cell) Cell {
	if !applies {
		return Cell{}
	}
	return cell
}

// Column draws one cell from each row.
type Column[Row any] struct {
	// Title heads the column for readers, and Key in CSV. Without one, it is left out there.
	Title, Key string
	Cell       func(Row) Cell
	// OmitEmpty hides the column from readers if it shows nothing.
	OmitEmpty bool
}

// Table is rows of cells, ready to be written in any format.
type Table struct {
	Shown
	// records are the lines of CSV, the keys first.
	records [][]string
}

// Shown is a table as readers see it, before the escapes of any format.
type Shown struct {
	Titles []string
	// Figures says of each column that it holds numbers, and so is set flush right.
	Figures []bool
	Rows    [][]string
	// Notes are paragraphs to stand below the table. CSV has none.
	Notes []string
}

// EmptyCell is what readers see of a Cell that holds nothing.
const EmptyCell = "-"

// New makes a table with a line for each row.
func New[Row any](rows []Row, columns []Column[Row]) *Table {
	t := &Table{Shown: Shown{Rows: make([][]string, len(rows))}, records: make([][]string, 1+len(rows))}
	cells := make([]Cell, len(rows))
	for _, c := range columns {
		for i, row := range rows {
			cells[i] = c.Cell(row)
		}
		omitted := c.OmitEmpty && !slices.ContainsFunc(cells, func(cell Cell) bool { return cell.shown != "" })
		if c.Title != "" && !omitted {
			t.show(c.Title, cells)
		}
		if c.Key != "" {
			t.record(c.Key, cells)
		}
	}
	return t
}

// show adds a column for readers.
func (s *Shown) show(title string, cells []Cell) {
	s.Titles = append(s.Titles, title)
	s.Figures = append(s.Figures, slices.ContainsFunc(cells, func(cell Cell) bool { return cell.isFigure }))
	for i, cell := range cells {
		s.Rows[i] = append(s.Rows[i], OneLine(cmp.Or(cell.shown, EmptyCell)))
	}
}

// record adds a column for CSV.
func (t *Table) record(key string, cells []Cell) {
	t.records[0] = append(t.records[0], key)
	for i, cell := range cells {
		// A spreadsheet would run such text as a formula.
		if !cell.isFigure && strings.IndexAny(cell.data, "=+-@\t\r") == 0 {
			cell.data = "'" + cell.data
		}
		t.records[1+i] = append(t.records[1+i], cell.data)
	}
}

// Write writes the table. The empty format is Terminal.
func (t *Table) Write(w io.Writer, format Format) error {
	text := t.Text
	switch format {
	case CSV:
		return csv.NewWriter(w).WriteAll(t.records)
	case Markdown:
		text = t.markdown
	case LaTeX:
		text = t.latex
	}
	_, err := io.WriteString(w, text())
	return err
}
