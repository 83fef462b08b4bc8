// Package game holds the rules of heap games, their spellings, and the mex by definition.
package game

import (
	"fmt"
	"strings"
)

// Game is the rule of one heap game under normal play.
type Game struct {
	spelling string
	octal    Octal
}

// Parse reads a game from any of its spellings.
func Parse(text string) (Game, error) {
	code := text
	if text == "grundy" {
		code = "4!.0"
	}
	var o Octal
	code, ones := strings.CutSuffix(code, "[1]")
	place := uint64(0)
	for _, c := range code {
		switch {
		case c == '.':
		case c == '!' && len(o.Moves) > 0:
			o.Moves[len(o.Moves)-1].Unequal = true
		case c >= '0' && c <= '7':
			if c != '0' {
				o.Moves = append(o.Moves, Move{Removed: place, Leaves: uint8(c - '0')})
			}
			place++
		default:
			return Game{}, fmt.Errorf("%q is not a game", text)
		}
	}
	if ones {
		o.OnesFrom = place
	}
	return Game{spelling: text, octal: o}, nil
}

// String is the canonical spelling.
func (g Game) String() string { return g.spelling }

// Octal returns the game as a finite octal code, or one that ends in 1s, if it is one.
func (g Game) Octal() (Octal, bool) { return g.octal, true }

// Values returns G(0) to G(heaps-1), each as the mex of all its options.
func (g Game) Values(heaps int) []uint32 {
	values := make([]uint32, heaps)
	seenAt := make([]int, 2*heaps+2)
	for n := range values {
		if g.octal.TakesWhole(uint64(n)) {
			seenAt[0] = n + 1
		}
		for _, m := range g.octal.Moves {
			rest := n - int(m.Removed)
			if m.Leaves&LeaveOne != 0 && rest > 0 {
				seenAt[values[rest]] = n + 1
			}
			for a := 1; m.Leaves&LeaveTwo != 0 && 2*a <= rest; a++ {
				if !m.Unequal || 2*a != rest {
					seenAt[values[a]^values[rest-a]] = n + 1
				}
			}
		}
		for seenAt[values[n]] == n+1 {
			values[n]++
		}
	}
	return values
}
