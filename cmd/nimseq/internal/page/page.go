// Package page draws a sequence, or many, as a self-contained HTML page and as figures for print.
// Whatever the length of a run, every part has a bounded size: strips are cut short, and crowded charts become images.
package page

import (
	_ "embed"
	"html/template"
	"io"

	"nimseq/cmd/nimseq/internal/quantity"
)

// MaxSize is more bytes than any page has.
const MaxSize = 2_000_000

// Page is what is known of a sequence. Parts left empty are not drawn.
type Page struct {
	Title string
	// Verdict is the period or the bound, in a sentence.
	Verdict string
	Facts   []Fact
	Footer  string

	Heaps  uint64
	Period *Period
	// Bound is q, where every eventual period has preperiod + period > q, or 0.
	Bound uint64
	// Opening starts at the first heap. Later lies around the preperiod, or at the end of a search.
	Opening, Later Span
	// Repeat holds the values one period after the first ones of Later.
	Repeat []uint32
	// Exceptions are heaps whose value differs from the periodic continuation.
	// SomeExceptions says that there may be others among the heaps shown.
	Exceptions     []uint64
	SomeExceptions bool
	// Counts[v] is the number of heaps with value v.
	Counts []uint64
	// Totals are the counts over ever longer beginnings of the sequence.
	Totals []Total
	// Sparse says that Rare lists the rare heaps, and that all others are common.
	Sparse        bool
	Rare, Records []Point
}

// Fact is one row of the table under the verdict.
type Fact struct{ Label, Text string }

// Period is where the values repeat.
type Period struct{ Preperiod, Length, Saltus uint64 }

// Span holds the values from heap From on.
type Span struct {
	From   uint64
	Values []uint32
}

// Total holds the value counts of heaps 0 to Heaps-1.
type Total struct {
	Heaps  uint64
	Counts []uint64
}

// Point is a heap with its value.
type Point struct {
	Heap  uint64 `json:"heap"`
	Value uint32 `json:"value"`
}

// head opens every page.
//
//go:embed head.html
var head string

//go:embed page.html
var layout string

func layoutOf(body string) *template.Template {
	figures := template.FuncMap{"count": quantity.Count[uint64], "length": quantity.Count[int]}
	return template.Must(template.New("page").Funcs(figures).Parse(head + body))
}

// listed is the most rows that a table shows: the last ones.
const listed = 300

type list struct {
	Title string
	Of    int
	Rows  []Point
}

// Write writes the page.
func (p *Page) Write(w io.Writer) error {
	return layoutOf(layout).Execute(w, struct {
		*Page
		Strips []strip
		Charts []chart
		Lists  []list
	}{p, p.strips(), charts(p.figures(onScreen)), []list{
		{"Record values", len(p.Records), p.Records[max(len(p.Records)-listed, 0):]},
		{"Rare heaps", len(p.Rare), p.Rare[max(len(p.Rare)-listed, 0):]},
	}})
}
