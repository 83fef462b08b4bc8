package engine

import (
	"cmp"
	"fmt"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/internal/solver"
)

// Tuning says how to compute: with how many threads, which kernels and how much memory. Nothing in it changes a value.
type Tuning = budget.Request

// Config says what Run is to do. Its functions are called one at a time, though not always on the same goroutine.
// The run waits for them, so they must be quick.
type Config struct {
	// Game may be nil to resume whatever run is in Dir.
	Game *game.Game
	Dir  string
	// Heaps is the number of heaps in all at which to stop, and For the time after which to; 0 is no limit.
	// A run that is examining a period passes For if it could not otherwise save any progress.
	Heaps uint64
	For   time.Duration
	// Disk is a budget in bytes. Like Tuning.Memory it is stored with the run unless it proves too small, and 0
	// leaves it as it is. DiskShare, unless 0, holds in its place for this call alone.
	Disk, DiskShare uint64
	Tuning
	// SaveEvery is the time between saves; 0 means 30 seconds.
	SaveEvery time.Duration
	// NoLock does without the lock that keeps out a second writer, for a file system that has no locks.
	NoLock bool
	// Cousin, if set, is the directory of a run of a game with the same reduced form. The run then computes
	// nothing: it copies the values that are stored there, and stops where they end.
	Cousin string
	// Version is the program's release, for the record.
	Version string
	// Progress, if set, is called at the start, whenever the run turns to another activity, and a few times a second as it computes.
	Progress func(Progress)
	// OnEvent, if set, is told of each finding, by the next save at the latest.
	OnEvent func(Event)
	// Notice, if set, is told in one line of a damaged file, a hardware fault or a suspect heap.
	Notice func(string)
	// AfterSave, if set, is handed each save, and says how many heaps have been computed twice. An error stops the run.
	AfterSave func(*checkpoint.Snapshot) (twice uint64, err error)
}

// Check returns the error with which Run would refuse the call, as far as that does not depend on the directory.
func (c Config) Check() error {
	if c.Game != nil {
		if err := checkGame(*c.Game); err != nil {
			return err
		}
	}
	switch {
	case c.Dir == "":
		return wrongCall("a run needs a directory")
	case c.Heaps > checkpoint.MaxHeaps:
		return wrongCall("a run takes at most 2^62 heaps")
	case c.Disk != 0 && c.Disk < checkpoint.MinDisk:
		return &budget.ShortError{Budget: budget.Disk, Have: c.Disk, Need: checkpoint.MinDisk}
	}
	return c.Tuning.Check()
}

func checkGame(g game.Game) error {
	if _, ok := g.Octal(); !ok {
		return fmt.Errorf("%w, and %s is none of them", ErrUnsupportedGame, g)
	}
	return nil
}

// notifier is a Config.Notice.
type notifier func(string)

func (n notifier) say(format string, args ...any) {
	if n != nil {
		n(fmt.Sprintf(format, args...))
	}
}

// platform is what a run stands on.
type platform struct {
	fsys       checkpoint.FS
	pace       pace
	makeSolver func(game.Octal, checkpoint.State, solver.Options) (archive.Solver, error)
}

func (c Config) platform() platform {
	p := platform{fsys: checkpoint.Dir(c.Dir), pace: usualPace, makeSolver: archive.MakeSolver}
	p.pace.save = cmp.Or(c.SaveEvery, p.pace.save)
	if c.NoLock {
		p.fsys = checkpoint.DirWithoutLocks(c.Dir)
	}
	return p
}
