// Package audit rechecks a sample of heaps by the plain method before a state is stored, to catch faulty hardware.
package audit

import (
	"fmt"
	"math/rand/v2"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/internal/space"
)

// auditShare is the part of the time that rechecking takes: one in so many.
const auditShare = 200

// Sampler goes through the states of one run.
type Sampler struct {
	rule game.Octal
	now  func() time.Duration
	// Heaps below done have had their turn, which ended at doneAt.
	done   uint64
	doneAt time.Duration
}

// New returns a sampler for the heaps after these. The clock is the time at work.
func New(rule game.Octal, now func() time.Duration, heaps uint64) *Sampler {
	return &Sampler{rule: rule, now: now, done: heaps, doneAt: now()}
}

// FaultError names a heap whose value is wrong.
type FaultError struct{ checkpoint.Heap }

func (e *FaultError) Error() string {
	return fmt.Sprintf("heap %d was given value %d, which the plain method refutes", e.Heap.Heap, e.Value)
}

// Check tries the newest heap, and random ones of the window for as long as its share of the time lasts.
func (a *Sampler) Check(st checkpoint.State) error {
	first := st.Heaps - uint64(len(st.Window))
	if first > uint64(len(st.Prefix)) && len(st.Rare) > 0 {
		// Only a heap whose splits with rare parts all lie in the window can be judged in full.
		first = min(first+st.Rare[len(st.Rare)-1].Heap+a.rule.Reach(), st.Heaps-1)
	}
	first = max(first, a.done)
	deadline := a.now() + (a.now()-a.doneAt)/auditShare
	defer func() { a.done, a.doneAt = st.Heaps, a.now() }()
	if first >= st.Heaps {
		return nil
	}
	p := plain{State: st, rule: a.rule, splits: a.rule.Splits()}
	for n, left := st.Heaps-1, st.Heaps-first; left > 0; n, left = first+rand.Uint64N(st.Heaps-first), left-1 {
		if v, _ := p.value(n); p.refutes(n, v) {
			return &FaultError{checkpoint.Heap{Heap: n, Value: v}}
		}
		if a.now() > deadline {
			break
		}
	}
	return nil
}

// plain is the scalar sparse-space method, for one heap at a time.
type plain struct {
	checkpoint.State
	rule   game.Octal
	splits []game.Move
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
