package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/width"
)

// decode returns a file's text with plain line ends and spaces.
func decode(data []byte) (string, error) {
	starts := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	var wide encoding.Encoding
	switch {
	case starts("PK\x03\x04") || starts("\xd0\xcf\x11\xe0"):
		return "", errors.New("it is a spreadsheet or a zip archive; save the table as CSV")
	case starts("\x1f\x8b") || starts("\x28\xb5\x2f\xfd"):
		return "", errors.New("it is compressed; unpack it first")
	case starts("\xff\xfe\x00\x00") || starts("\x00\x00\xfe\xff"):
		wide = utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case starts("\xff\xfe") || starts("\xfe\xff") || len(data) > 1 && data[0] != 0 && data[1] == 0:
		wide = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case len(data) > 1 && data[0] == 0 && data[1] != 0:
		wide = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	if wide != nil {
		var err error
		if data, err = wide.NewDecoder().Bytes(data); err != nil {
			return "", err
		}
	}
	if bytes.ContainsAny(data, "\x00\x01\x02") {
		return "", errors.New("it is not text; write the values as a b-file, CSV or a list")
	}
	text := string(data)
	if strings.Contains(text, "\xef\xbc") { // the start of a full-width digit or comma
		text = width.Fold.String(text)
	}
	for _, swap := range [][2]string{
		{"\r\n", "\n"}, {"\r", "\n"}, {"\ufeff", ""}, {"\u200b", ""}, {"\x1a", ""},
		{"\u00a0", " "}, {"\u202f", " "}, {"\u2009", " "},
	} {
		text = strings.ReplaceAll(text, swap[0], swap[1])
	}
	switch start := strings.ToLower(strings.Join(strings.Fields(text[:min(len(text), 64)]), "")); {
	case strings.HasPrefix(start, "<!doctype") || strings.HasPrefix(start, "<html"):
		return "", errors.New("it is a web page; save the b-file itself, or paste the terms into a text file")
	case strings.HasPrefix(start, `{"`) || strings.HasPrefix(start, `[{`):
		return "", errors.New("it is JSON; write the values as a b-file, CSV or a list")
	}
	return text, nil
}

var (
	// oeisTerms starts a line of terms in the OEIS's internal format.
	oeisTerms = regexp.MustCompile(`^%[STU] (A\d+ )?`)
	// errorCell is what a spreadsheet writes for a failed formula. It only looks like a comment.
	errorCell = regexp.MustCompile(`^#(N/A|NAME\?|[A-Z/0]+!)`)
	// label stands before a pasted list, as in "A002188: 0, 0, 0, 1" or "g = [0, 0, 0, 1]".
	label = regexp.MustCompile(`^[A-Za-z][^:=,;]*[:=]+\s*([\[{(]?\s*(\d+[, ]+){3}\d)`)
)

// uncomment parts a line into its content and its comment.
func uncomment(line string) (content, comment string) {
	trimmed := strings.TrimSpace(line)
	if strings.HasPrefix(trimmed, "%") {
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

// cells splits a line at the strongest separator that it has, and drops empty cells at its end.
func cells(line string) []string {
	if inner := strings.TrimSpace(line); inner != "" && !isDigit(inner[0]) {
		if at := label.FindStringSubmatchIndex(inner); at != nil {
			line = inner[at[2]:]
		}
	}
	line = strings.TrimLeft(strings.TrimRight(line, " \t.…"), " [{(")
	if !strings.ContainsAny(line, "[{(") {
		line = strings.TrimRight(line, " .…]});")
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
	case separator == ' ':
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

func separatorOf(line string) rune {
	const byStrength = "\t;|, "
	best, quoted := len(byStrength)-1, false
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

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

var (
	grouped    = regexp.MustCompile(`^[1-9]\d{0,2}((,\d{3})+|(\.\d{3})+|( \d{3})+|(['’_]\d{3})+)$`)
	decimal    = regexp.MustCompile(`[.,]00?$`)
	scientific = regexp.MustCompile(`^(\d+)(?:[.,](\d+))?[eE]\+?(\d\d?)$`)
)

// number reads a whole number as a spreadsheet may have dressed it.
func number(cell string) (uint64, error) {
	if n, err := strconv.ParseUint(cell, 10, 63); err == nil {
		return n, nil
	}
	plain := decimal.ReplaceAllString(strings.TrimLeft(cell, "+'"), "")
	if grouped.MatchString(plain) {
		plain = strings.Map(func(c rune) rune {
			if c < '0' || c > '9' {
				return -1
			}
			return c
		}, plain)
	}
	if m := scientific.FindStringSubmatch(plain); m != nil {
		// With fewer decimals than the exponent, digits may have been rounded away.
		switch exponent, _ := strconv.Atoi(m[3]); {
		case m[2] == "":
			plain = m[1] + strings.Repeat("0", exponent)
		case len(m[2]) >= exponent && strings.Trim(m[2][exponent:], "0") == "":
			plain = m[1] + m[2][:exponent]
		}
	}
	n, err := strconv.ParseUint(plain, 10, 63)
	switch {
	case err == nil:
		return n, nil
	case cell == "":
		return 0, errors.New("a number is missing; fill the gap")
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%.30q is too large; numbers must be below 2^63", cell)
	case scientific.MatchString(cell):
		return 0, fmt.Errorf("%.30q may have been rounded; save the number with all its digits", cell)
	}
	return 0, fmt.Errorf("%.30q is not a whole number from 0 up; mend it, or start the line with # to skip it", cell)
}
