// Package audit rechecks the newest heaps by the plain method before a state is stored. That catches a path whose
// tables have gone wrong and stay so, which the hashes of the values cannot.
package audit

import (
	"cmp"
	"sync/atomic"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/internal/crew"
	"nimseq/engine/internal/proved"
	"nimseq/engine/internal/space"
)

// Check fails with a *proved.FaultError if one of the newest heaps is wrong. It tries up to about a million splits.
func Check(pool crew.Pool, rule game.Octal, st checkpoint.State) error {
	const mostSplits, mostHeaps = 1 << 20, 256
	faults := make([]error, min(mostHeaps, uint64(len(st.Window)), st.Heaps/mostHeaps+1))
	check := func(i int) (tried int) {
		p, n := plain{State: st, rule: rule, splits: rule.Splits()}, st.Heaps-1-uint64(i)
		v, _ := p.value(n)
		if p.refutes(n, v) {
			faults[i] = &proved.FaultError{Heap: checkpoint.Heap{Heap: n, Value: v}, Reason: "the plain method refutes the value"}
		}
		return p.tried
	}
	// The heaps so far show how many more the rest of the splits will do for.
	var tried atomic.Int64
	for done := 0; done < len(faults) && tried.Load() < mostSplits; {
		left := int(int64(done)*mostSplits/(tried.Load()+1)) - done
		count := min(max(left, 1), pool.Workers(), len(faults)-done)
		pool.Each("audit", count, func(_, i int) { tried.Add(int64(check(done + i))) })
		done += count
	}
	return cmp.Or(faults...)
}

// plain is the scalar sparse-space method, for one heap at a time.
type plain struct {
	checkpoint.State
	rule   game.Octal
	splits []game.Move
	tried  int
}

func (p *plain) value(n uint64) (v uint16, held bool) {
	if n < uint64(len(p.Prefix)) {
		return p.Prefix[n], true
	}
	if back := p.Heaps - n; back <= uint64(len(p.Window)) {
		return p.Window[uint64(len(p.Window))-back], true
	}
	return 0, false
}

// refutes reports whether the values held show that heap n cannot have value v:
// v is an option, or a smaller value is none although every move that could give it was tried.
func (p *plain) refutes(n uint64, v uint16) bool {
	seen := make([]bool, int(v)+1)
	whole := true
	option := func(a, b uint64) {
		x, heldA := p.value(a)
		y, heldB := p.value(b)
		if a == 0 {
			x, heldA = 0, true
		}
		if whole = whole && heldA && heldB; heldA && heldB && x^y <= v {
			seen[x^y] = true
		}
	}
	split := func(a uint64) {
		p.tried += len(p.splits)
		for _, m := range p.splits {
			if a+m.Removed < n && (!m.Unequal || 2*a+m.Removed != n) {
				option(a, n-m.Removed-a)
			}
		}
	}
	seen[0] = p.rule.TakesWhole(n)
	for _, m := range p.rule.Moves {
		if m.Leaves&game.LeaveOne != 0 && m.Removed < n {
			option(0, n-m.Removed)
		}
	}
	// Once the rare heaps have given every common option, the rest need only go on while a witness is lacking.
	mask := space.MaskOf(p.Space)
	common := p.Sparse && mask.Common(v, n)
	if common {
		for _, rare := range p.Rare {
			split(rare.Heap)
		}
	}
	least := 0
	for a := uint64(1); ; a++ {
		for least < int(v) && seen[least] {
			least++
		}
		settled := common && (least == int(v) || mask.Common(uint16(least), n) || a > p.Depth && n >= p.DepthFrom)
		if settled || !whole || 2*a > n || len(p.splits) == 0 {
			return seen[v] || least < int(v) && whole
		}
		split(a)
	}
}
