// Package given is the path that computes nothing: it takes values that have been proved elsewhere.
//
// Games with one reduced form have the same values under a shift, so one of them is computed and the others
// copy it. The values are right because the other run proved them. They come without their witnesses, so the
// state claims no depth for them. A heap costs a few nanoseconds, in one pass: read into the tape, and commit.
package given

import (
	"context"
	"math"

	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/tape"
)

// Source is the values of a game's first Heaps heaps. The zero Source has none.
type Source struct {
	Heaps  uint64
	Values proved.History
	// Depth is how deep witnesses have lain, and so how long a window going on alone will want.
	Depth uint64
}

// Path takes the heaps of a Source.
type Path struct {
	state  *proved.Access
	source Source
}

// New returns the path for a source.
func New(state *proved.Access, source Source) *Path { return &Path{state, source} }

// Cost is nothing while the source lasts.
func (p *Path) Cost(uint64) float64 {
	if p.state.View().Heaps < p.source.Heaps {
		return 0
	}
	return math.Inf(1)
}

// Advance commits the heaps up to the tape's next edge.
func (p *Path) Advance(ctx context.Context, end uint64) error {
	if err := p.state.Reserve(0); err != nil {
		return err
	}
	p.state.Begin()
	v := p.state.View()
	drafts := v.Tape.Span(v.Heaps, min(end, p.source.Heaps, tape.RoundUp(v.Heaps+1, tape.Edge)))
	if err := p.source.Values.Values(ctx, v.Heaps, drafts); err != nil {
		return err
	}
	to := v.Heaps + uint64(len(drafts))
	return p.state.Commit(proved.Proof{To: to, Depth: min(p.source.Depth, to/2), Unwitnessed: true})
}
