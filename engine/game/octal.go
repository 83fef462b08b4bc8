package game

// The bits of an octal digit say what a move may leave.
const (
	LeaveNone = 1 // nothing
	LeaveOne  = 2 // one heap
	LeaveTwo  = 4 // two non-empty heaps
)

// Move is the rule for removing one number of counters.
type Move struct {
	Removed uint64
	// Leaves is the digit: a non-empty set of LeaveNone, LeaveOne and LeaveTwo.
	Leaves uint8
	// Unequal forbids a split into two heaps of one size.
	Unequal bool
}

// Octal is a finite octal code, or one that ends in 1s for ever: the games that a run takes.
type Octal struct {
	// Moves holds the non-zero digits, in order of Removed.
	Moves []Move
	// OnesFrom, unless 0, is the least heap from which on every heap may be taken whole.
	// It is greater than every Removed.
	OnesFrom uint64
}

// Reach is t: the place of the last non-zero digit, or of the last one before endless 1s.
func (o Octal) Reach() uint64 {
	switch {
	case o.OnesFrom > 0:
		return o.OnesFrom - 1
	case len(o.Moves) > 0:
		return o.Moves[len(o.Moves)-1].Removed
	}
	return 0
}

// Splits returns the moves that may leave two heaps.
func (o Octal) Splits() []Move {
	var splits []Move
	for _, m := range o.Moves {
		if m.Leaves&LeaveTwo != 0 {
			splits = append(splits, m)
		}
	}
	return splits
}

// TakesWhole reports whether heap n has a move that leaves nothing.
func (o Octal) TakesWhole(n uint64) bool {
	if n > o.Reach() {
		return o.OnesFrom > 0
	}
	for _, m := range o.Moves {
		if m.Removed == n {
			return m.Leaves&LeaveNone != 0
		}
	}
	return false
}
