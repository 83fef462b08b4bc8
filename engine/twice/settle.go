package twice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/archive"
	"nimseq/engine/period"
)

// faultOf is the record of a mismatch that is still to be settled.
func faultOf(second mismatchError) checkpoint.Fault {
	// A mismatch with no heaps is in the certificate or the bound, which the last round of all judges.
	return checkpoint.Fault{Time: time.Now().UTC().Truncate(time.Second), Heap: max(second.From, second.Agreed),
		UnsettledBelow: cmp.Or(second.To, checkpoint.MaxHeaps+1)}
}

// settle lets a third computation decide between the run and a replay that has contradicted it, and takes the run
// back if that was wrong. The fault goes on record first, so that no later run builds on it unawares.
func (r *run) settle(ctx context.Context, fault checkpoint.Fault, cause error) (*engine.Report, error) {
	fsys := checkpoint.Dir(r.Dir)
	if r.NoLock {
		fsys = checkpoint.DirWithoutLocks(r.Dir)
	}
	store, err := checkpoint.Acquire(fsys, checkpoint.Claim{Dir: r.Dir})
	if err != nil {
		return nil, err
	}
	defer store.Close()
	share := r.share()
	store.Within(share.Workers, share.Memory, r.DiskShare)
	r.say(fmt.Sprintf("hardware fault? %v; a third computation decides", cause))
	fault.RolledBackTo = store.Snapshot().Heaps
	err = store.Amend(withFault(store.Snapshot(), fault))
	if err == nil {
		err = r.decide(ctx, store, fault)
	}
	if err != nil {
		return nil, fmt.Errorf("a replay contradicts the run from heap %d on, and that is not settled: %w", fault.Heap, err)
	}
	report, err := engine.NewReport(store.Snapshot(), share.Request())
	r.faults++
	if r.faults == engine.FaultLimit {
		err = engine.TooManyFaults(cause, store.Snapshot().Heaps)
	}
	return report, err
}

// withFault returns a save's ledger with this fault in place of any that is unsettled.
func withFault(snap *checkpoint.Snapshot, fault checkpoint.Fault) checkpoint.Ledger {
	ledger := snap.Clone()
	ledger.Faults = append(slices.DeleteFunc(ledger.Faults, checkpoint.Fault.IsUnsettled), fault)
	return ledger
}

func (r *run) decide(ctx context.Context, store *checkpoint.Store, fault checkpoint.Fault) error {
	snap := store.Snapshot()
	err := r.see(snap)
	if err == nil {
		err = r.replay(ctx, snap, true, r.share(), fault.UnsettledBelow)
	}
	third, confirmed := errors.AsType[mismatchError](err)
	if err != nil && !confirmed {
		return err
	}
	fault.UnsettledBelow = 0
	if !confirmed {
		r.say("the third computation agrees with the run, so the fault was the replay's; going on")
		return store.Amend(withFault(snap, fault))
	}

	fault.RolledBackTo = third.Agreed
	r.say(fmt.Sprintf("the third computation contradicts the run too; going back to heap %d", third.Agreed))
	if third.To == 0 {
		r.watches = nil // They may hold what is false.
	}
	watch, err := r.watchAt(ctx, snap, third.Agreed)
	if err != nil {
		return err
	}
	ledger := withFault(snap, fault)
	ledger.Watch, ledger.Certificate = watch, nil
	if err := store.Rewind(third.Agreed, ledger); err != nil {
		return err
	}
	// The search finds again whatever was true of these.
	r.held = slices.DeleteFunc(r.held, func(e heldEvent) bool { return e.Kind != engine.LateRareHeap || e.Heap >= third.Agreed })
	for i := range r.held {
		r.held[i].saved = 0
	}
	r.watches, r.follower = r.watches.below(third.Agreed), nil
	return r.see(store.Snapshot())
}

// watchAt makes the period watch of an earlier heap, from that of the last known save before it.
func (r *run) watchAt(ctx context.Context, snap *checkpoint.Snapshot, heap uint64) ([]byte, error) {
	g, _, err := archive.GameOf(snap)
	if err != nil {
		return nil, err
	}
	var saved []byte
	known := r.watches.below(heap)
	if len(known) > 0 {
		saved = known[len(known)-1].watch
	}
	watch, err := period.LoadWatch(g, saved)
	if err != nil {
		return nil, err
	}
	err = archive.Open(snap, r.share(), archive.IgnoreDamage).Each(ctx, watch.Heaps(), heap, func(_ uint64, values []uint16) error {
		watch.Add(values)
		return nil
	})
	return watch.Bytes(), err
}

// watchLog holds the period watches of some saves, in order. A watch forgets its older anchors, so it cannot be taken back.
type watchLog []savedWatch

type savedWatch struct {
	heaps uint64
	watch []byte
}

// add notes a save's watch, and drops those that a fault from heap `doubted` on would not need.
func (l *watchLog) add(snap *checkpoint.Snapshot, doubted uint64) {
	const most = 16
	log := append(*l, savedWatch{snap.Heaps, snap.Watch})
	log = log[max(len(log.below(doubted))-2, 0):]
	if len(log) > most {
		for i := range most / 2 {
			log = slices.Delete(log, i+1, i+2)
		}
	}
	*l = log
}

// below returns the watches of fewer heaps than this. One of just so many may hold a proof that is in doubt.
func (l watchLog) below(heap uint64) watchLog {
	later := slices.IndexFunc(l, func(w savedWatch) bool { return w.heaps >= heap })
	if later < 0 {
		return l
	}
	return l[:later]
}
