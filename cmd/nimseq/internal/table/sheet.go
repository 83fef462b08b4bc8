package table

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize/english"

	"nimseq/cmd/nimseq/internal/quantity"
)

// cell is a number written plainly or, with textCell set, an index into sheet.texts.
// A file may have tens of millions, so they are kept small.
type cell uint64

const textCell cell = 1 << 63

// form is what the notation of a row says about its first cell.
type form uint8

const (
	bare     form = iota // nothing
	paired               // "5: 4": the key of the one other cell
	called               // "G(5) = 4": the heap of the one other cell
	labelled             // "20: 1 4 6": the heap of the next cell
	added                // "020+ 1 4 6": to be added to the place of each cell
	indexed              // "[21] 1 4 6": the index of the next cell in a vector
)

// row is sheet.cells[from:to]. A line may hold several rows.
type row struct {
	line, from, to int32
	form           form
}

// sheet is the numbers of a file, as they are laid out, and all else that bears on their meaning.
type sheet struct {
	opt   Options
	rows  []row
	cells []cell
	texts []string
	// thousands holds the marks that make 1.000 or 1,000 a thousand.
	thousands string

	// header names the columns, and above is the last line of words before the data.
	header *header
	above  []string
	// titles are the lines of words with a digit that no name of a column parts from the data.
	titles []title
	// names holds, by line, the names that stand before lists.
	names map[int32]string
	// offset is the first heap of a list, if the file states it.
	offset *uint64
	// gap is the first line with "..." that numbers follow, and blank the first empty line among them.
	gap, blank int
	// bracketed says that the rows stand in brackets, flat that those hold one list over several
	// lines, and unclosed that the file ends inside them.
	bracketed, flat, unclosed bool
	// emptyCell is the first line before the last numbers that is one empty cell.
	emptyCell int
	// afterBrackets is the first line of bare numbers below a list in brackets.
	afterBrackets int
	// runsOn says that the first line ends in a comma.
	runsOn bool
	// skipped holds the titles and comments that have digits, and total the cells of a Total row.
	skipped   []int
	total     []string
	totalLine int
}

func (s *sheet) add(line int, f form, cells []string) {
	from := len(s.cells)
	for _, text := range cells {
		s.cells = append(s.cells, s.newCell(text))
	}
	s.rows = append(s.rows, row{int32(line), int32(from), int32(len(s.cells)), f})
}

func (s *sheet) newCell(text string) cell {
	if text != "" && (text[0] != '0' || len(text) == 1) {
		if n, err := strconv.ParseUint(text, 10, 63); err == nil {
			return cell(n)
		}
	}
	s.texts = append(s.texts, text)
	return textCell | cell(len(s.texts)-1)
}

// inPlace returns a row's cells in the columns where they stand.
func (s *sheet) inPlace(r row) []cell { return s.cells[r.from:r.to] }

// cellsOf returns a row's cells from the first that is not empty. There is one.
func (s *sheet) cellsOf(r row) []cell {
	cells := s.inPlace(r)
	for len(cells) > 1 && s.isEmpty(cells[0]) {
		cells = cells[1:]
	}
	return cells
}

func (s *sheet) isEmpty(c cell) bool { return c&textCell != 0 && s.text(c) == "" }

func (s *sheet) text(c cell) string {
	if c&textCell == 0 {
		return strconv.FormatUint(uint64(c), 10)
	}
	return s.texts[c&^textCell]
}

func (s *sheet) number(r row, c cell) (uint64, error) {
	if c&textCell == 0 {
		return uint64(c), nil
	}
	n, err := number(s.text(c), s.thousands)
	if err != nil {
		return 0, fmt.Errorf("line %d: %w", r.line, err)
	}
	return n, nil
}

func (s *sheet) numbers(r row) (numbers []uint64, err error) {
	for _, c := range s.cellsOf(r) {
		n, err := s.number(r, c)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, n)
	}
	return numbers, nil
}

func (s *sheet) lineOf(text string) int32 {
	at := int32(slices.Index(s.cells, textCell|cell(slices.Index(s.texts, text))))
	return s.rows[slices.IndexFunc(s.rows, func(r row) bool { return r.to > at })].line
}

func (s *sheet) has(forms ...form) bool {
	return slices.ContainsFunc(s.rows, func(r row) bool { return slices.Contains(forms, r.form) })
}

