package engine

import (
	"context"
	"fmt"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/solver"
)

// heapSolver is what the engine uses of a *solver.Solver.
type heapSolver interface {
	Advance(ctx context.Context, to uint64, sink func(solver.Batch) error) error
	Heaps() uint64
	Space() checkpoint.Space
	State() checkpoint.State
	Held(from uint64, dst []uint16) bool
	Kernels() string
	Memory() uint64
	Shrink()
}

type solverMaker func(game.Octal, checkpoint.State, solver.Options) (heapSolver, error)

func newSolver(rule game.Octal, st checkpoint.State, opt solver.Options) (heapSolver, error) {
	return solver.New(rule, st, opt)
}

// job is what all the solvers of one call have in common.
type job struct {
	game      game.Game
	rule      game.Octal
	kernels   string
	newSolver solverMaker
	// view returns the files as they stand, which changes while a run goes on.
	view func() *checkpoint.Snapshot
	// onDamage, if set, hears of each damaged file that is passed over.
	onDamage func(*checkpoint.Damage)
}

// newJob returns the job of a run that does not change.
func newJob(snap *checkpoint.Snapshot, t budget.Share) (*job, error) {
	snap = snap.Within(t.Workers, t.Whole())
	g, err := game.Parse(snap.Game)
	rule, ok := g.Octal()
	if err != nil || !ok {
		return nil, &checkpoint.Damage{File: snap.SaveFile, Problem: "names no game that a run takes"}
	}
	return &job{game: g, rule: rule, kernels: t.Kernels, newSolver: newSolver, view: func() *checkpoint.Snapshot { return snap }}, checkTuning(t.Request())
}

// emptyRun stands for the files of a game that has none.
func emptyRun(g game.Game) (*checkpoint.Snapshot, error) {
	return &checkpoint.Snapshot{Save: checkpoint.Save{Game: g.String()}}, checkGame(g)
}

func checkGame(g game.Game) error {
	if _, ok := g.Octal(); !ok {
		return fmt.Errorf("%w, and %s is none of them", ErrUnsupportedGame, g)
	}
	return nil
}

// startSolver returns a solver that goes on from st with a portion of b, and the archive in which it looks for deep
// witnesses. That has what is left of b, beside the solver and the bytes that `others` hold. It is asked only for
// earlier heaps, so the nesting ends.
func (j *job) startSolver(st checkpoint.State, b budget.Share, p budget.Portion, others func() uint64, opt solver.Options) (heapSolver, *archive, error) {
	var s heapSolver
	history := &history{proved: st.Heaps}
	history.archive = &archive{job: j, budget: b, held: func() uint64 {
		return s.Memory() + others() + history.memory()
	}}
	opt.Kernels, opt.Budget, opt.History = j.kernels, b.Sub(p), history
	var err error
	if s, err = j.newSolver(j.rule, st, opt); is[*budget.ShortError](err) {
		return nil, nil, err
	} else if err != nil {
		return nil, nil, unsound(j.view(), st.Heaps, err)
	}
	return s, history.archive, nil
}

func nothingElse() uint64 { return 0 }

func discard(solver.Batch) error { return nil }
