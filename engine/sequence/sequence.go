// Package sequence gives a heap game's value at any heap, its period with a certificate, and the
// winning moves of a position.
//
// [New] makes the [Sequence] of a game, and [Open] that of a run directory. Either gives exact values
// from wherever they are cheapest: a proved period, the run's files, the solver, or the definition.
// With a proved period, heaps may be of any size. A period that is only observed is never used.
package sequence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/game"
	"nimseq/engine/internal/periodic"
)

// Options say how much work a sequence may do. None changes a value, and the zero value is ready to use.
type Options struct {
	engine.Tuning
	// MaxHeaps, unless 0, lowers the game's [Limit].
	MaxHeaps uint64
	// SearchHeaps is the most heaps in which a period is looked for. If it is 0, an octal game
	// gets 2^20, and any other as many as take a moment.
	SearchHeaps uint64
	// SearchTime, unless 0, ends such a search with what it has found so far.
	SearchTime time.Duration
	// Progress, if set, hears how many heaps have been computed, though not always on the same goroutine.
	Progress func(heaps uint64)
	// OnDamage, if set, hears of each damaged file of a run, whose values are then computed again.
	// Without it such a file is an error.
	OnDamage func(*checkpoint.Damage)
}

func (o Options) report(heaps uint64) {
	if o.Progress != nil {
		o.Progress(heaps)
	}
}

// Sequence is the Sprague-Grundy sequence of one game. It remembers what it has computed, as far
// as the memory budget allows, and so is not safe for concurrent use.
type Sequence struct {
	game game.Game
	opt  Options
	// run and its report are nil unless the values come from a run directory.
	run    *checkpoint.Snapshot
	report *engine.Report

	// source gives the heaps below limit. Without a run it starts from heap 0 every time.
	source periodic.Reader[uint32]
	limit  uint64
	// held has the first values, and next the one after the heaps that were last counted.
	held []uint32
	next struct {
		heap  uint64
		value []uint32
	}

	// proof is nil until a period is proved. One has been looked for in `searched` heaps.
	proof    *Proof
	searched uint64
}

// New returns the sequence of a game. Nothing is computed until it is asked for.
func New(g game.Game, opt Options) *Sequence {
	s := &Sequence{game: g, opt: opt, source: byDefinition(g, opt), limit: min(Limit(g), cmp.Or(opt.MaxHeaps, Limit(g)))}
	if s.isOctal() {
		s.source = bySolver(g, opt)
	}
	return s
}

// Open returns the sequence in a run directory or a bundle, as of its last save. It writes nothing
// there, and goes no further than the run did. The memory budget is the run's, unless opt has one.
//
// A period that the run has proved is checked here in a sample at most. Only package verify checks it whole.
func Open(dir string, opt Options) (*Sequence, error) {
	snap, err := checkpoint.Open(dir)
	if err != nil {
		return nil, err
	}
	report, err := engine.NewReport(snap, opt.Tuning)
	if err != nil {
		return nil, err
	}
	opt.Tuning = opt.Resolve(snap.Memory).Request()
	return &Sequence{game: report.Game, opt: opt, run: snap, report: report,
		source: fromRun(snap, opt), limit: snap.Heaps, proof: findingOf(report).Proof}, nil
}

// Game returns the game whose sequence this is.
func (s *Sequence) Game() game.Game { return s.game }

// Run returns the save that [Open] read, or nil for the sequence of a game.
func (s *Sequence) Run() *checkpoint.Snapshot { return s.run }

// Heaps returns the number of heaps that are within reach without a period: those of the run, or the game's limit.
func (s *Sequence) Heaps() uint64 { return s.limit }

// Proof returns the period that has been proved so far, or nil. [Sequence.FindPeriod] looks for one.
func (s *Sequence) Proof() *Proof { return s.proof }

func (s *Sequence) isOctal() bool {
	_, ok := s.game.Octal()
	return ok
}

// Value returns the value of a heap.
func (s *Sequence) Value(ctx context.Context, heap *big.Int) (*big.Int, error) {
	if err := s.prepare(ctx, heap); err != nil {
		return nil, err
	}
	reduced, value := heap.Uint64(), new(big.Int)
	if s.proof != nil {
		reduced, value = s.reduce(heap)
	}
	values, err := s.reader().All(ctx, reduced, reduced+1)
	if err != nil {
		return nil, err
	}
	return value.Add(value, whole(uint64(values[0]))), nil
}

// reduce returns the heap of the first period that a heap repeats, and how much greater its own value is.
func (s *Sequence) reduce(heap *big.Int) (reduced uint64, gain *big.Int) {
	reduced, periods := s.proof.pattern().Reduce(heap)
	return reduced, periods.Mul(periods, whole(s.proof.Saltus))
}

// ErrWideValue says that a value does not fit in 32 bits, as happens far into an arithmetic period.
// [Sequence.Value] gives such values.
var ErrWideValue = errors.New("a value does not fit in 32 bits")

// Each hands sink the values of n heaps in order, starting at heap `from`, in slices that it must
// neither keep nor change. It stops at sink's first error, or just before a value that does not fit,
// with [ErrWideValue].
func (s *Sequence) Each(ctx context.Context, from *big.Int, n uint64, sink func(values []uint32) error) error {
	if err := checkHeap(from); err != nil || n == 0 {
		return err
	}
	if err := s.Reach(ctx, plus(from, n)); err != nil {
		return err
	}
	if s.proof == nil {
		return s.reader()(ctx, from.Uint64(), from.Uint64()+n, sink)
	}
	reduced, gain := s.reduce(from)
	if s.proof.Saltus > 0 {
		sink = addSaltus(s.proof.pattern(), reduced, gain, sink)
	}
	return s.reader().Repeat(ctx, s.proof.pattern(), reduced, n, s.room(), sink)
}

// addSaltus returns a sink that turns the repeated values of a first period, from one of its heaps
// on, into those of an arithmetic period. The first of them gains `gain`.
func addSaltus(p periodic.Pattern, heap uint64, gain *big.Int, sink func([]uint32) error) func([]uint32) error {
	const wide = 1 << 32
	added := uint64(wide)
	if gain.BitLen() <= 32 {
		added = gain.Uint64()
	}
	var raised []uint32
	return func(values []uint32) error {
		raised = raised[:0]
		for _, v := range values {
			if uint64(v)+added >= wide {
				return cmp.Or(sink(raised), ErrWideValue)
			}
			raised = append(raised, v+uint32(added))
			if heap++; heap == p.End() {
				heap, added = p.Preperiod, added+p.Saltus
			}
		}
		return sink(raised)
	}
}

// mostRead keeps Read from asking for more memory than a machine may have.
const mostRead = 1 << 30

// Read returns the values of n heaps, starting at heap `from`. It takes up to 2^30; [Sequence.Each] takes any number.
func (s *Sequence) Read(ctx context.Context, from *big.Int, n uint64) ([]uint32, error) {
	if n > mostRead {
		return nil, fmt.Errorf("%s values are too many to hold at once; the most is %s", count(n), count(mostRead))
	}
	all := make([]uint32, 0, n)
	err := s.Each(ctx, from, n, func(values []uint32) error {
		all = append(all, values...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

func checkHeap(heap *big.Int) error {
	if heap == nil || heap.Sign() < 0 {
		return fmt.Errorf("a heap has 0 or more counters, not %v", heap)
	}
	return nil
}

func whole(n uint64) *big.Int { return new(big.Int).SetUint64(n) }

func plus(n *big.Int, k uint64) *big.Int { return new(big.Int).Add(n, whole(k)) }
