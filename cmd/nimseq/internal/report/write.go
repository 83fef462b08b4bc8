package report

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"nimseq/engine"
)

// Text gives the report for a terminal.
func (r *Report) Text() string {
	return r.facts().text(r.Title(), r.verdict())
}

func (f facts) text(title, verdict string) string {
	const indent, width = 16, 80
	var text strings.Builder
	if len(verdict) > width {
		verdict = strings.Replace(verdict, ": every", ":\nevery", 1)
	}
	text.WriteString(title + "\n" + verdict + "\n\n")
	for _, fact := range f {
		label := fact.Label
		for paragraph := range strings.Lines(fact.Text) {
			lines := []string{strings.TrimSuffix(paragraph, "\n")}
			if !slices.Contains(unwrapped, fact.Label) {
				lines = wrap(paragraph, width-indent)
			}
			for _, line := range lines {
				fmt.Fprintf(&text, "%-*s%s\n", indent, label, line)
				label = ""
			}
		}
	}
	return text.String()
}

// unwrapped facts are there to be copied.
var unwrapped = []string{"Directory", "To check"}

// wrap breaks text between words, and indents the lines after the first.
func wrap(text string, width int) (lines []string) {
	for _, word := range strings.Fields(text) {
		switch last := len(lines) - 1; {
		case last < 0:
			lines = append(lines, word)
		case len(lines[last])+1+len(word) > width:
			lines = append(lines, "  "+word)
		default:
			lines[last] += " " + word
		}
	}
	return lines
}

// totals sum up the heaps below each power of two, and then all of them.
func (r *Report) totals() []engine.Totals {
	if n := len(r.Powers); r.Digest == nil || n > 0 && r.Powers[n-1].Heaps == r.Heaps {
		return r.Powers
	}
	return append(slices.Clone(r.Powers), engine.Totals{Heaps: r.Heaps, Digest: *r.Digest, Counts: r.Counts})
}

// WriteCounts writes a tab-separated table with a row for each value, and a column of its counts
// below each power of two.
func (r *Report) WriteCounts(w io.Writer) error {
	totals := r.totals()
	text := []byte("value")
	for _, t := range totals {
		text = strconv.AppendUint(append(text, '\t'), t.Heaps, 10)
	}
	for v := range r.Counts {
		text = strconv.AppendInt(append(text, '\n'), int64(v), 10)
		for _, t := range totals {
			var n uint64
			if v < len(t.Counts) {
				n = t.Counts[v]
			}
			text = strconv.AppendUint(append(text, '\t'), n, 10)
		}
	}
	_, err := w.Write(append(text, '\n'))
	return err
}
