package kernel

// In one call of Probe, ProbeLanes heaps test ProbeRounds candidates each.
const (
	ProbeLanes  = 32
	ProbeRounds = 6
)

// Candidates are the values that Probe tests.
type Candidates = [ProbeRounds][ProbeLanes]uint16

type probeKernels interface {
	// Probe overwrites candidate [r][i] with 0 if some tap turns values[at+i+Offset] into it,
	// and with another number if none does.
	Probe(candidates *Candidates, values []uint16, at int, taps []Tap)
}

func (portable) Probe(candidates *Candidates, values []uint16, at int, taps []Tap) {
	var givenAt [1 << 16]uint8
	for lane := range ProbeLanes {
		stamp := uint8(lane + 1)
		for _, t := range taps {
			givenAt[values[at+lane+int(t.Offset)]^uint16(t.Xor)] = stamp
		}
		for r := range candidates {
			candidates[r][lane] = uint16(givenAt[candidates[r][lane]] ^ stamp)
		}
	}
}
