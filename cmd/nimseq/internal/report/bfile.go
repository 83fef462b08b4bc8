package report

import (
	"fmt"
	"strings"

	"nimseq/cmd/nimseq/internal/quantity"
)

// The sequences that a report exports.
const (
	RecordValues = "record-values"
	RecordHeaps  = "record-heaps"
	RareHeaps    = "rare-heaps"
	Zeros        = "zeros"
)

// Sequence is a list of terms drawn from heaps 0 to Heaps-1.
type Sequence struct {
	Game  string   `json:"game"`
	Name  string   `json:"sequence"`
	Heaps uint64   `json:"heaps"`
	Terms []uint64 `json:"terms"`
	// Total exceeds the number of Terms where only the first are kept.
	Total uint64 `json:"total"`
	// Header has the lines of comment that go above the terms.
	Header []string `json:"-"`
}

// Sequence returns one of the sequences that a report exports. Heap 0 is the first term of each list of heaps.
func (r *Report) Sequence(name string) (Sequence, error) {
	s := Sequence{Game: *r.Game, Name: name, Heaps: r.Heaps, Terms: []uint64{}}
	switch name {
	case RecordValues:
		for _, record := range r.Records {
			s.Terms = append(s.Terms, uint64(record.Value))
		}
	case RecordHeaps:
		for _, record := range r.Records {
			s.Terms = append(s.Terms, record.Heap)
		}
	case RareHeaps:
		if r.Space == nil {
			return s, fmt.Errorf("%s shows no sparse space in %s, so no heap is rare", *r.Game, quantity.Plural(r.Heaps, "heap"))
		}
		s.Terms = append(s.Terms, 0)
		for _, rare := range r.rare {
			s.Terms = append(s.Terms, rare.Heap)
		}
	case Zeros:
		if len(r.Counts) > 0 {
			s.Terms, s.Total = r.Zeros, r.Counts[0]
		}
	}
	s.Total = max(s.Total, uint64(len(s.Terms)))
	return s, nil
}

// meanings define the sequences for a reader of their b-files.
var meanings = map[string]string{
	RecordValues: "Record Sprague-Grundy values",
	RecordHeaps:  "Heaps with a record Sprague-Grundy value",
	RareHeaps:    "Heap 0 and the rare heaps",
	Zeros:        "Heaps of Sprague-Grundy value 0",
}

// BFileHeader says what a sequence of a run is, how far it was sought, and by whom if there is an author.
func (r *Report) BFileHeader(s Sequence, author string) []string {
	what := meanings[s.Name] + " in " + r.Title()
	if s.Name == RareHeaps {
		what += ", under mask " + r.MaskText()
	}
	if s.Name == RareHeaps && r.Space.ByPosition {
		what += " by position"
	}
	extent := fmt.Sprintf("These are all the terms from heaps below %d.", s.Heaps)
	if listed := uint64(len(s.Terms)); listed < s.Total {
		extent = fmt.Sprintf("These are the first of %d terms from heaps below %d.", s.Total, s.Heaps)
	}
	if author != "" {
		author = " by " + author
	}
	return []string{what + ".", fmt.Sprintf("Table of n, a(n) for n = 1..%d.", len(s.Terms)), extent,
		"Computed" + author + " with " + r.Run.versions() + r.Run.lastDay() + "."}
}

// Text gives the terms as an OEIS b-file, numbered from 1.
func (s Sequence) Text() string {
	var text strings.Builder
	for _, line := range s.Header {
		fmt.Fprintf(&text, "# %s\n", line)
	}
	for i, term := range s.Terms {
		fmt.Fprintf(&text, "%d %d\n", i+1, term)
	}
	return text.String()
}
