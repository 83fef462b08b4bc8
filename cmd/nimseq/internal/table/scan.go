package table

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxCells bounds the memory that a sheet takes.
const maxCells = 8 * maxRows

var (
	// ruleLine is drawn above or between the rows of a table.
	ruleLine  = regexp.MustCompile(`^[\s|+:]*([-=_─]{3,}[-=_─\s|+:]*|\\(hline|toprule|midrule|bottomrule|(begin|end)\{.*))\s*$`)
	longRun   = regexp.MustCompile(`^\d{20,}$`)
	totalName = regexp.MustCompile(`(?i)^[\s,;|"*]*((grand )?totals?|sum)\b[\s:="*]*`)
)

// scanner sorts the lines of a file into a sheet.
type scanner struct {
	sheet
	line int
	// headers are the lines above the data that might name its columns.
	headers []*header
	// firstSkipped is the first line of words that has a digit.
	firstSkipped error
	// dots and empty are the last line with "..." and the last blank one, until numbers follow.
	dots, empty int
	// quotes is a line that holds only "", as CSV writes the empty cell of a lone column.
	quotes int
	// firstEntry is the line of the first entry such as "G(0) = 0".
	firstEntry title
	// depth counts the open brackets, and open holds the cells of a row that is not yet closed.
	depth int
	open  []string
}

func scan(text string, opt Options) (*sheet, error) {
	s := &scanner{sheet: sheet{opt: opt, names: map[int32]string{}}}
	for line := range strings.SplitSeq(text, "\n") {
		s.line++
		if len(line) > maxRows && strings.Count(line, string(separatorOf(line))) > maxRows {
			return nil, errTooMany
		}
		if err := s.scanLine(line); err != nil {
			return nil, fmt.Errorf("line %d: %w", s.line, err)
		}
		if len(s.rows) > maxRows || len(s.cells) > maxCells {
			return nil, errTooMany
		}
	}
	s.take(bare, s.open)
	s.unclosed = s.depth > 0
	slices.Sort(s.skipped)
	s.skipped = slices.Compact(s.skipped)
	const advice = "give a b-file, a list of values, CSV or a table of counts"
	switch {
	case len(s.rows) > 0 && s.total != nil && int(s.rows[len(s.rows)-1].line) > s.totalLine:
		return nil, fmt.Errorf("line %d: more rows follow this total; keep one table in a file", s.totalLine)
	case len(s.rows) > 0:
		return &s.sheet, nil
	case s.firstSkipped != nil:
		return nil, fmt.Errorf("%w; %s", s.firstSkipped, advice)
	case hasDigit(text):
		return nil, errors.New("its only numbers are in comments or an offset; " + advice)
	}
	return nil, errors.New("it holds no numbers; " + advice)
}

func (s *scanner) started() bool { return len(s.rows) > 0 || len(s.open) > 0 }

func (s *scanner) scanLine(line string) error {
	// Nearly every line of a long file is bare numbers, which need no search for a notation.
	if len(s.rows) != 1 && s.depth == 0 && strings.Trim(line, "0123456789 \t,;") == "" && hasDigit(line) {
		return s.scanCells("", line)
	}
	if m := oeisOffset.FindStringSubmatch(line); m != nil {
		if s.offset != nil {
			return errors.New("it gives a second offset; keep one sequence in a file")
		}
		offset, err := strconv.ParseUint(m[1], 10, 63)
		s.offset = &offset
		return err
	}
	content, comment := uncomment(line)
	switch {
	case strings.Trim(content, " \t,;|\"") != "" && !ruleLine.MatchString(content):
		if hasDigit(comment) {
			s.skipped = append(s.skipped, s.line)
		}
		return s.scanContent(content)
	case comment != "":
		return s.scanWords(comment, true)
	case strings.TrimSpace(content) == `""`:
		s.quotes = cmp.Or(s.quotes, s.line)
	case s.started() && s.empty == 0:
		s.empty = s.line
	}
	return nil
}

