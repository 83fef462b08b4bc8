// Package compare holds a table, or another run, against a game's values.
package compare

import (
	"fmt"
	"math/big"
	"strings"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine/sequence"
)

// Result is the outcome of a comparison.
type Result struct {
	Game string `json:"game"`
	// Kind is what the other side was taken for: "list", "values", "counts", "terms", "game" or "run".
	Kind string `json:"kind"`
	// Reading is the way in which a file was read, by its name for --as.
	Reading string `json:"reading,omitempty"`
	Match   bool   `json:"match"`
	// Agreed counts the entries that agree before the first difference. They lie among
	// heaps FirstHeap to LastHeap.
	Agreed    uint64   `json:"agreed"`
	FirstHeap *big.Int `json:"first_heap"`
	LastHeap  *big.Int `json:"last_heap"`
	// Unchecked counts the entries beyond the heaps at hand.
	Unchecked  uint64      `json:"unchecked"`
	Difference *Difference `json:"first_difference"`
	// Offset, added to each of the file's heaps, makes it match. A list is taken to start at heap 0.
	Offset *int64   `json:"offset"`
	Notes  []string `json:"notes"`
	// Ours and Theirs name the two sides for Text.
	Ours, Theirs string `json:"-"`

	// likeness is the share of entries that agree in a table that does not match.
	likeness float64
}

// Difference is where the two sides part: at a Heap, in the count of a Value, or at a Term of a list of heaps or records.
type Difference struct {
	Heap   *big.Int `json:"heap,omitempty"`
	Value  *uint64  `json:"value,omitempty"`
	Term   uint64   `json:"term,omitempty"`
	Column int      `json:"column,omitempty"`
	Line   int      `json:"line,omitempty"`
	Ours   uint64   `json:"ours"`
	Theirs uint64   `json:"theirs"`
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// newResult is a result about heaps first to last, so far without a match.
func newResult(s *sequence.Sequence, kind string, first, last uint64) *Result {
	return &Result{Game: s.Game().String(), Kind: kind, FirstHeap: whole(first), LastHeap: whole(last), Notes: []string{}}
}

func whole(n uint64) *big.Int { return new(big.Int).SetUint64(n) }

func span(first, last *big.Int) string {
	if first.Cmp(last) == 0 {
		return "heap " + quantity.Big(first)
	}
	return fmt.Sprintf("heaps %s to %s", quantity.Big(first), quantity.Big(last))
}

// place says where in a file the difference is, if anywhere.
func (d *Difference) place() string {
	switch {
	case d.Line > 0 && d.Column > 0:
		return fmt.Sprintf(" (line %d, column %d)", d.Line, d.Column)
	case d.Line > 0:
		return fmt.Sprintf(" (line %d)", d.Line)
	}
	return ""
}

// Text describes the result.
func (r *Result) Text() string {
	var b strings.Builder
	d, heaps := r.Difference, span(r.FirstHeap, r.LastHeap)
	switch {
	case d == nil && !r.Match:
		fmt.Fprintf(&b, "%s does not match %s.\n", r.Theirs, r.Ours)
	case d == nil && r.Kind == "counts":
		fmt.Fprintf(&b, "%s matches %s: the count of every value over %s.\n", r.Theirs, r.Ours, heaps)
	case d == nil && r.Kind == "terms":
		fmt.Fprintf(&b, "%s matches %s: %s, from %s.\n", r.Theirs, r.Ours, quantity.Plural(r.Agreed, "term"), heaps)
	case d == nil:
		fmt.Fprintf(&b, "%s matches %s: %s, %s.\n", r.Theirs, r.Ours, quantity.Plural(r.Agreed, "value"), heaps)
	default:
		switch {
		case d.Heap != nil:
			fmt.Fprintf(&b, "First difference at heap %s", quantity.Big(d.Heap))
		case d.Value != nil:
			fmt.Fprintf(&b, "First difference in the count of value %d over %s", *d.Value, heaps)
		default:
			fmt.Fprintf(&b, "First difference at term %s", quantity.Count(d.Term))
		}
		fmt.Fprintf(&b, ": %s has %s, and %s has %s%s.\n", r.Ours, quantity.Count(d.Ours), r.Theirs, quantity.Count(d.Theirs), d.place())
		if r.Agreed > 0 && d.Heap != nil {
			fmt.Fprintf(&b, "They agree on %s before it.\n", quantity.Plural(r.Agreed, "value"))
		}
	}
	for _, note := range r.Notes {
		b.WriteString(note + "\n")
	}
	return b.String()
}
