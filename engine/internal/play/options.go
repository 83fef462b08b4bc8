package play

import (
	"context"
	"math"
	"math/big"

	"nimseq/engine/game"
)

const (
	// smallHeap is the largest heap of an octal game whose options are simply all listed.
	smallHeap = 1 << 12
	// Larger heaps are searched by their smaller part, in batches that grow from one length to the other.
	firstBatch, lastBatch = 1 << 10, 1 << 22
	// everything stands for the counters of a whole heap, and unlimited for a depth.
	everything, unlimited = math.MaxUint64, math.MaxUint64
)

// option is what one move leaves of a heap, in numbers that stay small however large the heap is.
type option struct {
	removed uint64
	// smaller holds the parts beside the largest, or 0.
	smaller [2]uint64
	value   uint32
}

func movesFrom(heap *big.Int, options []option) []Move {
	moves := make([]Move, len(options))
	for i, o := range options {
		moves[i] = o.from(heap)
	}
	return moves
}

func (o option) from(heap *big.Int) Move {
	m := Move{Heap: heap, Remove: whole(o.removed), Leave: []*big.Int{}, Value: whole(uint64(o.value))}
	if o.removed == everything {
		m.Remove = heap
		return m
	}
	for _, part := range []*big.Int{whole(o.smaller[0]), whole(o.smaller[1]), minus(heap, o.removed+o.smaller[0]+o.smaller[1])} {
		if part.Sign() > 0 {
			m.Leave = append(m.Leave, part)
		}
	}
	return m
}

func whole(n uint64) *big.Int { return new(big.Int).SetUint64(n) }

func minus(n *big.Int, k uint64) *big.Int { return new(big.Int).Sub(n, whole(k)) }

// clamp returns n, or a number beyond any search if n is larger.
func clamp(n *big.Int) uint64 {
	if n.BitLen() > 62 {
		return 1 << 62
	}
	return n.Uint64()
}

// scan hands visit the options of a heap until it returns false. It may leave out the splits whose
// smaller part is above depth; complete says that it did not.
func (s Scanner) scan(ctx context.Context, heap *big.Int, depth uint64, visit func(option) bool) (complete bool, err error) {
	rule, isOctal := s.Game.Octal()
	size := clamp(heap)
	if !isOctal || size <= smallHeap+2*rule.Reach() {
		return true, s.scanAll(ctx, size, visit)
	}
	if rule.OnesFrom > 0 && !visit(option{removed: everything}) {
		return true, nil
	}
	splits, half := rule.Splits(), size/2
	if len(splits) == 0 {
		half = 0
	}
	depth = min(depth, half)
	for from, n := uint64(0), uint64(firstBatch); from <= depth; from, n = from+n, min(4*n, lastBatch, max(s.Room/4, firstBatch)) {
		n = min(n, depth+1-from)
		small, err := s.Read(ctx, whole(from), n)
		if err != nil {
			return false, err
		}
		// large[top-i] is the value of heap - from - i.
		top := n - 1 + rule.Reach()
		large, err := s.Read(ctx, minus(heap, from+top), top+1)
		if err != nil {
			return false, err
		}
		for _, m := range rule.Moves {
			if from == 0 && m.Leaves&game.LeaveOne != 0 && !visit(option{removed: m.Removed, value: large[top-m.Removed]}) {
				return true, nil
			}
		}
		for i, v := range small {
			a := from + uint64(i)
			for _, m := range splits {
				legal := a > 0 && (2*a+m.Removed < size || 2*a+m.Removed == size && !m.Unequal)
				if legal && !visit(option{m.Removed, [2]uint64{a}, v ^ large[top-uint64(i)-m.Removed]}) {
					return true, nil
				}
			}
		}
	}
	return depth == half, nil
}

func (s Scanner) scanAll(ctx context.Context, heap uint64, visit func(option) bool) error {
	values, err := s.Read(ctx, new(big.Int), heap+1)
	if err != nil {
		return err
	}
	seen := 0
	for parts := range s.Game.Options(heap) {
		o := option{removed: heap}
		for i, part := range parts {
			o.removed, o.value = o.removed-part, o.value^values[part]
			if i < len(parts)-1 {
				o.smaller[i] = part
			}
		}
		if seen++; !visit(o) || seen%(1<<20) == 0 && ctx.Err() != nil {
			break
		}
	}
	return ctx.Err()
}
