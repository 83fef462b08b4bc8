package plain

import "slices"

const (
	// The list has at most mostParts parts, none beyond farthestPart, so that it stays in the cache.
	mostParts    = 1 << 11
	farthestPart = 1 << 16
)

// partList is the small parts that a search for witnesses tries first. Their choice bears on speed alone.
//
// Some common values are far more frequent than others, so splits taken in order give a few rare values over and
// over, and others hardly ever. The list takes the first heap of each common value, then the second of each, and
// so on, which gives all rare values much the same chance.
type partList struct {
	probes []probe
	span   uint64
	// opening is how many parts a search tries before it first looks at which values it still wants.
	opening int
	// end is above every part, and at most partsEnd of any heap not yet proved.
	end uint64
}

// reviseParts lists the parts again when those that may be used have become fewer, or a quarter more.
func (s *Solver) reviseParts() {
	end := min(s.partsEnd(s.proved), s.held.keep-min(s.held.keep, s.rule.Reach()), farthestPart)
	if len(s.splits) == 0 || s.parts.end <= end && end <= s.parts.end+s.parts.end/4 {
		return
	}
	kinds, _ := s.space.For(s.rule)
	var turns [][]tap
	met := map[uint16]int{}
	for a, v := range s.held.first()[:end] {
		// A rare part and a common one give a common value, which needs no witness.
		if a == 0 || !kinds.Common(uint64(a), v) || met[v] == mostParts {
			continue
		}
		if met[v] == len(turns) {
			turns = append(turns, nil)
		}
		turns[met[v]] = append(turns[met[v]], tap{lag: uint64(a), value: v})
		met[v]++
	}
	taps := slices.Concat(turns...)
	probes, span := layOut(taps[:min(len(taps), mostParts)])
	// A turn and a half is enough for most heaps, and later heaps share what one did not need.
	opening := min(len(probes), max(firstStride, (len(met)*3/2)&^7))
	s.parts = partList{probes: probes, span: span, opening: opening, end: end}
}
