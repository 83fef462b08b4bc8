package verify

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/period"
)

// followSeconds is the longest that one of a Follower's replays should take, unless a single leg takes longer.
const followSeconds = 60

// Follower replays a run's legs in order, for the process that writes the run, and keeps the receipts in it.
type Follower struct {
	version string
	book    *receiptBook

	mu       sync.Mutex
	replayed []Range
}

// Mismatch is the first fault that a Follower finds in a run's values or records.
type Mismatch struct {
	Fault
	// Agreed is the last of the run's starts that the fault casts no doubt on.
	Agreed uint64
}

// Follow goes on from the receipts that a run has made of itself, and deletes those of heaps that it no longer has.
func Follow(snap *checkpoint.Snapshot, version string) (*Follower, error) {
	f := &Follower{version: version, book: &receiptBook{path: filepath.Join(snap.Dir, checkpoint.OwnReceipts), isPack: true}}
	kept, stale, err := ownReceipts(snap)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = os.MkdirAll(filepath.Dir(f.book.path), 0o777)
	case stale:
		err = checkpoint.WriteFile(f.book.path, packText(kept))
	}
	f.replayed = rangesOf(kept)
	return f, f.book.cannotKeep(err)
}

// ownReceipts returns those that a run has made of the records that it has now, and reports whether there are others.
func ownReceipts(snap *checkpoint.Snapshot) (kept []receipt, stale bool, err error) {
	found, err := receiptsAt(filepath.Join(snap.Dir, checkpoint.OwnReceipts))
	a := newAudit(snap, Options{})
	for _, r := range found {
		if a.isOfTheseRecords(r.receipt) {
			kept = append(kept, r.receipt)
		}
	}
	return kept, len(kept) < len(found), err
}

func rangesOf(receipts []receipt) (ranges []Range) {
	for _, r := range receipts {
		ranges = append(ranges, r.Range)
	}
	return union(ranges)
}

// Followed returns the first heap of a run that no Follower has replayed.
func Followed(snap *checkpoint.Snapshot) uint64 {
	kept, _, _ := ownReceipts(snap) // What cannot be read does not count.
	return firstGap(rangesOf(kept))
}

func firstGap(replayed []Range) uint64 {
	return gaps(replayed, Range{0, checkpoint.MaxHeaps + 1})[0].From
}

// Replayed returns how many heaps have receipts, and the first that has none.
func (f *Follower) Replayed() (heaps, first uint64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return total(f.replayed), firstGap(f.replayed)
}

// Replay takes the first legs that have no receipts, side by side where the share allows, and reports whether it gained any.
// Only if the run has `ended` does it take the heaps after the last restart point, the certificate and the bound.
func (f *Follower) Replay(ctx context.Context, snap *checkpoint.Snapshot, ended bool, share budget.Share) (bool, *Mismatch, error) {
	before, _ := f.Replayed()
	common, starts := f.audit(snap, share), snap.Starts()
	if !ended {
		// The save's state is soon gone, and with it what a receipt for the heaps up to it would be worth.
		starts = slices.DeleteFunc(starts, func(heap uint64) bool { return common.fileAt(heap).To != heap })
	}
	var err error
	if ended {
		err = common.checkClaims(ctx, starts)
	} else {
		common.watch, err = period.LoadWatch(common.game, snap.Watch)
	}
	if err != nil {
		return false, nil, err
	}
	mismatch, err := f.replayAll(ctx, common, f.next(common, starts, max(share.Workers/2, 1)))
	after, _ := f.Replayed()
	if err == nil && after == before {
		// A wrong value makes a false certificate too, and is the better guide.
		mismatch = cmp.Or(mismatch, common.mismatch(atOrBefore(starts, max(snap.Heaps, 1)-1)))
	}
	return after > before, mismatch, err
}

func (f *Follower) audit(snap *checkpoint.Snapshot, share budget.Share) *audit {
	// The receipts go wherever the run goes, so they name no machine.
	a := newAudit(snap, Options{Version: f.version, Anonymous: true, Shard: 1, Shards: 1})
	a.share, a.snap = share, snap.Within(share.Workers, share.Memory)
	a.readRules() // The run has read them.
	return a
}

// next joins legs into at most so many replays of about equal length, since each costs a receipt.
func (f *Follower) next(a *audit, starts []uint64, most int) (todo []Range) {
	f.mu.Lock()
	defer f.mu.Unlock()
	longest := total(gaps(f.replayed, Range{0, starts[len(starts)-1]}))/uint64(most) + 1
	joins := func(r, leg Range) bool {
		return r.To == leg.From && r.size() < longest && a.estimate(Range{r.From, leg.To}, Engine) < followSeconds
	}
	for i, to := range starts[1:] {
		leg, last := Range{starts[i], to}, len(todo)-1
		switch {
		case len(gaps(f.replayed, leg)) == 0:
		case last >= 0 && joins(todo[last], leg):
			todo[last].To = to
		case len(todo) == most:
			return todo
		default:
			todo = append(todo, leg)
		}
	}
	return todo
}

func (f *Follower) replayAll(ctx context.Context, common *audit, todo []Range) (*Mismatch, error) {
	if len(todo) == 0 {
		return nil, nil
	}
	each, workers, err := common.divide(todo, len(todo))
	if err != nil {
		return nil, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	mismatches := make([]*Mismatch, len(todo))
	for i, r := range todo {
		a := f.audit(common.snap, common.share)
		a.watch, a.proof = common.watch, common.proof
		replay := func() error {
			passed, err := a.replay(ctx, r, each)
			mismatches[i] = a.mismatch(r.From)
			if passed == nil || mismatches[i] != nil {
				return err
			}
			return f.keep(*passed)
		}
		group.Go(func() error { return budget.Guard(replay) })
	}
	err = group.Wait()
	return cmp.Or(mismatches...), err
}

func (f *Follower) keep(r receipt) error {
	if err := f.book.write(r); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.replayed = union(append(f.replayed, r.Range))
	return nil
}

// mismatch sums up the faults of a check that took the state at a heap on trust. Mere damage is none, since a repair mends it.
func (a *audit) mismatch(trusted uint64) *Mismatch {
	faults := slices.DeleteFunc(slices.Clone(a.result.Faults), func(f Fault) bool { return slices.Contains(a.damage, f.File) })
	if len(faults) == 0 {
		return nil
	}
	agreed := trusted
	for _, f := range faults {
		if strings.HasPrefix(f.File, "values/") {
			agreed = min(agreed, f.From)
		} else if trusted > 0 && f.File == a.fileAt(trusted).Name {
			agreed = min(agreed, trusted-1)
		}
	}
	return &Mismatch{faults[0], atOrBefore(a.snap.Starts(), agreed)}
}
