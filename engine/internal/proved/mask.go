package proved

import (
	"context"
	"slices"

	"nimseq/engine/internal/space"
)

// ReviseMask chooses the mask anew at each power of two, and changes it only for a better one.
func (s *State) ReviseMask(ctx context.Context) error {
	v := &s.view
	if v.Heaps&(v.Heaps-1) != 0 || v.Heaps == s.revised || len(v.Splits) == 0 {
		return nil
	}
	if mask, better := s.betterMask(v.Counts); better {
		rare, err := s.listRare(ctx, mask)
		if err != nil {
			return err
		}
		v.Mask, v.Rare = mask, rare
		s.remasked()
	}
	s.revised = v.Heaps
	return nil
}

// chooseTopBit settles the mask's bit for the highest bit of the values. A mask only guesses the bits above the values
// that it was chosen for, and a wrong guess would make the first heap with such a value rare, however late it came.
func (s *State) chooseTopBit() {
	v := &s.view
	top := uint16(PowerOfTwo(uint64(len(v.Counts[0]))) / 2)
	if !v.Sparse() || top <= v.Mask.Pivot() {
		return
	}
	for parity, byValue := range v.Counts {
		for value := int(top); value < len(byValue); value++ {
			if byValue[value] > 0 && v.Mask.Common(uint16(value), uint64(parity)) {
				return
			}
		}
	}
	v.Mask.Bits ^= top
	v.Rare = slices.DeleteFunc(slices.Clone(v.Rare), func(r space.Rare) bool { return r.Value >= top })
	s.remasked()
}

// remasked forgets all that was known only under the mask before.
func (s *State) remasked() {
	s.view.Far, s.far = nil, farTaps{spill: s.far.spill}
	s.depthFrom, s.drafter = s.view.Heaps, nil
}

func (s *State) betterMask(counts [2][]uint64) (mask space.Mask, better bool) {
	mask = space.Choose(s.setting.Rule, counts)
	return mask, mask.RareHeaps(counts) < s.view.Mask.RareHeaps(counts)
}

// listRare reads the values until it has met as many rare heaps as the counts promise.
func (s *State) listRare(ctx context.Context, mask space.Mask) ([]space.Rare, error) {
	heaps, promised := s.view.Heaps, rareWithoutZero(mask, s.view.Counts)
	rare, buffer := make([]space.Rare, 0, promised), make([]uint16, min(heaps, 1<<20))
	for from := uint64(0); uint64(len(rare)) < promised && from < heaps; from += uint64(len(buffer)) {
		values := buffer[:min(uint64(len(buffer)), heaps-from)]
		if err := s.read(ctx, from, values); err != nil {
			return nil, err
		}
		rare = appendRare(rare, mask, from, values)
	}
	return rare, nil
}

// rareWithoutZero is the length of the list of rare heaps that goes with these counts.
func rareWithoutZero(mask space.Mask, counts [2][]uint64) uint64 {
	rare := mask.RareHeaps(counts)
	if rare > 0 && !mask.Common(0, 0) {
		rare--
	}
	return rare
}
