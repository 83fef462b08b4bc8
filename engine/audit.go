package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/internal/space"
)

const (
	// auditShare is the part of the time that rechecking takes: one in so many.
	auditShare = 200
	// faultLimit is the number of faults at which a process gives up.
	faultLimit = 3
)

// audit rechecks a sample of heaps by the plain method before a state is stored, to catch faulty hardware.
type audit struct {
	since  time.Time
	faults int
	// Heaps below done have had their turn.
	done uint64
}

func newAudit(st checkpoint.State, faults int) audit {
	return audit{since: time.Now(), faults: faults, done: st.Heaps}
}

type faultError struct{ checkpoint.Heap }

func (e *faultError) Error() string {
	return fmt.Sprintf("heap %d was given value %d, which the plain method refutes", e.Heap.Heap, e.Value)
}

// check tries the newest heap, and random ones of the window for as long as its share of the time lasts.
func (a *audit) check(rule game.Octal, st checkpoint.State) error {
	first := st.Heaps - uint64(len(st.Window))
	if first > uint64(len(st.Prefix)) && len(st.Rare) > 0 {
		// Only a heap whose splits with rare parts all lie in the window can be judged in full.
		first = min(first+st.Rare[len(st.Rare)-1].Heap+rule.Reach(), st.Heaps-1)
	}
	first = max(first, a.done)
	deadline := time.Now().Add(time.Since(a.since) / auditShare)
	defer func() { a.since, a.done = time.Now(), st.Heaps }()
	if first >= st.Heaps {
		return nil
	}
	p := plain{State: st, rule: rule, splits: rule.Splits(), seen: make([]bool, 1<<16)}
	for n, left := st.Heaps-1, st.Heaps-first; left > 0; n, left = first+rand.Uint64N(st.Heaps-first), left-1 {
		if v, _ := p.value(n); p.refutes(n, v) {
			return &faultError{checkpoint.Heap{Heap: n, Value: v}}
		}
		if time.Now().After(deadline) {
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
	seen   []bool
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
	seen := p.seen[:int(v)+1]
	clear(seen)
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

// rollBack records a fault and goes back to the last save.
func (r *run) rollBack(ctx context.Context, fault *faultError) error {
	saved := r.store.Snapshot()
	r.store.Rollback()
	r.ledger.Faults = append(r.ledger.Faults, checkpoint.Fault{Time: time.Now().UTC().Truncate(time.Second),
		Heap: fault.Heap.Heap, Value: fault.Value, RolledBackTo: saved.Heaps})
	r.ledger.Watch, r.ledger.Certificate = saved.Watch, saved.Certificate
	r.ledger.Suspects = slices.DeleteFunc(r.ledger.Suspects, func(s checkpoint.Suspect) bool { return s.Heap >= saved.Heaps })
	if err := r.amend(); err != nil {
		return err
	}
	if r.audit.faults++; r.audit.faults >= faultLimit {
		return fmt.Errorf("%w; that is fault %d, so the run stops at heap %d: test this machine's memory and cooling, "+
			"and check the run on another with nimseq verify", fault, r.audit.faults, saved.Heaps)
	}
	r.notify("hardware fault? %v; going back to the save at heap %d", fault, saved.Heaps)
	return r.load(ctx)
}
