package game

import "slices"

// Reduced returns the game's standard form without its redundant moves, and the shift of Standard.
// It has the values of the standard form at every heap (docs/proofs.md), so games with one reduced
// form are one game: 0.5633 is 0.56, whose splits already give all that its last two digits add.
//
// A form that is no finite octal code, is spelled as a set, or has a split that must be unequal, is left as it is.
func (g Game) Reduced() (form Game, shift uint64) {
	form, shift = g.Standard()
	if !form.reducible() {
		return form, shift
	}
	values := form.Values(int(form.places()))
	digits := make([]digit, form.places())
	for _, m := range form.moves {
		d := m.digit()
		if form.splitsOffZero(m.Removed, values) {
			d.leaves &^= LeaveOne
		}
		if form.leavesZero(m.Removed, values) {
			d.leaves &^= LeaveNone
		}
		digits[m.Removed] = d
	}
	return fromDigits(digits, nil), shift
}

// reducible reports whether the theorems on redundant moves and on repetitions cover the game.
func (g Game) reducible() bool {
	return len(g.cycle) == 0 && g.Leaves()&LeaveThree == 0 && g.hasCousins()
}

// splitsOffZero reports whether a split can set a heap of value 0 aside, and so shorten any heap by k
// as if it had removed them.
func (g Game) splitsOffZero(k uint64, values []uint32) bool {
	return slices.ContainsFunc(g.moves, func(m Move) bool {
		return m.Leaves&LeaveTwo != 0 && m.Removed < k && values[k-m.Removed] == 0
	})
}

// leavesZero reports whether a heap has an option of value 0 besides being taken whole.
func (g Game) leavesZero(heap uint64, values []uint32) bool {
	for parts := range g.Options(heap) {
		var value uint32
		for _, part := range parts {
			value ^= values[part]
		}
		if len(parts) > 0 && value == 0 {
			return true
		}
	}
	return false
}
