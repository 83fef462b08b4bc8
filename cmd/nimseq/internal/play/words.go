package play

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"nimseq/cmd/nimseq/internal/quantity"
)

// String says the move in plain words.
func (m Move) String() string {
	heap, removed := quantity.Big(m.Heap), quantity.Big(m.Remove)
	switch {
	case len(m.Leave) == 0:
		return "take the whole heap of " + heap
	case m.Remove.Sign() == 0:
		return fmt.Sprintf("split the heap of %s into %s", heap, series(m.Leave))
	case len(m.Leave) == 1:
		return fmt.Sprintf("take %s from the heap of %s, leaving %s", removed, heap, series(m.Leave))
	}
	return fmt.Sprintf("take %s from the heap of %s, leaving heaps of %s", removed, heap, series(m.Leave))
}

func series(heaps []*big.Int) string {
	words := make([]string, len(heaps))
	for i, heap := range heaps {
		words[i] = quantity.Big(heap)
	}
	return english.WordSeries(words, "and")
}

// Text describes the position, with up to `most` options for each explanation.
func (p *Position) Text(most int) string {
	var b strings.Builder
	terms := make([]string, len(p.Values))
	for i, v := range p.Values {
		terms[i] = strconv.Itoa(int(v))
	}
	if len(terms) == 1 {
		fmt.Fprintf(&b, "A heap of %s has value %d.\n", series(p.Heaps), p.Value)
	} else {
		fmt.Fprintf(&b, "Heaps of %s have value %s = %d.\n", series(p.Heaps), strings.Join(terms, " xor "), p.Value)
	}
	switch {
	case p.Value == 0:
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
		e.write(&b, most)
	}
	return b.String()
}

func (e Explanation) write(b *strings.Builder, most int) {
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
	width := len(strconv.Itoa(int(e.Values[len(e.Values)-1])))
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
func ranges(values []uint32) string {
	var words []string
	for i := 0; i < len(values); i++ {
		word, end := strconv.Itoa(int(values[i])), i
		for end+1 < len(values) && values[end+1] == values[end]+1 {
			end++
		}
		if end > i+3 {
			word, i = fmt.Sprintf("%s to %d", word, values[end]), end
		}
		words = append(words, word)
	}
	return strings.Join(words, ", ")
}
