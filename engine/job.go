package engine

import (
	"context"
	"errors"
	"fmt"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/internal/budget"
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

// newJob returns the job of a run that does not change. The tuning must have been through Within.
func newJob(snap *checkpoint.Snapshot, t Tuning) (*job, error) {
	snap = snap.Within(t.Threads, t.Memory)
	g, err := game.Parse(snap.Game)
	rule, ok := g.Octal()
	if err != nil || !ok {
		return nil, &checkpoint.Damage{File: snap.SaveFile, Problem: "names no game that a run takes"}
	}
	return &job{game: g, rule: rule, kernels: t.Kernels, newSolver: newSolver, view: func() *checkpoint.Snapshot { return snap }}, t.check()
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
func (j *job) startSolver(st checkpoint.State, b budget.Budget, p portion, others func() uint64, opt solver.Options) (heapSolver, *archive, error) {
	s := &portionedSolver{portion: p}
	history := &history{proved: st.Heaps}
	history.archive = &archive{job: j, budget: b, held: func() uint64 {
		return s.Memory() + others() + history.memory()
	}}
	opt.Kernels, opt.Budget, opt.History = j.kernels, p.split(b), history
	var err error
	if s.heapSolver, err = j.newSolver(j.rule, st, opt); is[*solver.MemoryError](err) {
		return nil, nil, s.shortfall(err)
	} else if err != nil {
		return nil, nil, unsound(j.view(), st.Heaps, err)
	}
	return s, history.archive, nil
}

func nothingElse() uint64 { return 0 }

// portionedSolver puts a solver's lack of memory in terms of the budget that it has a portion of.
type portionedSolver struct {
	heapSolver
	portion portion
}

func (s *portionedSolver) Advance(ctx context.Context, to uint64, sink func(solver.Batch) error) error {
	return s.shortfall(s.heapSolver.Advance(ctx, to, sink))
}

func (s *portionedSolver) shortfall(err error) error {
	if short, ok := errors.AsType[*solver.MemoryError](err); ok {
		return s.portion.needs(short.Need)
	}
	return err
}

func discard(solver.Batch) error { return nil }
