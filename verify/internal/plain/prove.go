package plain

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"nimseq/engine/game"
)

const (
	// A search looks at which values it still wants after this many small parts, and then ever less often.
	firstStride = 32
	// lastStride bounds what one step of a search asks of the source.
	lastStride = 1 << 20
)

// proof is the shared work of proving a range of proposed heaps. It tries small parts up to the deepest witness so
// far, as far as they are held. That settles nearly every heap; the few others are left to leastMissing.
type proof struct {
	solver    *Solver
	next      atomic.Uint64
	to, piece uint64

	mu   sync.Mutex
	open []uint64
}

func newProof(s *Solver, from, to uint64) *proof {
	p := &proof{solver: s, to: to, piece: (to-from)/uint64(16*s.config.Threads) + 1}
	p.next.Store(from)
	return p
}

// share proves pieces of the range until none is left.
func (p *proof) share(seen *options) {
	for {
		end := p.next.Add(p.piece)
		if end-p.piece >= p.to {
			return
		}
		seen.forget()
		for n := end - p.piece; n < min(end, p.to); n++ {
			if !p.solver.witnessed(n, seen) {
				p.mu.Lock()
				p.open = append(p.open, n)
				p.mu.Unlock()
			}
		}
	}
}

// witnessed reports whether each rare value below heap n's candidate has a witness among the usual small parts.
// It moves seen on to heap n.
func (s *Solver) witnessed(n uint64, seen *options) bool {
	at := n - s.held.base
	before, candidate := s.held.window[:at], int(s.held.window[at])
	for seen.limit < candidate {
		seen.widen()
	}
	newest := seen.begin(n)
	if s.rule.TakesWhole(n) {
		seen.own[0] = 1
	}
	for _, m := range s.rule.Moves {
		if m.Leaves&game.LeaveOne != 0 && m.Removed < n && m.Removed <= at {
			seen.own[before[at-m.Removed]] = 1
		}
	}
	// Each rare value below wanted has a witness.
	rare, wanted := &s.sorted.isRare[n%2], 0
	for i, next := 0, s.parts.opening; i < len(s.parts.probes) && wanted < candidate; {
		total := at - s.splits[0].Removed
		newest.addProbes(s.parts.probes[i:next], before[total-s.parts.span:total])
		wanted = seen.leastAbsent(rare, wanted, candidate)
		i, next = next, min(len(s.parts.probes), next+firstStride+(next/8)&^7)
	}
	if wanted == candidate {
		return true
	}
	// The list leaves out some parts, and the moves that do not share.
	first, end := s.held.first(), s.partsEnd(n)
	wanted = seen.leastAbsent(rare, wanted, candidate)
	for a := uint64(1); a < end && wanted < candidate; {
		next := min(end, a+firstStride+a/8)
		for _, m := range s.splits {
			rest := at - m.Removed
			markSplits(seen.own[:], 1, first[a:next], before[rest+1-next:rest+1-a])
		}
		wanted, a = seen.leastAbsent(rare, wanted, candidate), next
	}
	return wanted == candidate
}

// partsEnd bounds the usual small parts of heap n. Each part below it is no deeper than the deepest witness, and
// gives every splitting move a legal split with both parts held.
func (s *Solver) partsEnd(n uint64) uint64 {
	end, at := min(s.deepest+1, uint64(len(s.held.first()))), n-s.held.base
	for _, m := range s.splits {
		end = min(end, lastSmallPart(m, n)+1, at+1-min(at+1, m.Removed))
	}
	return end
}

// leastMissing returns the least rare value below candidate that is no option of heap n, going through all its
// moves if need be. If there is none it returns candidate, and the small part of the deepest witness needed.
func (s *Solver) leastMissing(ctx context.Context, n uint64, candidate int) (value int, depth uint64, err error) {
	wanted := s.sorted.rare[n%2]
	if candidate < len(s.sorted.rareBelow[n%2]) {
		wanted = wanted[:s.sorted.rareBelow[n%2][candidate]]
	}
	seen := s.table(0)
	if err := s.addWholeMoves(ctx, n, seen); err != nil {
		return 0, 0, err
	}
	wanted = seen.skip(wanted)
	s.raiseCeiling(n)
	inWindow := n - min(n, s.held.base+s.rule.Reach())
	for a := uint64(1); len(wanted) > 0 && int(wanted[0]) < s.ceiling && a <= n/2; {
		if err := ctx.Err(); err != nil {
			return 0, 0, err
		}
		next := a + min(firstStride+a/2, lastStride)
		if reach := min(uint64(len(s.held.first())), inWindow); a < reach {
			// The source may be slow, so the values held are used up first.
			next = min(next, reach)
		}
		parts, err := s.readSplits(ctx, n, a, next)
		if err != nil {
			return 0, 0, err
		}
		missing := slices.DeleteFunc(slices.Clone(wanted), seen.has)
		for _, p := range parts {
			seen.addSplits(p.small, p.large)
		}
		if wanted = seen.skip(missing); len(wanted) == 0 {
			return candidate, a + lastNeeded(parts, missing, seen), nil
		}
		a = next
	}
	if len(wanted) > 0 {
		return int(wanted[0]), 0, nil
	}
	return candidate, 0, nil
}

// addWholeMoves empties seen and adds the options of heap n's moves that do not split.
func (s *Solver) addWholeMoves(ctx context.Context, n uint64, seen *table) error {
	seen.reset()
	if s.rule.TakesWhole(n) {
		seen.add(0)
	}
	for _, m := range s.rule.Moves {
		if m.Leaves&game.LeaveOne != 0 && m.Removed < n {
			left, err := s.held.read(ctx, n-m.Removed, n-m.Removed+1)
			if err != nil {
				return err
			}
			seen.add(left[0])
		}
	}
	return nil
}

// splitRange holds the values of the parts of consecutive splits by one move, as table.addSplits takes them.
type splitRange struct{ small, large []uint16 }

// readSplits returns the legal splits of heap n whose smaller part is from to to-1.
func (s *Solver) readSplits(ctx context.Context, n, from, to uint64) ([]splitRange, error) {
	var parts []splitRange
	for _, m := range s.splits {
		end := min(to, lastSmallPart(m, n)+1)
		if end <= from {
			continue
		}
		small, err := s.held.read(ctx, from, end)
		if err != nil {
			return nil, err
		}
		large, err := s.held.read(ctx, n-m.Removed+1-end, n-m.Removed+1-from)
		if err != nil {
			return nil, err
		}
		parts = append(parts, splitRange{small, large})
	}
	return parts, nil
}

// lastNeeded returns the index of the split with which parts have given all the wanted values, as they must.
func lastNeeded(parts []splitRange, wanted []uint16, seen *table) uint64 {
	seen.reset()
	for i := 0; ; i++ {
		for _, p := range parts {
			if i < len(p.small) {
				seen.add(p.small[i] ^ p.large[len(p.large)-1-i])
			}
		}
		if wanted = seen.skip(wanted); len(wanted) == 0 {
			return uint64(i)
		}
	}
}
