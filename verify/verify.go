// Package verify checks what a run claims: its files, its values by computing them again, its search bound and
// its certificate. It writes nothing into a run, and works on a read-only copy, on a bundle and beside a live run.
//
// The unit of replay is the leg: the heaps from one restart point to the next. A leg takes its first restart point on
// trust, and must arrive at the recorded segments and at the next restart point: the joint. Legs that are
// joined from heap 0 on therefore take nothing on trust, in whatever order and on whatever machines they ran.
//
// Run and Certificate are the two ways in. ReadReceipts adds up earlier checks, and Pack puts them into one file. All that is exported is meant for new
// programs, except Options.Version, Begin and Progress, which serve the command's receipts and its progress bar.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/period"
)

// Options say what to replay and how. The zero Options replay the newest heaps for about half a minute.
type Options struct {
	// Segment, counted from 0, or the segment of Heap is the one to replay.
	Segment, Heap *uint64
	// Shards cuts the whole run into that many parts, of which Shard, counted from 1, is replayed.
	Shard, Shards uint64
	// Through, unless 0, leaves out the segments that start at or after this heap.
	Through uint64
	// Plain replays with the scalar algorithm, which shares no code with the engine.
	Plain bool
	// Receipts is a directory, or a pack, that records each leg replayed. Those that it holds are not replayed again.
	Receipts string
	// Threads is the number of cores to use; 0 means all.
	Threads int
	// Memory is a budget in bytes; 0 means the run's own. One that is too small gives a *budget.ShortError.
	Memory uint64
	// Anonymous leaves the machine's name out of the receipts.
	Anonymous bool
	// Version is the program's release, for the receipts.
	Version string
	// Begin, if set, is called before a computation, with its heaps and an estimate of its seconds, or 0 for none.
	Begin func(heaps uint64, seconds float64)
	// Progress, if set, is told the heaps done since Begin. It may be called from several goroutines.
	Progress func(heaps uint64)
}

func (o Options) method() Method {
	if o.Plain {
		return Plain
	}
	return Engine
}

// audit is one check of one run.
type audit struct {
	Options
	snap  *checkpoint.Snapshot
	game  game.Game
	rule  game.Octal
	chain []checkpoint.Digest
	// proof is the run's certificate, if it has one that holds so far.
	proof *proof
	// watch holds the anchors, if it is sound.
	watch *period.Watch
	// stateSums are those of the states read for the receipts' sake, by heap.
	stateSums map[uint64][]stateSum
	// share is what the certificate's values leave of the budget.
	share budget.Share
	done  atomic.Uint64

	trails trailChecks

	mu     sync.Mutex
	result Result
	// damage names the files that could not be read.
	damage []string
}

// Run checks the run or bundle in dir. Faults are part of the result; an error means that the check was not
// carried out, because of the call, the machine or the context.
func Run(ctx context.Context, dir string, opt Options) (*Result, error) {
	snap, err := checkpoint.Open(dir)
	if damage, ok := errors.AsType[*checkpoint.Damage](err); ok {
		a := audit{snap: &checkpoint.Snapshot{Dir: dir}, result: newResult(opt)}
		a.damaged(damage)
		return &a.result, nil
	} else if err != nil {
		return nil, err
	}
	return runSnapshot(ctx, snap, opt)
}

func newAudit(snap *checkpoint.Snapshot, opt Options) *audit {
	share := opt.request().Resolve(snap.Memory)
	a := &audit{Options: opt, share: share, snap: snap.Within(share.Workers, share.Whole()),
		chain: checkpoint.Chain(snap.Game, snap.Segments), stateSums: map[uint64][]stateSum{}, result: newResult(opt)}
	a.result.Game, a.result.Heaps, a.result.Segments = snap.Game, snap.Heaps, len(snap.Segments)
	a.result.Digest, a.result.Files = snap.Digest(), len(snap.Values)+len(snap.Points)
	return a
}

