package table

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strings"

	"nimseq/engine/game"
)

// This file takes one line apart.

var (
	// oeisTerms starts a line of terms in the OEIS's internal format, and oeisOffset gives the index of the first.
	oeisTerms  = regexp.MustCompile(`^%[STU] (A\d+ )?`)
	oeisOffset = regexp.MustCompile(`^\s*(?:%O (?:A\d+ )?|OFFSET:?\s+)\s*(\d{1,18})(?:,\s*\d+)?\s*$`)
	// pariResult is no comment, although it starts with %.
	pariResult = regexp.MustCompile(`^%\d+\s*=`)
	// errorCell is what a spreadsheet writes for a failed formula. It only looks like a comment.
	errorCell = regexp.MustCompile(`^#(N/A|NAME\?|[A-Z/0]+!)`)
	// missingCell stands where a number belongs.
	missingCell = regexp.MustCompile(`(?i)^(nan|n/a|na|null|none|inf|infinity|\?|#.*)$`)
	ellipsis    = regexp.MustCompile(`(\.{3,}|\. \. \.|[…⋯⋮])\s*,?`)

	// listName stands before a list: "A002188: 0, 0, 0, 1", "g = [0,", "g <- c(0,", "%1 = [0, 0]" or "A002188 ,0,0".
	listName = regexp.MustCompile(`^(?:([\pL%][^:=,;]*?)(?:[:=]+|<-)\s*(?:[\[{(]|` + wrapper + `|(?:\*?\d+[, \t]+){3}\*?\d|\d+,(?:\s*\d+,)*\s*$|\d{8,}\.*$)|(A\d{6}) +,?\d+,)`)
	// openList is a list that a program opens after any words: "g := []int{0," or "print(vec![0, 1,".
	openList = regexp.MustCompile(`^(\pL[^,]*[^,\s\[{]|\pL)\s*([\[{(]\s*(?:\d+\s*,\s*)+)$`)
	// rowName stands before numbers that spaces part, although it may hold spaces or end in a bar.
	rowName = regexp.MustCompile(`^(\pL[\pL ()]*?) [ |]*(\d+ +\d+ +\d[\d ]*)$`)
	// wrapped is a list as a program prints it.
	wrapped = regexp.MustCompile(`^` + wrapper + `|,\s*dtype=[\w.]+`)
	// rowLabel is the place of a row's first value: "[1]", "020+", "20:", "20 |" or "20-29".
	rowLabel = regexp.MustCompile(`^(?:\[\s*(\d+)\]\s|(?:(?i:n|heaps?)\s*=?\s*)?(\d+)\s*(?:(\+)|[:|]|(?:-|–|\.\.|to)\s*\d+\s*[:|\s]))[\s,;|:]*`)
	// pairEntry is "G(5) = 4", "5: 4" or "5 -> 4", and what parts it from the next.
	pairEntry = regexp.MustCompile(`^[\s\[{<|]*(?:(\pL\w*)\s*[(\[]\s*(\d+)\s*[)\]]|(\d+))\s*(?::=|->|=>|→|[:=])\s*([*∗]?\d+|[*∗])(?:[\s,;\]}|>]+|\.?$)`)
)

const (
	wrapper  = `(?:(?:np\.)?array|c|[Ll]ist|Vec|Vecsmall|vector)\(`
	openers  = "[{("
	closers  = "]})"
	brackets = openers + closers
)

// uncomment parts a line into its content and its comment.
func uncomment(line string) (content, comment string) {
	trimmed := strings.TrimSpace(line)
	if strings.HasPrefix(trimmed, "%") && !pariResult.MatchString(trimmed) {
		if tag := oeisTerms.FindString(trimmed); tag != "" {
			return trimmed[len(tag):], ""
		}
		return "", trimmed[1:]
	}
	// The OEIS prints its links straight after the last term.
	line, _, _ = strings.Cut(line, "(list;")
	for _, mark := range []string{"#", "//", "```"} {
		if at := strings.Index(line, mark); at >= 0 && strings.Count(line[:at], `"`)%2 == 0 && !errorCell.MatchString(line[at:]) {
			line, comment = line[:at], line[at+len(mark):]
		}
	}
	return line, comment
}

