// Package tabular writes every table of games: for a terminal, as CSV, as Markdown and as LaTeX.
// Whatever a cell holds stays text in each of them.
package tabular

import (
	"fmt"
	"io"
	"slices"
	"strconv"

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
func Text(text string) Cell { return Cell{shown: text, data: text} }

// Figure is a number as readers should see it, such as "3h 20m" or "> 2^20", and as CSV should.
func Figure(shown, data string) Cell { return Cell{shown, data, true} }

// Count is a whole number, which readers get with commas.
func Count[T quantity.Integer](n T) Cell { return Figure(quantity.Count(n), fmt.Sprint(n)) }

// Power is a Count that readers get as 2^30 if it is a large power of two.
func Power(n uint64) Cell { return Figure(quantity.Power(n), fmt.Sprint(n)) }

// Seconds is a time, which readers get in its two largest units.
func Seconds(s float64) Cell { return Figure(quantity.Seconds(s), strconv.FormatFloat(s, 'f', 3, 64)) }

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
	// Notes are paragraphs to stand below the table. CSV has none.
	Notes   []string
	columns []column
	rows    int
}

type column struct {
	title, key string
	cells      []Cell
}

// New makes a table with a line for each row.
func New[Row any](rows []Row, columns []Column[Row]) *Table {
	t := &Table{rows: len(rows)}
	for _, c := range columns {
		cells := make([]Cell, len(rows))
		for i, row := range rows {
			cells[i] = c.Cell(row)
		}
		if c.OmitEmpty && !slices.ContainsFunc(cells, func(cell Cell) bool { return cell.shown != "" }) {
			c.Title = ""
		}
		t.columns = append(t.columns, column{c.Title, c.Key, cells})
	}
	return t
}

// Write writes the table. The empty format is Terminal.
func (t *Table) Write(w io.Writer, format Format) error {
	var text string
	switch format {
	case CSV:
		return t.writeCSV(w)
	case Markdown:
		text = t.Shown().markdown()
	case LaTeX:
		text = t.Shown().latex()
	default:
		text = t.Shown().terminal()
	}
	_, err := io.WriteString(w, text)
	return err
}

// Shown is a table as readers see it, before the escapes of any format.
type Shown struct {
	Titles []string
	// Figures says of each column that it holds numbers, and so is set flush right.
	Figures []bool
	Rows    [][]string
	Notes   []string
}

// EmptyCell is what readers see of a Cell that holds nothing.
const EmptyCell = "-"

// Shown returns what readers see.
func (t *Table) Shown() Shown {
	s := Shown{Rows: make([][]string, t.rows), Notes: t.Notes}
	for _, c := range t.columns {
		if c.title == "" {
			continue
		}
		figures := false
		for i, cell := range c.cells {
			if figures = figures || cell.isFigure; cell.shown == "" {
				cell.shown = EmptyCell
			}
			s.Rows[i] = append(s.Rows[i], OneLine(cell.shown))
		}
		s.Titles, s.Figures = append(s.Titles, c.title), append(s.Figures, figures)
	}
	return s
}
