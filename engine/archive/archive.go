// Package archive gives the values of a run's earlier heaps: from memory or from its files where they are stored,
// and otherwise by computing them again from the nearest state before them.
//
// A [Cursor] does all the reading. A solver needs earlier values too, for deep witnesses and far taps, so the archive
// starts every solver and is its history. A replay may thus wait on another. Each asks only for heaps before its own,
// so the nesting ends, and all of them share one budget and one cache of states.
package archive

import (
	"context"
	"errors"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/solver"
)

// Sink takes values in order, the first being that of heap `from`. The slice is valid only during the call.
type Sink func(from uint64, values []uint16) error

// Archive is the values of one game. It writes nothing into a run, and is not safe for concurrent use.
type Archive struct {
	Live
	share    budget.Share
	onDamage func(*checkpoint.Damage)
	// badFiles and badStarts have failed once, and are done without.
	badFiles  map[checkpoint.File]bool
	badStarts map[uint64]bool

	// owner is the solver of NewSolver, or nil. The replays in `waiting` are each held up by a read.
	owner   Solver
	waiting []Solver
	states  stateCache
	blocks  []block
}

// Live is how a run that is going on lets its archive keep up.
type Live struct {
	// Files returns them as they stand.
	Files func() *checkpoint.Snapshot
	// Gathered returns the values that the run holds in one piece, from heap `from` on.
	Gathered func() (from uint64, values []uint16)
	// Census gives the counts of the records, as they stand.
	Census func(from, to uint64) []uint64
	// Others is the bytes that the run holds of the archive's share, beside its solver.
	Others func() uint64
	// OnRead is called before a solver is given values that it does not hold.
	OnRead func()
	// MakeSolver makes every solver.
	MakeSolver func(game.Octal, checkpoint.State, solver.Options) (Solver, error)
}

// Open returns the archive of a run. A damaged file is an error if onDamage is nil.
// Otherwise onDamage hears of it, and its values are computed again.
func Open(snap *checkpoint.Snapshot, share budget.Share, onDamage func(*checkpoint.Damage)) *Archive {
	snap = snap.Within(share.Workers, share.Memory)
	return &Archive{
		share: share.ForJob(), onDamage: onDamage, badFiles: map[checkpoint.File]bool{}, badStarts: map[uint64]bool{},
		Live: Live{
			Files:      func() *checkpoint.Snapshot { return snap },
			Gathered:   func() (uint64, []uint16) { return 0, nil },
			Census:     func(from, to uint64) []uint64 { return checkpoint.Census(snap.Segments, from, to) },
			Others:     func() uint64 { return 0 },
			OnRead:     func() {},
			MakeSolver: MakeSolver,
		},
	}
}

// OfGame returns an archive with no files, which computes every value of an octal game.
func OfGame(g game.Game, share budget.Share) *Archive {
	return Open(&checkpoint.Snapshot{Save: checkpoint.Save{Game: g.String()}}, share, nil)
}

// GameOf returns the game of a run, and its rule.
func GameOf(snap *checkpoint.Snapshot) (game.Game, game.Octal, error) {
	g, err := game.Parse(snap.Game)
	rule, ok := g.Octal()
	if err != nil || !ok {
		return g, rule, &checkpoint.Damage{File: snap.SaveFile, Problem: "names no game that a run takes"}
	}
	return g, rule, nil
}

// IgnoreDamage is the onDamage of a reader for whom the values are enough.
func IgnoreDamage(*checkpoint.Damage) {}

// passOver reports whether an error only means that a file has to be done without.
func (a *Archive) passOver(err error) bool {
	damage, ok := errors.AsType[*checkpoint.Damage](err)
	if ok && a.onDamage != nil {
		a.onDamage(damage)
		return true
	}
	return errors.Is(err, checkpoint.ErrThinned)
}

// Free is what the run does not hold of the share at this moment, and so what the archive may use.
func (a *Archive) Free() budget.Share {
	if a.owner == nil {
		return a.share
	}
	return a.share.Beside(a.Others()+a.owner.Memory(), budget.Solver)
}

// Forget empties the caches, for a run that wants their memory back.
func (a *Archive) Forget() { a.states, a.blocks = stateCache{}, nil }

// Each hands sink the values of heaps from to to-1.
func (a *Archive) Each(ctx context.Context, from, to uint64, sink Sink) error {
	return a.Cursor(from).Each(ctx, to, sink)
}

// sampleSeconds is the longest that a sample may compute, at the run's rate.
const sampleSeconds = 0.5

var errSlow = errors.New("a sample would take too long")

// Sample returns the values of heaps from to to-1 if they come cheaply, and otherwise nil, whatever the reason.
func (a *Archive) Sample(from, to uint64) []uint16 {
	snap, values, c := a.Files(), make([]uint16, to-from), a.Cursor(from)
	c.BeforeReplay = func(start uint64) error {
		if float64(to-start) > sampleSeconds*snap.Rate {
			return errSlow
		}
		return nil
	}
	if !snap.ReadNewest(from, values) && c.Read(context.Background(), values) != nil {
		return nil
	}
	return values
}

// Below returns the digest and the value counts of heaps 0 to heaps-1.
// Only the heaps after the last segment edge among them are read or computed.
func (a *Archive) Below(ctx context.Context, heaps uint64) (checkpoint.Digest, []uint64, error) {
	later := func(s checkpoint.Segment) bool { return s.To > heaps }
	tally := checkpoint.NewTally(slices.DeleteFunc(slices.Clone(a.Files().Segments), later))
	err := a.Each(ctx, tally.Heaps(), heaps, func(_ uint64, values []uint16) error {
		tally.Add(values, nil)
		return nil
	})
	below := checkpoint.Save{Segments: tally.Segments()}
	return below.Digest(), checkpoint.Counts(below.Segments), err
}
