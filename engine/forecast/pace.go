package forecast

import "math"

// Pace is how fast a live run is going.
type Pace struct {
	Heaps uint64
	// Rate is in heaps a second.
	Rate float64
	// Slowing says that the game splits heaps and has no sparse space, so that each heap takes longer than the last.
	Slowing bool
}

// SecondsTo is about the time in which the run will have so many heaps.
func (p Pace) SecondsTo(heaps uint64) float64 {
	from, to := float64(max(p.Heaps, 1)), float64(max(heaps, p.Heaps, 1))
	if !p.Slowing {
		return (to - from) / p.Rate
	}
	power := 1 + (hopeful.phasePower+fearful.phasePower)/2
	return from / p.Rate * (math.Pow(to/from, power) - 1) / power
}
