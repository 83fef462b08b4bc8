// Package narrate puts a solved position into words.
package narrate

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/dustin/go-humanize/english"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine/sequence"
)

// Position is the result of move.
type Position struct {
	*sequence.Position
	Explanations []*sequence.Explanation `json:"explanations,omitempty"`
	// MostOptions is how many options Text gives for each explanation.
	MostOptions int `json:"-"`
}

func series(heaps []*big.Int) string {
	words := make([]string, len(heaps))
	for i, heap := range heaps {
		words[i] = quantity.Big(heap)
	}
	return english.WordSeries(words, "and")
}

// Text describes the position.
func (p *Position) Text() string {
	var b strings.Builder
	terms := make([]string, len(p.Values))
	for i, v := range p.Values {
		terms[i] = v.String()
	}
	if len(terms) == 1 {
		fmt.Fprintf(&b, "A heap of %s has value %d.\n", series(p.Heaps), p.Value)
	} else {
		fmt.Fprintf(&b, "Heaps of %s have value %s = %d.\n", series(p.Heaps), strings.Join(terms, " xor "), p.Value)
	}
	switch {
	case p.Value.Sign() == 0:
		b.WriteString("The player to move loses: there is no winning move.\n")
	case !p.Complete:
		b.WriteString("The player to move wins. Some winning moves (--all looks for every one):\n")
	case len(p.Moves) == 1:
		b.WriteString("The player to move wins. The only winning move:\n")
	default:
		fmt.Fprintf(&b, "The player to move wins. All %s winning moves:\n", quantity.Count(len(p.Moves)))
	}
	for _, m := range p.Moves {
		fmt.Fprintf(&b, "  %s\n", m)
	}
	for _, e := range p.Explanations {
		explain(&b, e, p.MostOptions)
	}
	return b.String()
}

func explain(b *strings.Builder, e *sequence.Explanation, most int) {
	heap := quantity.Big(e.Heap)
	switch {
	case len(e.Options) == 0:
		fmt.Fprintf(b, "\nA heap of %s has no option, so its value is 0.\n", heap)
		return
	case e.Complete:
		fmt.Fprintf(b, "\nThe options of a heap of %s:\n", heap)
	default:
		fmt.Fprintf(b, "\nThe options of a heap of %s, one for each value:\n", heap)
	}
	width := len(e.Values[len(e.Values)-1].String())
	for _, m := range e.Options[:min(most, len(e.Options))] {
		fmt.Fprintf(b, "  value %*d: %s\n", width, m.Value, m)
	}
	if more := len(e.Options) - most; more > 0 {
		fmt.Fprintf(b, "  and %s more (--all shows them)\n", quantity.Count(more))
	}
	verb := "are"
	if !e.AllValues {
		verb = "include"
	}
	fmt.Fprintf(b, "Their values %s %s. The least that no option has, the mex, is %d.\n", verb, ranges(e.Values), e.Mex)
}

// ranges writes increasing values with long runs shortened: 0 to 5, 7, 8.
func ranges(values []*big.Int) string {
	one := big.NewInt(1)
	var words []string
	for i := 0; i < len(values); i++ {
		word, end := values[i].String(), i
		for end+1 < len(values) && new(big.Int).Sub(values[end+1], values[end]).Cmp(one) == 0 {
			end++
		}
		if end > i+3 {
			word, i = fmt.Sprintf("%s to %d", word, values[end]), end
		}
		words = append(words, word)
	}
	return strings.Join(words, ", ")
}
