package game

// Root says where a game's values come from. Heaps 0 to Shift have value 0, and then come the values of Form from
// heap 1 on, each Times over. Games with one Form are one game.
type Root struct {
	Form         Game
	Shift, Times uint64
}

// Root returns the game's reduced form or, if that provably repeats each value of another game, that
// other game (docs/proofs.md). 0.1146 is 0.56 with each value twice.
func (g Game) Root() Root {
	form, shift := g.Reduced()
	root := Root{Form: form, Shift: shift, Times: 1}
	if !form.reducible() || !form.takesOne() {
		return root
	}
	// A repetition starts with a run of 1s, and none is longer than the code.
	times := uint64(0)
	for value := range form.Sequence() {
		if times > 0 && value != 1 || times > form.places() {
			break
		}
		if times > 1 {
			if base, repeats := form.contraction(times); repeats {
				root.Form, root.Times = base, times
			}
		}
		times++
	}
	return root
}

// Heap is the heap of Form whose value the game's heap n has.
func (r Root) Heap(n uint64) uint64 { return (max(n, r.Shift) - r.Shift + r.Times - 1) / r.Times }

// First is the first heap of the game that has the value of Form's heap n, which is at least 1.
func (r Root) First(n uint64) uint64 { return r.Shift + (n-1)*r.Times + 1 }

// contraction takes the heaps in blocks of `times`, from heap 1 on. Seen from each place in a block, the moves are
// those of a game on whole blocks. If all those games have one reduced form, every heap has its block's value in it.
func (g Game) contraction(times uint64) (base Game, ok bool) {
	for place := uint64(1); place <= times; place++ {
		blocks, isGame := g.onBlocks(times, place)
		if !isGame || !blocks.takesOne() {
			return Game{}, false
		}
		reduced, _ := blocks.Reduced()
		if place > 1 && reduced.String() != base.String() {
			return Game{}, false
		}
		base = reduced
	}
	return base, true
}

// onBlocks is the game on blocks as the heap at one place of its block, counted from 1, sees it.
// It reports false if some move would leave a heap in the same block.
func (g Game) onBlocks(times, place uint64) (blocks Game, ok bool) {
	digits := make([]digit, g.places()+1)
	for _, m := range g.moves {
		for left := range uint64(3) {
			if m.Leaves&(1<<left) == 0 {
				continue
			}
			// The places of the heaps that are left add up to sum.
			for sum := left; sum <= left*times; sum++ {
				counters := m.Removed + sum + times - place
				if counters%times != 0 {
					continue
				}
				if left > 0 && counters == times {
					return Game{}, false
				}
				digits[counters/times-left].leaves |= 1 << left
			}
		}
	}
	return fromDigits(digits, nil), true
}
