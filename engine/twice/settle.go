package twice

import (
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

// settle lets a third computation decide between the run and a replay that has contradicted it.
// It puts the fault on record, and takes the run back if that was wrong.
func (r *run) settle(ctx context.Context, second mismatchError) (*engine.Report, error) {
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
	r.say(fmt.Sprintf("hardware fault? %v; a third computation decides", second))
	if err := r.decide(ctx, store, second); err != nil {
		return nil, fmt.Errorf("a replay contradicts the run from heap %d on, and that is not settled: %w", second.Agreed, err)
	}
	report, err := engine.NewReport(store.Snapshot(), share.Request())
	r.faults++
	if r.faults == engine.FaultLimit {
		err = engine.TooManyFaults(second, store.Snapshot().Heaps)
	}
	return report, err
}

func (r *run) decide(ctx context.Context, store *checkpoint.Store, second mismatchError) error {
	snap, goal := store.Snapshot(), second.To
	if goal == 0 {
		goal = checkpoint.MaxHeaps + 1 // The fault is in the certificate or the bound.
	}
	err := r.replay(ctx, snap, true, r.share(), goal)
	third, confirmed := errors.AsType[mismatchError](err)
	if err != nil && !confirmed {
		return err
	}
	fault := checkpoint.Fault{Time: time.Now().UTC().Truncate(time.Second), Heap: max(second.From, second.Agreed), RolledBackTo: snap.Heaps}
	ledger := snap.Clone()
	if !confirmed {
		r.say("the third computation agrees with the run, so the fault was the replay's; going on")
		ledger.Faults = append(ledger.Faults, fault)
		return store.Amend(ledger)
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
	ledger.Faults, ledger.Watch, ledger.Certificate = append(ledger.Faults, fault), watch, nil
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
