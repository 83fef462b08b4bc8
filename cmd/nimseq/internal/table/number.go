package table

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	grouped    = regexp.MustCompile(`^[1-9]\d{0,2}((,\d{3})+|(\.\d{3})+|( \d{3})+|(['’_]\d{3})+)([.,]00?)?$`)
	decimal    = regexp.MustCompile(`^(\d+)([.,])0+$`)
	scientific = regexp.MustCompile(`^(\d+)(?:[.,](\d+))?[eE]\+?(\d\d?)$`)
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func allDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// isStar reports whether a cell is the nimber 1, which is written without its number.
func isStar(cell string) bool { return cell == "*" || cell == "∗" }

// undressed drops a sign, a spreadsheet's mark for text, and the star of a nimber.
func undressed(cell string) string { return strings.TrimLeft(cell, "+'*∗") }

// number reads a whole number as a spreadsheet or a book may have dressed it. The cell 1.000 is
// 1000 if its mark is among `thousands`, and 1 otherwise.
func number(cell, thousands string) (uint64, error) {
	if isStar(cell) {
		return 1, nil
	}
	plain := undressed(cell)
	if m := decimal.FindStringSubmatch(plain); m != nil && (!twoFaced(plain) || !strings.Contains(thousands, m[2])) {
		plain = m[1]
	} else if m := grouped.FindStringSubmatch(plain); m != nil {
		plain = strings.Join(strings.FieldsFunc(strings.TrimSuffix(plain, m[6]), func(c rune) bool { return c < '0' || c > '9' }), "")
	} else if m := scientific.FindStringSubmatch(plain); m != nil {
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

func isNumber(cell string) bool {
	if allDigits(cell) {
		return true
	}
	_, err := number(cell, "")
	return err == nil
}

// twoFaced reports whether a number is whole both with a decimal mark and with a mark for thousands.
func twoFaced(plain string) bool {
	n := len(plain)
	return 5 <= n && n <= 7 && strings.HasSuffix(plain, "000") && decimal.MatchString(plain) && grouped.MatchString(plain) && !isDigit(plain[n-4])
}

// settleMarks learns from the other numbers of the sheet whether 1.000 and 1,000 are 1 or 1000.
// If they do not tell, it takes 1000 and returns the doubt.
func (s *sheet) settleMarks() (doubt error) {
	for _, mark := range []string{".", ","} {
		var open string
		var groups, decimals bool
		for _, text := range s.texts {
			switch plain := undressed(text); {
			case !strings.Contains(plain, mark):
			case twoFaced(plain):
				open = cmp.Or(open, text)
			case decimal.MatchString(plain):
				decimals = true
			case grouped.MatchString(plain):
				groups = true
			}
		}
		if groups || !decimals {
			s.thousands += mark
		}
		if open != "" && groups == decimals {
			whole := strings.TrimSuffix(undressed(open), mark+"000")
			doubt = fmt.Errorf("line %d: %q may be %s or %[3]s000; save the numbers without decimals or marks for thousands", s.lineOf(open), open, whole)
		}
	}
	return doubt
}
