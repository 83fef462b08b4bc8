// Package twice runs a search and computes its heaps a second time, since one flipped bit would spoil every later value.
//
// The second computation is a replay by package verify, with other block edges, whose receipts stay in the run.
// By default it has only the cores that the search leaves idle (behind.go). With Wait the search stops for it after
// each save (wait.go). If the two differ, a third decides, and the run goes back to where they agreed (settle.go).
package twice

import (
	"cmp"
	"context"
	"errors"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
	"nimseq/verify"
)

// Config says what Run is to do. Run sets AfterSave itself.
type Config struct {
	engine.Config
	// Wait holds back the search, its events and its report until their heaps have been computed twice.
	// The last replay comes after For.
	Wait bool
	// NoSpare keeps the replay off the idle cores, for a caller that has other use for them.
	NoSpare bool
	// EndSearch, once closed, ends the search as the context does, but lets the last replay go on.
	EndSearch <-chan struct{}
	// Search stands in for engine.Run, unless it is nil.
	Search func(context.Context, engine.Config) (*engine.Report, error)
}

// run is one call of Run. It calls the engine anew after each fault, and whenever the memory is shared out anew.
type run struct {
	Config
	deadline time.Time
	// follower is nil until it has seen a save.
	follower *verify.Follower
	watches  watchLog
	faults   int
	// sharing says that a replay behind the search has half of the memory, and alone that it is never to have that again.
	sharing, alone bool
	held           []heldEvent
}

// errShareAnew ends a search, so that it may go on with more memory or with less.
var errShareAnew = errors.New("the memory is to be shared out anew")

// mismatchError ends a search that a replay has contradicted.
type mismatchError struct{ *verify.Mismatch }

func (e mismatchError) Error() string { return e.File + " " + e.Problem }

// Run is engine.Run with a second computation. A run that copies its cousin's values has none.
func Run(ctx context.Context, cfg Config) (*engine.Report, error) {
	r := &run{Config: cfg, deadline: time.Now().Add(cfg.For)}
	if r.Search == nil {
		r.Search = engine.Run
	}
	last, err := r.settleEarlier(ctx)
	if err != nil {
		return last, err
	}
	if cfg.Cousin != "" || !cfg.Wait && (cfg.NoSpare || cfg.Resolve(0).Workers <= leastSearchCores) {
		return r.search(ctx, cfg.Config, r.awaitEnd)
	}
	stretch := r.searchAhead
	if cfg.Wait {
		stretch = r.searchAndWait
	}
	for {
		report, err := stretch(ctx)
		mismatch, mismatched := errors.AsType[mismatchError](err)
		switch {
		case mismatched:
			report, err = r.settle(ctx, faultOf(mismatch), mismatch)
		case errors.Is(err, errShareAnew):
			err = ctx.Err()
		default:
			return report, err
		}
		last = cmp.Or(report, last)
		if err != nil || !cfg.Wait && cfg.For > 0 && time.Now().After(r.deadline) {
			return last, err
		}
	}
}

var errEarlier = errors.New("a replay has contradicted the run, and the process then stopped")

// settleEarlier settles the fault that an earlier process has left, if there is one.
func (r *run) settleEarlier(ctx context.Context) (*engine.Report, error) {
	snap, err := checkpoint.Open(r.Dir)
	if err != nil {
		return nil, nil // The engine says what is wrong, unless the run is new.
	}
	fault, unsettled := snap.Unsettled()
	if !unsettled {
		return nil, nil
	}
	return r.settle(ctx, fault, errEarlier)
}

// Owes reports whether Run has heaps of the run in dir to compute again, even if the search is not to go on.
func Owes(dir string, wait bool) bool {
	snap, err := checkpoint.Open(dir)
	if err != nil {
		return false
	}
	_, unsettled := snap.Unsettled()
	return unsettled || wait && verify.Followed(snap) < snap.Heaps
}

// search calls the engine for what is left of the time, and ends it with the cause that `beside` returns, if any.
func (r *run) search(ctx context.Context, cfg engine.Config, beside func(context.Context) error) (*engine.Report, error) {
	if cfg.For > 0 {
		cfg.For = max(time.Until(r.deadline), time.Nanosecond)
	}
	searching, stop := context.WithCancel(ctx)
	cause := make(chan error, 1)
	go func() {
		defer stop()
		cause <- beside(searching)
	}()
	report, err := r.Search(searching, cfg)
	stop()
	ended := <-cause
	if errors.As(ended, new(mismatchError)) || ended != nil && errors.Is(err, context.Canceled) {
		return report, ended
	}
	return report, err
}

// awaitEnd is what goes on beside a search that only its caller ends.
func (r *run) awaitEnd(ctx context.Context) error {
	select {
	case <-r.EndSearch:
	case <-ctx.Done():
	}
	return nil
}

// share is all that the call may use.
func (r *run) share() budget.Share {
	snap, err := checkpoint.Open(r.Dir)
	if err != nil {
		return r.Resolve(0) // The engine says what is wrong, unless the run is new.
	}
	return r.Resolve(snap.Memory)
}

func (r *run) half() budget.Share { return r.share().Sub(budget.All / 2) }

// see is told of each save that a replay may follow.
func (r *run) see(snap *checkpoint.Snapshot) (err error) {
	if r.follower == nil {
		r.follower, err = verify.Follow(snap, r.Version)
	}
	_, firstGap := r.follower.Replayed()
	r.watches.add(snap, firstGap)
	return err
}

// replay goes on while it gains heaps, until every heap below `goal` has a receipt.
func (r *run) replay(ctx context.Context, snap *checkpoint.Snapshot, ended bool, share budget.Share, goal uint64) error {
	for {
		gained, err := r.round(ctx, snap, ended, share)
		_, firstGap := r.follower.Replayed()
		if err != nil || !gained || firstGap >= goal {
			return err
		}
	}
}

// round replays the next legs. It fails with a mismatchError if they differ from the run.
// A replay that finds its own memory changed is made again.
func (r *run) round(ctx context.Context, snap *checkpoint.Snapshot, ended bool, share budget.Share) (gained bool, err error) {
	gained, mismatch, err := r.follower.Replay(ctx, snap, ended, share)
	if errors.As(err, new(*solver.FaultError)) {
		gained, mismatch, err = r.follower.Replay(ctx, snap, ended, share)
	}
	if mismatch != nil {
		return false, mismatchError{mismatch}
	}
	return gained, err
}

func (r *run) say(line string) {
	if r.Notice != nil {
		r.Notice(line)
	}
}
