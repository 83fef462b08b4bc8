package tabular

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// OneLine keeps text from breaking a row or steering a terminal.
func OneLine(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, text)
}

// widestAligned is the longest cell that others line up with, so that one long set spoils one row only.
const widestAligned = 48

// padded returns the titles and the rows, each cell escaped and as wide as its column.
func (s Shown) padded(escape func(string) string) [][]string {
	lines := slices.Concat([][]string{s.Titles}, s.Rows)
	widths := make([]int, len(s.Titles))
	for i, line := range lines {
		lines[i] = make([]string, len(line))
		for c, cell := range line {
			lines[i][c] = escape(cell)
			if width := utf8.RuneCountInString(lines[i][c]); width <= widestAligned {
				widths[c] = max(widths[c], width)
			}
		}
	}
	for _, line := range lines {
		for c, cell := range line {
			if s.Figures[c] {
				line[c] = fmt.Sprintf("%*s", widths[c], cell)
			} else {
				line[c] = fmt.Sprintf("%-*s", widths[c], cell)
			}
		}
	}
	return lines
}

// Text is the table for a terminal.
func (s Shown) Text() string {
	var text strings.Builder
	for _, line := range s.padded(OneLine) {
		text.WriteString(strings.TrimRight(strings.Join(line, "  "), " ") + "\n")
	}
	for _, note := range s.Notes {
		text.WriteString("\n")
		for line := range strings.SplitSeq(note, "\n") {
			text.WriteString(OneLine(line) + "\n")
		}
	}
	return text.String()
}

var escapeMarkdown = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, ">", `\>`,
	"|", `\|`, "&", `\&`, "~", `\~`, "$", `\$`, "#", `\#`,
).Replace

func (s Shown) markdown() string {
	lines := s.padded(escapeMarkdown)
	rule := make([]string, len(s.Titles))
	for c, title := range lines[0] {
		if rule[c] = strings.Repeat("-", max(len(title), 3)); s.Figures[c] {
			rule[c] = rule[c][1:] + ":"
		}
	}
	var text strings.Builder
	for _, line := range slices.Insert(lines, 1, rule) {
		text.WriteString("| " + strings.Join(line, " | ") + " |\n")
	}
	for _, note := range s.Notes {
		// Two spaces end a line without ending the paragraph.
		text.WriteString("\n" + strings.Join(noteLines(note, escapeMarkdown), "  \n") + "\n")
	}
	return text.String()
}

func noteLines(note string, escape func(string) string) (lines []string) {
	for line := range strings.SplitSeq(note, "\n") {
		if line = strings.TrimSpace(OneLine(line)); line != "" {
			lines = append(lines, escape(line))
		}
	}
	return lines
}