// scanContent takes a line that is more than a comment, and minds its dots and totals.
func (s *scanner) scanContent(content string) error {
	dots := ellipsis.FindStringIndex(content)
	undotted := ellipsis.ReplaceAllString(content, " ")
	if strings.Trim(undotted, " \t,;|&\\") == "" {
		s.dots = cmp.Or(s.dots, s.line)
		return nil
	}
	// One entry such as "12:30" or "G(0) = 0", above lines of another notation, was a title.
	if len(s.rows) == 1 && s.has(paired, called) && !strings.ContainsAny(undotted, ":=>→}") && !totalName.MatchString(content) {
		s.skipped, s.rows, s.header = append(s.skipped, int(s.rows[0].line)), nil, nil
		s.titles = append(s.titles, s.firstEntry)
	}
	if name := totalName.FindString(content); name != "" && s.started() && s.totalLine == 0 {
		rest := content[len(name):]
		s.total, s.totalLine = append(cells(rest), strings.Trim(rest, ` ,;|"`)), s.line
		return nil
	}
	// Under a header of several columns, cells may be any text, and must keep their places.
	if h := cmp.Or(s.header, s.lastHeader()); h != nil && h.strict && len(h.names) > 2 && s.depth == 0 {
		return s.scanCells("", content)
	}
	before := len(s.cells) + len(s.open)
	err := s.scanNotation(undotted)
	if dots != nil && (len(s.cells)+len(s.open) > before || s.depth > 0) {
		if s.dots = s.line; hasDigit(content[dots[1]:]) {
			s.gap = cmp.Or(s.gap, s.line)
		}
	}
	return err
}

func (s *scanner) scanCells(name, content string) error {
	row := cells(content)
	filled := unindent(row)
	switch h := s.lastHeader(); {
	case len(filled) == 0 || s.header != nil && slices.Equal(row, s.header.names):
		return nil
	case s.header != nil || !s.started() && h != nil && h.strict && h.hasNumberIn(row):
	case name == "" && !allDigits(filled[0]) && (len(filled) > 2 && isData(filled[1:]) || len(filled) == 2 && longRun.MatchString(filled[1])) && isName(filled[0]):
		name, row = filled[0], filled[1:]
	case !s.started() && (!isData(row) || !isNumber(filled[0]) && isGame(strings.TrimSpace(content))):
		return s.scanWords(content, false)
	}
	if !s.started() {
		s.runsOn = strings.HasSuffix(strings.TrimSpace(content), ",")
	}
	if s.bracketed {
		s.afterBrackets = cmp.Or(s.afterBrackets, s.line)
	}
	s.name(name)
	s.take(bare, row)
	return nil
}

// scanWords takes a comment, or a line of words above the data.
func (s *scanner) scanWords(text string, comment bool) error {
	if strings.ContainsAny(text, "\x00\x01\x02") {
		return errNotText
	}
	if hasDigit(text) {
		s.skipped = append(s.skipped, s.line)
		if !comment && s.firstSkipped == nil {
			s.firstSkipped = fmt.Errorf("no line of it is a row of numbers; line %d, the first with a digit, reads %.40q", s.line, strings.TrimSpace(text))
		}
	}
	if s.started() {
		return nil
	}
	row := cells(strings.TrimLeft(text, openers))
	if h := headerOf(row, s.line, comment, separatorOf(strings.TrimSpace(text)) != ' '); h != nil {
		s.headers = append(s.headers, h)
	} else if !comment && isTableOfGames(row) {
		return errors.New("this is a table of games, which has no values of heaps; nimseq values writes those of one game")
	}
	if comment {
		return nil
	}
	s.above, s.quotes = unindent(row), 0
	if hasDigit(text) {
		s.titles = append(s.titles, title{s.line, strings.TrimSpace(text)})
	} else if slices.ContainsFunc(row, isValueName) && len(s.above) <= 2 {
		s.titles = nil
	}
	return nil
}

func (s *scanner) name(name string) {
	if name != "" {
		s.names[int32(s.line)] = name
	}
}

// lastHeader is the header that the first row would be held against, until there is a row.
func (s *scanner) lastHeader() *header {
	if len(s.headers) == 0 {
		return nil
	}
	return s.headers[len(s.headers)-1]
}

// take adds a row of data, unless it is empty.
func (s *scanner) take(f form, row []string) {
	if len(row) == 0 {
		return
	}
	if len(s.rows) == 0 && f <= called && len(s.names) == 0 {
		for _, h := range slices.Backward(s.headers) {
			if s.header = h.over(row); s.header != nil {
				s.skipped = slices.DeleteFunc(s.skipped, func(line int) bool { return line == h.line })
				break
			}
		}
	}
	s.gap, s.blank, s.headers = cmp.Or(s.gap, s.dots), cmp.Or(s.blank, s.empty), nil
	s.emptyCell = s.quotes
	s.add(s.line, f, row)
}