// cutName parts a list from the name before it.
func cutName(line string) (name, rest string) {
	rest = strings.TrimSpace(line)
	if m := rowName.FindStringSubmatch(rest); m != nil && roleOf(m[1]) != noRole {
		return m[1], m[2]
	}
	if m := openList.FindStringSubmatch(rest); m != nil {
		return strings.TrimRight(m[1], ":=<- "), m[2]
	}
	switch m := listName.FindStringSubmatch(rest); {
	case m == nil && !wrapped.MatchString(rest):
		return "", line
	case m != nil:
		name = m[1] + m[2]
		rest = strings.TrimLeft(rest[len(name):], ":=<-, \t")
	}
	return strings.TrimSpace(name), wrapped.ReplaceAllStringFunc(rest, func(call string) string {
		if strings.HasSuffix(call, "(") {
			return "("
		}
		return ""
	})
}

// isName reports whether the first cell of a row of numbers can only be its name.
func isName(cell string) bool {
	return !isNumber(cell) && (roleOf(cell) != noRole || isGame(strings.TrimSuffix(cell, ":")))
}

func isGame(text string) bool {
	if len(text) > 200 {
		return false
	}
	_, err := game.Parse(text)
	return err == nil
}

// cells splits a line at the strongest separator that it has, and drops empty cells at its end.
func cells(line string) []string {
	line = strings.TrimLeft(strings.TrimRight(line, " \t.\\"), " ")
	if !strings.ContainsAny(line, openers) {
		line = strings.TrimRight(line, " .;"+closers)
	}
	var row []string
	switch separator := separatorOf(strings.TrimSpace(line)); {
	case strings.Contains(line, `"`):
		r := csv.NewReader(strings.NewReader(line))
		r.Comma, r.LazyQuotes, r.TrimLeadingSpace = separator, true, separator != '\t'
		var err error
		if row, err = r.Read(); err != nil {
			row = []string{line}
		}
	case separator == ' ' || separator == ',' && commasGroup(line):
		return strings.Fields(line)
	default:
		row = strings.Split(line, string(separator))
	}
	for i, cell := range row {
		row[i] = strings.TrimSpace(cell)
	}
	for len(row) > 0 && row[len(row)-1] == "" {
		row = row[:len(row)-1]
	}
	return row
}

// commasGroup reports whether spaces part the cells, and commas only thousands, as in "1 1,217,829".
func commasGroup(line string) bool {
	if !strings.Contains(line, " ") || strings.Contains(line, ", ") {
		return false
	}
	fields := strings.Fields(line)
	return len(fields) > 1 && !slices.ContainsFunc(fields, func(f string) bool {
		return !allDigits(f) && (!grouped.MatchString(f) || f[len(f)-3] == ',' || f[len(f)-2] == ',')
	})
}

func separatorOf(line string) rune {
	const byStrength = "\t;|, "
	if strings.Contains(line, " & ") && !strings.ContainsAny(line, "\t;|,") {
		return '&'
	}
	best, quoted := strings.IndexByte(byStrength, ' '), false
	for i := range len(line) {
		if line[i] == '"' {
			quoted = !quoted
		} else if !quoted && !isDigit(line[i]) {
			if rank := strings.IndexByte(byStrength, line[i]); rank >= 0 {
				best = min(best, rank)
			}
		}
	}
	return rune(byStrength[best])
}

func unindent(row []string) []string {
	for len(row) > 0 && row[0] == "" {
		row = row[1:]
	}
	return row
}

// bracketCells splits a line in brackets, where commas and spaces both part the cells.
func bracketCells(line string) []string {
	return strings.FieldsFunc(line, func(c rune) bool { return strings.ContainsRune(brackets+",; \t\"'\\", c) })
}

// isData tells the first row of data from a title. A row with a slip in it must count as data,
// so that it is refused and not skipped.
func isData(row []string) bool {
	row = unindent(row)
	if len(row) == 1 && isStar(row[0]) || len(row) > 0 && missingCell.MatchString(row[0]) && (len(row) == 1 || len(row) == 2 && isNumber(row[1])) {
		return true
	}
	row = row[:min(len(row), 16)]
	numbers, stars := 0, 0
	for _, cell := range row {
		if isStar(cell) {
			stars++
		} else if isNumber(strings.TrimLeft(cell, "-−")) {
			numbers++
		}
	}
	return numbers > 0 && (2*numbers > len(row)-stars || isNumber(row[0]) && len(row) == 2)
}