// width returns the commonest number of cells in a row, and the larger of two as common.
func (s *sheet) width() (width int) {
	rows := map[int]int{}
	for _, r := range s.rows {
		rows[len(s.cellsOf(r))]++
	}
	for w, n := range rows {
		if n > rows[width] || n == rows[width] && w > width {
			width = w
		}
	}
	return width
}

func (s *sheet) sameWidth(rows []row, width int) error {
	for _, r := range rows {
		if n := len(s.cellsOf(r)); n != width {
			if _, err := s.numbers(r); err != nil {
				return err
			}
			return fmt.Errorf("line %d: it has %s where other rows have %d; mend the line", r.line, quantity.Plural(n, "cell"), width)
		}
	}
	return nil
}

// readings returns every reading that fits the shape of the sheet, the likeliest first. There is one,
// which may have failed.
func (s *sheet) readings() []Reading {
	if s.header != nil {
		return s.byHeader()
	}
	readings := s.withTerms(s.withDigits(s.withTitle(s.byShape())))
	for i, r := range readings {
		readings[i] = doubtTitles(r, s.titles)
	}
	if s.offset != nil && s.opt.From == nil {
		for i, r := range readings {
			if r.Kind() == List {
				readings[i] = r.from(*s.offset).noted("The file's offset says that it starts at heap %d.", *s.offset)
			}
		}
	}
	return readings
}

func (s *sheet) byShape() []Reading {
	switch {
	case s.has(labelled, added, indexed):
		return []Reading{s.labelledRows()}
	case s.has(paired, called):
		return s.twoColumns()
	case s.offset != nil:
		return []Reading{s.list()}
	}
	if readings := append(s.countsByHeaps(), s.namedRows()...); len(readings) > 0 {
		return readings
	}
	switch width := s.width(); {
	case s.flat || len(s.rows) == 1 && (s.bracketed || width != 2):
		return []Reading{s.list()}
	case width == 1:
		return []Reading{s.oneColumn()}
	case width == 2:
		return s.twoColumns()
	default:
		return s.wide(width)
	}
}

// notes says what a reading leaves out or takes for granted, whatever the shape.
func (s *sheet) notes(r Reading) (notes []string) {
	if len(s.skipped) > 0 {
		notes = append(notes, fmt.Sprintf("Not read, as titles or comments: %s.", listed("line", s.skipped)))
	}
	var named []int
	for line, name := range s.names {
		if hasDigit(name) {
			named = append(named, int(line))
		}
	}
	if slices.Sort(named); len(named) > 0 {
		notes = append(notes, fmt.Sprintf("Not read, as a name: what stands before the list on %s.", listed("line", named)))
	}
	if s.total != nil {
		note := fmt.Sprintf("Not read, as a total: line %d.", s.totalLine)
		if t := r.Tables[0]; t.Kind == Counts && len(r.Tables) == 1 {
			sum := uint64(0)
			for _, row := range t.Rows {
				sum += row.Number
			}
			if !slices.ContainsFunc(s.total, func(text string) bool { n, _ := number(text, s.thousands); return n == sum }) {
				note += fmt.Sprintf(" It differs from the sum of the counts, %s.", quantity.Count(sum))
			}
		}
		notes = append(notes, note)
	}
	if slices.ContainsFunc(s.texts, isStar) {
		notes = append(notes, "A lone * is read as the nimber 1.")
	}
	if s.unclosed {
		notes = append(notes, "A bracket is never closed, so the file may be cut short.")
	}
	return notes
}

// listed names a few lines or columns, and counts the rest.
func listed(noun string, numbers []int) string {
	const most = 5
	var words []string
	for _, n := range numbers[:min(len(numbers), most)] {
		words = append(words, strconv.Itoa(n))
	}
	if len(numbers) > most {
		words = append(words, quantity.Count(len(numbers)-most)+" more")
	}
	return english.PluralWord(len(numbers), noun, noun+"s") + " " + english.WordSeries(words, "and")
}

func increasing(numbers []uint64) bool {
	for i := 1; i < len(numbers); i++ {
		if numbers[i] <= numbers[i-1] {
			return false
		}
	}
	return true
}

// consecutive reports whether each number is one more than the last. There must be one.
func consecutive(numbers []uint64) bool {
	return increasing(numbers) && numbers[len(numbers)-1]-numbers[0] == uint64(len(numbers)-1)
}
