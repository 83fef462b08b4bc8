package kernel

import "slices"

const (
	// CoverHeaps is the number of heaps that Cover takes; the last word of its bitset is scratch.
	CoverHeaps = 8*coverBytes - 64
	coverBytes = 256

	// ProbeLanes heaps test ProbeRounds candidates each in one call of Probe.
	ProbeLanes  = 32
	ProbeRounds = 6
)

// Covered is the bitset that Cover adds to.
type Covered = [coverBytes]byte

// Candidates are the values that Probe tests.
type Candidates = [ProbeRounds][ProbeLanes]uint16

// Sources lists places in a bitset at any bit offset. It starts with the number of places for each
// of the eight shifts, and goes on with their byte offsets, shift by shift.
type Sources []int32

// Add returns the list with one more place, `bit` bits from the origin.
func (s Sources) Add(bit int) Sources {
	if len(s) == 0 {
		s = make(Sources, 8)
	}
	end := 8
	for _, count := range s[:bit&7+1] {
		end += int(count)
	}
	s[bit&7]++
	return slices.Insert(s, end, int32(bit>>3))
}

type sieveKernels interface {
	// Cover ORs into hit the bits of sets from each source on, with the origin at byte `at`.
	// The list is not empty.
	Cover(hit *Covered, sets []byte, at int, sources Sources)
	// Probe overwrites candidate [r][i] with 0 if some tap turns values[at+i+Offset] into it,
	// and with another number if none does.
	Probe(candidates *Candidates, values []uint16, at int, taps []Tap)
}

func (portable) Cover(hit *Covered, sets []byte, at int, sources Sources) {
	offsets := sources[8:]
	for shift, count := range sources[:8] {
		var sum [coverBytes / 8]uint64
		for _, offset := range offsets[:count] {
			source := (*Covered)(sets[at+int(offset):])
			for i := range sum {
				sum[i] |= word(source[:], 8*i)
			}
		}
		offsets = offsets[count:]
		for i := range CoverHeaps / 64 {
			putWord(hit[:], 8*i, word(hit[:], 8*i)|sum[i]>>shift|sum[i+1]<<(64-shift))
		}
	}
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
