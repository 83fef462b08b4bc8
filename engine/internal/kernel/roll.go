package kernel

type hashKernels interface {
	// Roll takes whole rows of Lanes values, at least one: each doubles the hashes and is added to them.
	// It stops after the first row that leaves a hash in low to low+span, and returns the number of values taken.
	Roll(hashes *[Lanes]uint16, values []uint16, low, span uint16) int
}

func (portable) Roll(hashes *[Lanes]uint16, values []uint16, low, span uint16) int {
	for done := 0; done < len(values); done += Lanes {
		// A hash in range makes the difference negative.
		var hit int32
		for lane, v := range (*[Lanes]uint16)(values[done:]) {
			h := 2*hashes[lane] + v
			hashes[lane] = h
			hit |= int32(h-low) - int32(span) - 1
		}
		if hit < 0 {
			return done + Lanes
		}
	}
	return len(values)
}
