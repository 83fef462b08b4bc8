package game

import "slices"

// Standard returns the game's standard form (Winning Ways, chapter 4) and the shift between them:
// G(n + shift) of g is G(n) of form, and the heaps of g below shift have value 0. Games with one
// standard form are one game; 0.007 and 0.04 both have 0.11337, with shifts 2 and 3.
//
// A game is its own form if heap 1 has a move. So is one that the rule does not cover: a game with
// no move, one with a split that must be unequal, one spelled as a set, and one whose form would
// have more digits than a code may.
func (g Game) Standard() (form Game, shift uint64) {
	if !g.hasCousins() || g.Leaves() == 0 {
		return g, 0
	}
	for form = g; !form.takesOne(); shift++ {
		if form = form.cousin(); form.places()+uint64(len(form.cycle)) > 1+maxDigits {
			return g, 0
		}
	}
	return form, shift
}

// hasCousins reports whether the game is a code that is spelled as one, and has no split that must be unequal.
func (g Game) hasCousins() bool {
	isCode := g.set == nil && g.places() <= 1+maxDigits && g.String() != g.setSpelling()
	return isCode && !slices.ContainsFunc(g.ThroughCycle(), func(m Move) bool { return m.Unequal })
}

// takesOne reports whether heap 1 has a move.
func (g Game) takesOne() bool {
	for m := range g.Moves(1) {
		if m.Removed == 1 && m.Leaves&LeaveNone != 0 {
			return true
		}
	}
	return false
}

// cousin is the same game with one counter less in every heap. A heap of one has no move, so it
// becomes no heap: a move that left k heaps now leaves at most k, and removes k - 1 counters more.
func (g Game) cousin() Game {
	const mostHeapsLeft = 3
	// From this place on, every digit comes from the cycle alone.
	head := g.places() + mostHeapsLeft - 1
	digits := make([]digit, head+uint64(len(g.cycle)))
	for m := range g.Moves(uint64(len(digits))) {
		for left := range uint64(mostHeapsLeft + 1) {
			if place := m.Removed + left - 1; m.Leaves&(1<<left) != 0 && place < uint64(len(digits)) {
				digits[place].leaves |= 2<<left - 1
			}
		}
	}
	return fromDigits(digits[:head], digits[head:])
}
