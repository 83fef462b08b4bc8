package space

import (
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/game"
)

// Discoveries picks the rare heaps from heap `from` on that are worth an announcement, as engine.LateRareHeap describes them.
func Discoveries(g game.Game, sp checkpoint.Space, from uint64) (late []checkpoint.Heap) {
	const lateFrom, neighbours = 1 << 20, 3
	rule, _ := g.Octal()
	for i, h := range slices.Backward(sp.Rare) {
		if h.Heap < max(from, lateFrom) {
			break
		}
		alone := i <= neighbours || sp.Rare[i-neighbours-1].Heap <= h.Heap/2
		if alone && !OnlyAwaitsMask(rule, sp.Counts, h) {
			late = append(late, h)
		}
	}
	slices.Reverse(late)
	return late
}
