package tabular

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A tabular never breaks across pages, so a longer table is set as several, each of which fits one.
const rowsPerPage = 50

const (
	latexOpening = `% Needs the package booktabs. With graphicx too, a table that is too wide shrinks to the line.
\begingroup\footnotesize\raggedright\setlength{\tabcolsep}{3pt}
`
	tabularClosing = `\bottomrule
\end{tabular}}
\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi
\noindent\usebox0\par\smallskip
`
)

// latexWords are the characters that LaTeX would obey, join or, in its default encoding, misprint.
// Brackets and stars would be read as arguments of the \\ that ends the row before.
var latexWords = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '<': `\textless{}`, '>': `\textgreater{}`, '|': `\textbar{}`,
	'[': `{[}`, ']': `{]}`, '*': `{*}`, '"': `\texttt{"}`, '`': `\textasciigrave{}`,
}

func escapeLaTeX(text string) string {
	var escaped strings.Builder
	var before rune
	for _, c := range text {
		switch word, special := latexWords[c]; {
		case special:
			escaped.WriteString(word)
		case c > unicode.MaxASCII:
			// pdfLaTeX stops at a character that its fonts lack.
			fmt.Fprintf(&escaped, "(%U)", c)
		case c == '-' && before == '-':
			escaped.WriteString("{}-")
		default:
			escaped.WriteRune(c)
		}
		before = c
	}
	return escaped.String()
}

var escapedPower = regexp.MustCompile(`\b2\\textasciicircum\{\}(\d+)`)

// typeset is escapeLaTeX with powers of two, <= and empty cells as a printer would set them.
func typeset(text string) string {
	if text == EmptyCell {
		return "--"
	}
	text = strings.ReplaceAll(escapeLaTeX(text), `\textless{}= `, `$\le$ `)
	return escapedPower.ReplaceAllString(text, `$$2^{$1}$$`)
}

func (s Shown) latex() string {
	alignment := ""
	for c, figures := range s.Figures {
		switch {
		case figures:
			alignment += "r"
		case slices.ContainsFunc(s.Rows, func(row []string) bool { return len(row[c]) > widestAligned }):
			alignment += `p{0.25\linewidth}`
		default:
			alignment += "l"
		}
	}
	row := func(cells []string) string { return strings.Join(cells, " & ") + ` \\` + "\n" }
	var text strings.Builder
	text.WriteString(latexOpening)
	lines := s.padded(typeset)
	for from := 1; from == 1 || from < len(lines); from += rowsPerPage {
		text.WriteString("\\sbox0{\\begin{tabular}{" + alignment + "}\n\\toprule\n" + row(lines[0]) + "\\midrule\n")
		for _, line := range lines[from:min(from+rowsPerPage, len(lines))] {
			text.WriteString(row(line))
		}
		text.WriteString(tabularClosing)
	}
	for _, note := range s.Notes {
		text.WriteString("\\noindent " + strings.Join(noteLines(note, typeset), "\\\\\n") + "\\par\\smallskip\n")
	}
	text.WriteString("\\endgroup\n")
	return text.String()
}
