// Package compare holds a table, or another run, against a game's values.
package compare

import (
	"fmt"
	"strings"

	"nimseq/cmd/nimseq/internal/quantity"
)

// Result is the outcome of a comparison.
type Result struct {
	Game string `json:"game"`
	// Kind is what the other side was taken for: "list", "values", "counts", "game" or "run".
	Kind  string `json:"kind"`
	Match bool   `json:"match"`
	// Agreed counts the entries that agree before the first difference. They lie among
	// heaps FirstHeap to LastHeap.
	Agreed    uint64 `json:"agreed"`
	FirstHeap uint64 `json:"first_heap"`
	LastHeap  uint64 `json:"last_heap"`
	// Unchecked counts the entries beyond the heaps at hand.
	Unchecked  uint64      `json:"unchecked"`
	Difference *Difference `json:"first_difference"`
	// Offset, added to each of the file's heaps, makes it match. A list is taken to start at heap 0.
	Offset *int64   `json:"offset"`
	Notes  []string `json:"notes"`
}

// Difference is where the two sides part: at a Heap, or in the count of a Value.
type Difference struct {
	Heap   *uint64 `json:"heap,omitempty"`
	Value  *uint64 `json:"value,omitempty"`
	Line   int     `json:"line,omitempty"`
	Ours   uint64  `json:"ours"`
	Theirs uint64  `json:"theirs"`
}

func (r *Result) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

func span(first, last uint64) string {
	if first == last {
		return "heap " + quantity.Count(first)
	}
	return fmt.Sprintf("heaps %s to %s", quantity.Count(first), quantity.Count(last))
}

// Text describes the result, given the names of the two sides.
func (r *Result) Text(ours, theirs string) string {
	var b strings.Builder
	d, heaps := r.Difference, span(r.FirstHeap, r.LastHeap)
	switch {
	case d == nil && !r.Match:
		fmt.Fprintf(&b, "%s does not match %s.\n", theirs, ours)
	case d == nil && r.Kind == "counts":
		fmt.Fprintf(&b, "%s matches %s: the count of every value over %s.\n", theirs, ours, heaps)
	case d == nil:
		fmt.Fprintf(&b, "%s matches %s: %s, %s.\n", theirs, ours, quantity.Plural(r.Agreed, "value"), heaps)
	default:
		line := ""
		if d.Line > 0 {
			line = fmt.Sprintf(" (line %d)", d.Line)
		}
		if d.Heap != nil {
			fmt.Fprintf(&b, "First difference at heap %s", quantity.Count(*d.Heap))
		} else {
			fmt.Fprintf(&b, "First difference in the count of value %d over %s", *d.Value, heaps)
		}
		fmt.Fprintf(&b, ": %s has %s, and %s has %s%s.\n", ours, quantity.Count(d.Ours), theirs, quantity.Count(d.Theirs), line)
		if r.Agreed > 0 && d.Heap != nil {
			fmt.Fprintf(&b, "They agree on %s before it.\n", quantity.Plural(r.Agreed, "value"))
		}
	}
	for _, note := range r.Notes {
		b.WriteString(note + "\n")
	}
	return b.String()
}
