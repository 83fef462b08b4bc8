package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A line of words above the data is most often a title, but it may be the start of the data in a notation that we do
// not know. Dropping a value from a list moves every heap after it, so such a line puts the reading in doubt.

var (
	// notAValue is a number whose surroundings show it to be something else.
	notAValue = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`\b(table|figure|sheet|page|part|version|game|heaps?|size|to|from|of|for|below|through) +\d+\b`,
		`\b\d+ +(values|heaps|terms|rows|entries|to)\b`,
		`\b\d+:\d\d(:\d\d)?\b`,           // a time
		`[({\[][1-9]\d*,[\d, ]+[)}\]]`,   // a subtraction set
		`\pL\(\d+\)|\([^()]*\pL[^()]*\)`, // an argument, or a remark
	}, "|"))
	// amongNumbers is a number that a comma joins to another, or to the next line.
	amongNumbers = regexp.MustCompile(`(?:^|[^\d.])(\d+)["']?,\s*(\d|$)`)
)

// title is a line that was skipped although it is not marked as a comment.
type title struct {
	line int
	text string
}

// mayHoldValue reports whether a number in the title could be an entry of the table below it.
func (t title) mayHoldValue(below Table) bool {
	if below.Kind != List && below.Kind != Terms && below.Rows[0].Key == 0 {
		return false
	}
	text := strings.TrimSpace(notAValue.ReplaceAllString(t.text, " _ "))
	var numbers []string
	if m := amongNumbers.FindStringSubmatch(text); m != nil {
		if m[2] == "" && below.Kind == List {
			return true
		}
		numbers = append(numbers, m[1])
	}
	words := strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(brackets+" \t,;:|&=<>\"'\\_", c) })
	if len(words) > 0 {
		numbers = append(numbers, words[0], words[len(words)-1])
	}
	return slices.ContainsFunc(numbers, func(word string) bool {
		n, err := number(word, "")
		return err == nil && mayBeAmong(n, below.Rows)
	})
}

// mayBeAmong is false for a number that is far above all entries, or that counts them.
func mayBeAmong(n uint64, rows []Row) bool {
	const farAbove = 10
	return !isLength(n, rows) && slices.ContainsFunc(rows, func(r Row) bool { return n/farAbove <= r.Number })
}

// isLength allows for a list that states its last heap.
func isLength(n uint64, rows []Row) bool {
	return n > 2 && (n == uint64(len(rows)) || n+1 == uint64(len(rows)))
}

// doubtTitles doubts a reading that may have lost a value with one of these titles.
func doubtTitles(r Reading, titles []title) Reading {
	if r.err != nil {
		return r
	}
	for _, t := range slices.Backward(titles) {
		if t.mayHoldValue(r.Tables[0]) {
			r.Doubt, r.lasting = fmt.Errorf("line %d: %.40q may be a title or hold a value; "+
				"start it with # if it is a title, or else write it like the lines below it", t.line, t.text), true
			break
		}
	}
	return r
}
