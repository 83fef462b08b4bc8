package sift

import (
	"slices"
	"testing"

	"nimseq/engine/game"
	"nimseq/engine/internal/kernel"
)

func TestTheRunThatGivesScarceOptionsComesFirst(t *testing.T) {
	const heaps, part, scarce = 60_000, 20_000, 77
	values := make([]uint16, heaps)
	values[part] = scarce
	for _, k := range kernel.Available() {
		var s Splits
		var r Ranking
		var wanted kernel.Page
		wanted[scarce/64] = 1 << (scarce % 64)
		follow := func() { s.Follow(tapeAt(values, heaps, heaps), heaps, heaps, 3, 256, 0, 29_000) }
		follow()
		all := slices.Clone(s.runs)
		for n := range uint64(firstRanking) {
			r.Sample(k, &s, []game.Move{{Removed: 3}}, heaps-1-n, wanted, 0)
		}
		r.Prepare()
		r.Rank(&s)
		follow()
		if depth := s.Depth(1); depth < part || depth >= part+kernel.RunPairs {
			t.Errorf("%s: the first run ends at part %d, and so lacks part %d", k.Name(), depth, part)
		}
		if !slices.Equal(slices.Sorted(slices.Values(s.runs)), slices.Sorted(slices.Values(all))) {
			t.Errorf("%s: the new order has other runs", k.Name())
		}
	}
}
