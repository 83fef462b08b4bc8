// Package game holds the rules of heap games, their spellings, and the mex by definition.
package game

import (
	"iter"
	"slices"
)

// LeaveThree is the bit of a hexadecimal digit: a move may leave three non-empty heaps.
// No Octal has it.
const LeaveThree = 8

// Game is the rule of one heap game under normal play. Two games have the same rule if and
// only if they have the same String.
type Game struct {
	// A code is moves, its non-zero digits before place cycleFrom, and then cycle for ever.
	// Both are as short as they can be; a finite code has no cycle.
	moves     []Move
	cycleFrom uint64
	cycle     []digit
	// set, unless nil, is an infinite subtraction set that no code spells.
	set *namedSet
}

// digit is a Move without its place.
type digit struct {
	leaves  uint8
	unequal bool
}

// subtract is the digit of a member of a subtraction set.
var subtract = digit{leaves: LeaveNone | LeaveOne}

func (d digit) at(place uint64) Move {
	return Move{Removed: place, Leaves: d.leaves, Unequal: d.unequal}
}

func (d digit) splits() bool { return d.leaves&(LeaveTwo|LeaveThree) != 0 }

func (m Move) digit() digit { return digit{m.Leaves, m.Unequal} }

// fromDigits returns the code whose digits are head, from place 0 on, and then cycle for ever.
func fromDigits(head, cycle []digit) Game {
	for n := 1; n < len(cycle); n++ {
		if len(cycle)%n == 0 && slices.Equal(cycle[n:], cycle[:len(cycle)-n]) {
			cycle = cycle[:n]
		}
	}
	for len(cycle) > 0 && len(head) > 1 && head[len(head)-1] == cycle[len(cycle)-1] {
		cycle = slices.Concat(cycle[len(cycle)-1:], cycle[:len(cycle)-1])
		head = head[:len(head)-1]
	}
	var g Game
	for place, d := range head {
		if d.leaves != 0 {
			g.moves = append(g.moves, d.at(uint64(place)))
		}
	}
	if len(cycle) > 1 || len(cycle) == 1 && cycle[0].leaves != 0 {
		g.cycleFrom, g.cycle = uint64(len(head)), cycle
	}
	return g
}

// Octal returns the game as a finite octal code, or one that ends in 1s, if it is one.
func (g Game) Octal() (Octal, bool) {
	endsInOnes := slices.Equal(g.cycle, []digit{{leaves: LeaveNone}})
	if g.set != nil || g.Leaves()&LeaveThree != 0 || len(g.cycle) > 0 && !endsInOnes {
		return Octal{}, false
	}
	return Octal{Moves: slices.Clone(g.moves), OnesFrom: g.cycleFrom}, true
}

// Splits reports whether some move may leave more than one heap.
func (g Game) Splits() bool { return g.Leaves()&(LeaveTwo|LeaveThree) != 0 }

// Cycle says where the digits of a code repeat: from place `from` on, every `length` places. A finite
// code has length 0 and no move from that place on. It reports false for a set that no code spells.
func (g Game) Cycle() (from, length uint64, ok bool) {
	return g.places(), uint64(len(g.cycle)), g.set == nil
}

// ThroughCycle lists a code's moves to the end of its first cycle. Every later one repeats one of these.
func (g Game) ThroughCycle() []Move {
	return slices.Collect(g.Moves(g.places() + uint64(len(g.cycle)) - 1))
}

// Leaves is the union of all the digits of a code.
func (g Game) Leaves() uint8 {
	all := g.cycleLeaves()
	for _, m := range g.moves {
		all |= m.Leaves
	}
	return all
}

func (g Game) cycleLeaves() (all uint8) {
	for _, d := range g.cycle {
		all |= d.leaves
	}
	return all
}

// Moves yields the non-zero digits that remove at most `most` counters, in order of Removed.
// Their Leaves may include LeaveThree.
func (g Game) Moves(most uint64) iter.Seq[Move] {
	return func(yield func(Move) bool) {
		for _, m := range g.moves {
			if m.Removed > most || !yield(m) {
				return
			}
		}
		for k := g.cycleFrom; k <= most && k > 0; k++ {
			if d := g.cycle[(k-g.cycleFrom)%uint64(len(g.cycle))]; d.leaves != 0 && !yield(d.at(k)) {
				return
			}
		}
		if g.set != nil {
			for k := g.set.after(0); k <= most && k > 0; k = g.set.after(k) {
				if !yield(subtract.at(k)) {
					return
				}
			}
		}
	}
}

// Options yields every option of a heap: the non-empty heaps that one move leaves, the smallest
// first. The slice is valid only until the next one is yielded.
func (g Game) Options(heap uint64) iter.Seq[[]uint64] {
	return func(yield func([]uint64) bool) {
		parts := make([]uint64, 0, 3)
		for m := range g.Moves(heap) {
			rest, gap := heap-m.Removed, uint64(0)
			if m.Unequal {
				gap = 1
			}
			if m.Leaves&LeaveNone != 0 && rest == 0 && !yield(parts) {
				return
			}
			if m.Leaves&LeaveOne != 0 && rest > 0 && !yield(append(parts, rest)) {
				return
			}
			for a := uint64(1); m.Leaves&LeaveTwo != 0 && 2*a+gap <= rest; a++ {
				if !yield(append(parts, a, rest-a)) {
					return
				}
			}
			for a := uint64(1); m.Leaves&LeaveThree != 0 && 3*(a+gap) <= rest; a++ {
				for b := a + gap; a+2*b+gap <= rest; b++ {
					if !yield(append(parts, a, b, rest-a-b)) {
						return
					}
				}
			}
		}
	}
}