func runSnapshot(ctx context.Context, snap *checkpoint.Snapshot, opt Options) (*Result, error) {
	a := newAudit(snap, opt)
	if !a.readRules() {
		return &a.result, nil
	}
	if err := cmp.Or(a.checkCall(), a.request().Check()); err != nil {
		return nil, err
	}
	book, err := openReceipts(a.Receipts, snap.Dir)
	if err != nil {
		return nil, err
	}

	damage, err := a.snap.Check(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range damage {
		a.damaged(d)
	}
	starts := soundStarts(snap, damage)
	var earlier []receipt
	err = a.checkClaims(ctx, starts)
	if err == nil {
		earlier, err = book.read(ctx, a)
	}
	if err != nil {
		return nil, a.withReplays(err, a.plan(starts))
	}
	todo := slices.DeleteFunc(a.plan(starts), func(r Range) bool { return a.excused(earlier, r) })
	fresh, err := a.replayAll(ctx, todo, book)
	if err != nil {
		return nil, err
	}
	// Other shards may have added theirs meanwhile.
	later, err := book.read(ctx, a)
	if err != nil {
		return nil, err
	}
	a.sumUp(fresh, append(earlier, later...))
	return &a.result, nil
}

// checkClaims checks the certificate and the bound, as far as that takes no replay.
func (a *audit) checkClaims(ctx context.Context, starts []uint64) error {
	if err := a.checkCertificate(ctx, starts); err != nil {
		return err
	}
	return a.checkWatch(ctx)
}

// replayAll replays legs, side by side where one of them would not keep the cores busy.
func (a *audit) replayAll(ctx context.Context, todo []Range, book *receiptBook) ([]receipt, error) {
	if len(todo) == 0 {
		return nil, nil
	}
	if err := book.tryWriting(); err != nil {
		return nil, err
	}
	each, workers, err := a.sideBySide(todo)
	if err != nil {
		return nil, err
	}
	seconds := 0.0
	for _, r := range todo {
		seconds += a.estimate(r, a.method())
	}
	a.begin(total(todo), seconds)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	passed := make([]*receipt, len(todo))
	for i, r := range todo {
		group.Go(func() (err error) {
			if passed[i], err = a.replay(ctx, r, each); passed[i] != nil {
				err = book.write(*passed[i])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var fresh []receipt
	for _, r := range passed {
		if r != nil {
			fresh = append(fresh, *r)
		}
	}
	return fresh, nil
}

func (a *audit) begin(heaps uint64, seconds float64) {
	if a.done.Store(0); a.Begin != nil {
		a.Begin(heaps, seconds)
	}
}

func (a *audit) advanced(heaps int) {
	if done := a.done.Add(uint64(heaps)); a.Progress != nil {
		a.Progress(done)
	}
}

// fault records a fault, once.
func (a *audit) fault(file string, heaps Range, problem, next string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	f := Fault{File: file, Range: heaps, Problem: problem, Next: next}
	if !slices.Contains(a.result.Faults, f) {
		a.result.Faults = append(a.result.Faults, f)
	}
}

func (a *audit) damaged(d *checkpoint.Damage) {
	next := "copy the file again from where it came, or compute it anew with nimseq repair"
	if checkpoint.IsZip(a.snap.Dir) {
		next = "copy the zip file again from where it came, or unpack it and compute the file anew with nimseq repair"
	}
	a.fault(d.File, Range{d.From, d.To}, d.Problem, next)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.damage = append(a.damage, d.File)
}

// wrongFile records a file that can be computed again, and whose checksum vouches for wrong contents.
func (a *audit) wrongFile(f checkpoint.File, format string, args ...any) {
	next := "delete the file and compute it anew with nimseq repair; until then do not use the run's values"
	if f.Name == a.snap.SaveFile {
		next = a.distrust(f.From)
	}
	a.fault(f.Name, Range{f.From, f.To}, fmt.Sprintf(format, args...), next)
}

// distrust is the next step for a fault in the records, which nothing can mend.
func (a *audit) distrust(from uint64) string {
	if a.Plain {
		return fmt.Sprintf("trust nothing of this run from heap %d on, and compute it again in a new directory", from)
	}
	return fmt.Sprintf("trust nothing of this run from heap %d on; --plain --heap %[1]d gives a second opinion", from)
}

// passOver reports whether an error only means that a file has to be done without, and records any damage.
func (a *audit) passOver(err error) bool {
	if damage, ok := errors.AsType[*checkpoint.Damage](err); ok {
		a.damaged(damage)
		return true
	}
	return errors.Is(err, checkpoint.ErrThinned)
}

// readRules reports whether the run names a game that runs take, and records a fault if not.
func (a *audit) readRules() bool {
	var err error
	a.game, a.rule, err = archive.GameOf(a.snap)
	return !a.passOver(err)
}
