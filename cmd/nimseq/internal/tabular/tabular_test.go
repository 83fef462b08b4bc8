package tabular

import (
	"strings"
	"testing"
)

type entry struct {
	name  string
	heaps *uint64
}

func written(t *testing.T, format Format, rows ...entry) string {
	t.Helper()
	table := New(rows, []Column[entry]{
		{Title: "game", Key: "game", Cell: func(e entry) Cell { return Text(e.name) }},
		{Title: "heaps", Key: "heaps", Cell: func(e entry) Cell { return Optional(e.heaps, Power) }},
		{Key: "shift", Cell: func(entry) Cell { return Count(-1) }},
	})
	table.Notes = []string{"100% of\n  [1]"}
	var text strings.Builder
	if err := table.Write(&text, format); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestEachFormat(t *testing.T) {
	rows := []entry{{"0.6[1]", new(uint64(1 << 20))}, {"S(1,3)", nil}}
	for format, want := range map[Format]string{
		Terminal: "game    heaps\n0.6[1]   2^20\nS(1,3)      -\n\n100% of\n  [1]\n",
		CSV:      "game,heaps,shift\n0.6[1],1048576,-1\n\"S(1,3)\",,-1\n",
		Markdown: "| game     | heaps |\n| -------- | ----: |\n| 0.6\\[1\\] |  2^20 |\n| S(1,3)   |     - |\n\n100% of  \n\\[1\\]\n",
		LaTeX: `\begin{tabular}{lr}
\toprule
game       &    heaps \\
\midrule
0.6{[}1{]} & $2^{20}$ \\
S(1,3)     &       -- \\
\bottomrule
\end{tabular}}
\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi
\noindent\usebox0\par\smallskip
\noindent 100\% of\\
{[}1{]}\par`,
	} {
		if got := written(t, format, rows...); !strings.Contains(got, want) {
			t.Errorf("%s: got\n%s\nwant\n%s", format, got, want)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const name = "=a|<b>\n\\c_$&--é"
	for format, want := range map[Format]string{
		Terminal: `=a|<b> \c_$&--é`,
		CSV:      "\"'" + name + "\"",
		Markdown: `=a\|\<b\> \\c\_\$\&--é`,
		LaTeX:    `=a\textbar{}\textless{}b\textgreater{} \textbackslash{}c\_\$\&-{}-(U+00E9)`,
	} {
		if got := written(t, format, entry{name: name}); !strings.Contains(got, want) {
			t.Errorf("%s: no %s in\n%s", format, want, got)
		}
	}
}

func TestLongLaTeXTableBreaksIntoPages(t *testing.T) {
	got := written(t, LaTeX, make([]entry, 2*rowsPerPage+1)...)
	if strings.Count(got, `\toprule`) != 3 || strings.Count(got, " & ") != 2*rowsPerPage+1+3 {
		t.Errorf("want three tabulars with every row:\n%s", got)
	}
}
