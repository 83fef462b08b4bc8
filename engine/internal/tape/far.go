package tape

// FarTap is a tap whose lag is too long for a path's own rings. It gives heap n the option G(n - Lag) xor Value,
// from plain values, which Source holds for every heap that the path may draft.
type FarTap struct {
	Lag   uint64
	Value uint16
	// EqualAt is the heap that this tap would split into two equal parts, if its move forbids that, or else 0.
	EqualAt uint64
	Source  *Tape
}

// Option returns the value of the tap's split of heap n, if that is a move.
func (f *FarTap) Option(n uint64) (v uint16, legal bool) {
	if n <= f.Lag || n == f.EqualAt {
		return 0, false
	}
	return f.Source.At(n-f.Lag) ^ f.Value, true
}

// Others returns the values of the tap's other parts for the heaps from `from` on, up to `to` or to where its source wraps.
// The heaps must be above its lag.
func (f *FarTap) Others(from, to uint64) []uint16 { return f.Source.Span(from-f.Lag, to-f.Lag) }
