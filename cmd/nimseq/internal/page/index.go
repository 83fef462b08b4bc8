package page

import (
	_ "embed"
	"html/template"
	"io"
	"net/url"

	"nimseq/cmd/nimseq/internal/tabular"
)

// Index is a page with a table of games.
type Index struct {
	Title, Footer string
	Table         tabular.Shown
	// Paths has for each row the page that its first cell links to, relative and with forward slashes, or "".
	Paths []string
}

//go:embed index.html
var indexLayout string

// Write writes the page.
func (x *Index) Write(w io.Writer) error {
	link := func(path string) string { return (&url.URL{Path: path}).String() }
	t, err := template.New("index").Funcs(template.FuncMap{"link": link}).Parse(head + indexLayout)
	if err != nil {
		return err
	}
	return t.Execute(w, x)
}
