package phase

import (
	"context"
	"slices"
)

// stray is what one of the first heaps of a block gets by splitting a row of the block before, by band.
type stray struct {
	slot   int
	labels []uint32
}

// findStrays tries every split of the few numbers of counters that lie before the block's rows.
func (b *block) findStrays(ctx context.Context, values []uint16) error {
	b.strays = b.strays[:0]
	for back := 1; back <= slices.Max(b.shifts) && back < b.filed*b.span() && ctx.Err() == nil; back++ {
		var given [allLabels]bool
		rest := b.filed*b.span() - back
		for a, v := range values[1 : rest/2+1] {
			given[v^values[rest-1-a]] = true
		}
		labels := make([]uint32, b.bands)
		for label, v := range b.labels.value[:b.bands*bandLabels] {
			if given[v] {
				labels[label/bandLabels] |= 1 << (label % bandLabels)
			}
		}
		for _, shift := range b.shifts {
			if offset := shift - back; offset >= 0 && offset < b.span() {
				b.strays = append(b.strays, stray{b.slot(offset), labels})
			}
		}
	}
	return ctx.Err()
}
