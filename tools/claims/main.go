// Command claims renews the tables of docs/results.md from the atlas and the committed receipts.
// Its test fails while the page says anything else. Run it from the top of the source:
//
//	go run ./tools/claims
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nimseq/checkpoint"
)

func main() {
	log.SetFlags(0)
	page, err := renewedPage("docs")
	if err == nil {
		err = checkpoint.WriteFile(filepath.Join("docs", pageName), []byte(page))
	}
	if err != nil {
		log.Fatal("claims: ", err)
	}
}

const pageName = "results.md"

// table is known on the page by its heading row.
type table struct {
	heading string
	rows    []string
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, "| "+strings.Join(cells, " | ")+" |") }

// renewedPage returns the page in docs, with the rows that its tables should have.
func renewedPage(docs string) (string, error) {
	text, err := os.ReadFile(filepath.Join(docs, pageName))
	if err != nil {
		return "", err
	}
	tables, err := allTables(docs)
	if err != nil {
		return "", err
	}
	lines := strings.Split(string(text), "\n")
	for _, t := range tables {
		at := slices.Index(lines, t.heading)
		if at < 0 {
			return "", fmt.Errorf("%s has no table that starts %q", pageName, t.heading)
		}
		first := at + 2 // Past the heading's rule.
		end := first
		for end < len(lines) && strings.HasPrefix(lines[end], "|") {
			end++
		}
		lines = slices.Replace(lines, first, end, t.rows...)
	}
	return strings.Join(lines, "\n"), nil
}
