package sequence

import (
	"context"
	"fmt"
	"math/big"
	"math/bits"

	"github.com/dustin/go-humanize"

	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/arithmetic"
	"nimseq/engine/internal/periodic"
)

const (
	// octalHeaps is the limit of an octal game. Work beyond it is too long to do without saves.
	octalHeaps = 1 << 36
	// A period can save all the work, so one is looked for first, in a small share of the heaps.
	leastProbe, mostProbe, probeShare = 1 << 11, 1 << 20, 32
	// valueBytes is the size of a value in memory.
	valueBytes = 4
)

// Limit returns the most heaps of a game that [New] computes. Only a proved period or a run goes further.
func Limit(g game.Game) uint64 {
	if _, ok := g.Octal(); ok {
		return octalHeaps
	}
	heaps, _ := g.Limit()
	return uint64(heaps)
}

// Reach returns a [*ReachError] unless every heap below end can be given. It may look for a period to get there.
// The other methods call it as they need, so it serves only to learn of a refusal before any output.
func (s *Sequence) Reach(ctx context.Context, end *big.Int) error {
	if err := checkHeap(end); err != nil {
		return err
	}
	within := end.IsUint64() && end.Uint64() <= s.limit
	if heaps := s.probeHeaps(end, within); heaps > 0 {
		if _, err := s.search(ctx, heaps); err != nil {
			return err
		}
	}
	switch {
	case s.proof == nil && !within:
		return &ReachError{Heap: new(big.Int).Sub(end, big.NewInt(1)), Game: s.game, Dir: s.dir(), Limit: s.limit, searched: s.searched}
	case s.proof != nil && end.Cmp(whole(s.proof.pattern().End())) > 0:
		return s.hold(ctx, s.proof.pattern().End())
	}
	return nil
}

// probeHeaps returns the heaps in which to look for a period on the way to heap `end`, or 0 if that would not pay.
func (s *Sequence) probeHeaps(end *big.Int, within bool) uint64 {
	switch {
	case s.proof != nil || s.run != nil || !s.isOctal() && !arithmetic.Covers(s.game):
		return 0
	case !within && s.searched < s.searchHeaps():
		return s.searchHeaps()
	case !within || end.Uint64() <= max(2*leastProbe, uint64(len(s.held))):
		return 0
	}
	if heaps := min(max(end.Uint64()/probeShare, leastProbe), mostProbe); heaps >= 2*s.searched {
		return heaps
	}
	return 0
}

// prepare is Reach for a caller that reads back and forth, up to a heap.
func (s *Sequence) prepare(ctx context.Context, heap *big.Int) error {
	if err := checkHeap(heap); err != nil {
		return err
	}
	end := plus(heap, 1)
	if err := s.Reach(ctx, end); err != nil || !end.IsUint64() || end.Uint64() <= uint64(len(s.held)) {
		return err
	}
	most := s.limit
	if s.proof != nil {
		most = s.proof.pattern().End()
	}
	// Doubling keeps a caller that asks for heap after heap from starting anew each time.
	return s.hold(ctx, min(most, max(end.Uint64(), min(2*uint64(len(s.held)), s.room()))))
}

// room is the most values that are kept in memory.
func (s *Sequence) room() uint64 { return s.opt.Resolve(0).Sub(budget.Values).Memory / valueBytes }

// hold keeps the first values of a game in memory, if they fit. A run can seek, and so needs none.
func (s *Sequence) hold(ctx context.Context, heaps uint64) error {
	if s.run != nil || heaps <= uint64(len(s.held)) || heaps > s.room() {
		return nil
	}
	values, err := s.source.All(ctx, 0, heaps)
	if err == nil {
		s.held = values
	}
	return err
}

// reader gives values from memory where it can.
func (s *Sequence) reader() periodic.Reader[uint32] {
	return func(ctx context.Context, from, to uint64, sink func([]uint32) error) error {
		switch {
		case to <= uint64(len(s.held)):
			return periodic.Held(s.held)(ctx, from, to, sink)
		case s.next.value != nil && from == s.next.heap && to == from+1:
			return sink(s.next.value)
		}
		return s.source(ctx, from, to, sink)
	}
}

func (s *Sequence) dir() string {
	if s.run == nil {
		return ""
	}
	return s.run.Dir
}

// ReachError says that a heap lies beyond those that a run has or that may be computed, and that
// no proved period leads to it.
type ReachError struct {
	Heap *big.Int
	Game game.Game
	// Dir is the run directory, or empty without one.
	Dir string
	// Limit is the number of heaps within reach.
	Limit uint64

	searched uint64
}

func (e *ReachError) Error() string {
	text := fmt.Sprintf("heap %s is out of reach: ", commas(e.Heap))
	if e.Dir != "" {
		return text + fmt.Sprintf("%s has %s heaps and no proved period", e.Dir, commas(whole(e.Limit)))
	}
	subject := e.Game.String()
	if e.searched > 0 {
		text, subject = text+fmt.Sprintf("%s has no proved period in its first %s heaps, and ", e.Game, count(e.searched)), "it"
	}
	if _, ok := e.Game.Octal(); ok || e.Limit < Limit(e.Game) {
		return text + fmt.Sprintf("the limit here is %s heaps", count(e.Limit))
	}
	_, growth := e.Game.Limit()
	return text + fmt.Sprintf("%s is computed in %s time, so its limit is %s heaps", subject, growth, commas(whole(e.Limit)))
}

// commas copies n, which humanize would change.
func commas(n *big.Int) string { return humanize.BigComma(new(big.Int).Set(n)) }

// count writes a large power of two as one.
func count(n uint64) string {
	if exponent := bits.TrailingZeros64(n); exponent > 10 && n>>exponent == 1 {
		return fmt.Sprintf("2^%d", exponent)
	}
	return commas(whole(n))
}
