package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/forecast"
	"nimseq/engine/game"
	"nimseq/engine/internal/stopwatch"
	"nimseq/engine/status"
)

// Goal is a game, and how far to take it.
type Goal = forecast.Goal

// Config says what Run is to do.
type Config struct {
	Dir string
	// Goals are the games to work on. Those that the campaign lacks are added to it.
	Goals []Goal
	// For is the time after which to stop, and Each the time of one core, over all its runs, after which
	// a game leaves; 0 is no limit.
	For, Each time.Duration
	// Pick, if set, keeps only the open games whose reports it accepts. It is asked once a game has 2^16
	// heaps, and again after each of its turns.
	Pick func(*engine.Report) bool
	// Hunt is nil for an ordinary campaign.
	Hunt *Hunt
	// Shard, from 1 to Shards, keeps only this machine's part of the games, unless Shards is 0.
	Shard, Shards int
	// Disk and Tuning cover all the games together. The budgets are stored, and 0 leaves one as it is.
	Disk uint64
	engine.Tuning
	// SaveEvery, Version and NoLock are as in engine.Config.
	SaveEvery time.Duration
	Version   string
	NoLock    bool
	// Twice has each turn end only once its heaps have been computed twice.
	Twice bool

	// Progress is called a few times a second, OnNews once for each piece of news, and Notice with
	// a warning or with what a run has to say. Each may be nil, and all are called by Run's own goroutine.
	Progress func(Progress)
	OnNews   func(News)
	Notice   func(string)
}

// Progress is how a campaign stands.
type Progress struct {
	// Of all the Games, some are Solved, some have Stopped at a limit or were not picked, and some are SetAside.
	Games, Solved, Stopped, SetAside int
	// Unscreened are those that a hunt has yet to screen.
	Unscreened int
	// Running are the games whose turn it is.
	Running []Running
}

// Running is a game in its turn.
type Running struct {
	engine.Progress
	// Goal is the number of heaps at which it stops, or 0.
	Goal    uint64
	Threads int
}

// campaign is one process's work on a campaign. Only Run's goroutine touches it.
type campaign struct {
	Config
	journal journal
	// journalSize is what the journals took at the start.
	journalSize uint64
	// players are the games of this command, in the order of its goals.
	players []*player
	forms   []*form
	// bystanders are the campaign's other games, which count against the disk budget.
	bystanders []*player
	machine    machine
	turns      []*turn
	unscreened int
	// clock times the turns, and leaves out time stopped or asleep.
	clock *stopwatch.Stopwatch
	// deadline is zero without For.
	deadline time.Time
	// inbox takes work from the goroutines of the turns.
	inbox  chan func()
	status *status.Writer
	// failure is the gravest reason for which a game was set aside, if it is not the game's own,
	// and unkept is an error of the journal, which stops the campaign.
	failure, unkept error
}

// Run takes the games side by side until each is solved, is set aside or has reached its limit, or until
// the time is up or ctx ends. It returns the games that took part, which with an error may be none.
//
// A game that is set aside is no error, unless its store is damaged or the machine has failed it. If ctx ends,
// the work is saved and the error is ctx's. engine.Blame tells the cause of the others.
func Run(ctx context.Context, cfg Config) (games []game.Game, err error) {
	c := &campaign{Config: cfg, journal: journal{home: Home(cfg.Dir)}, inbox: make(chan func())}
	if cfg.For > 0 {
		c.deadline = time.Now().Add(cfg.For)
	}
	if err := cfg.check(); err != nil {
		return nil, err
	}
	unlock, err := cfg.lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	terms := status.Terms{Deadline: c.deadline.UTC(), Threads: cfg.Resolve(0).Workers, NoLock: cfg.NoLock}
	c.status = status.Start(Home(cfg.Dir), terms, status.Work{})
	defer c.status.Stop()
	defer func() { err = cmp.Or(err, c.journal.close()) }()
	if err := c.enrol(ctx); err != nil {
		return nil, err
	}
	c.clock = stopwatch.Start()
	defer c.clock.Stop()
	if c.Hunt != nil {
		c.screen(ctx)
		c.lineUp()
	}
	c.schedule(ctx)
	games = []game.Game{}
	for _, p := range c.players {
		if f := p.form; c.Pick == nil || f.worked || f.picked() {
			games = append(games, p.Goal.Game)
		}
	}
	return games, cmp.Or(c.unkept, ctx.Err(), c.failure)
}

func (c Config) check() error {
	for _, goal := range c.Goals {
		one := engine.Config{Game: &goal.Game, Dir: c.Dir, Heaps: goal.Heaps, Disk: c.Disk, Tuning: c.Tuning}
		if err := one.Check(); err != nil {
			return err
		}
	}
	if len(c.Goals) == 0 && c.Hunt == nil {
		return c.refuse("was given no games; name some")
	}
	if c.Shards != 0 && (c.Shard < 1 || c.Shard > c.Shards) {
		return c.refuse("has no shard %d of %d; shards count from 1", c.Shard, c.Shards)
	}
	if info, err := os.Stat(c.Dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && !info.IsDir() {
		return c.refuse("is not a directory")
	}
	if holdsRun(c.Dir) {
		return c.refuse("holds a single run, and a campaign needs a directory for each game; choose another directory")
	}
	if Is(c.Dir) {
		return nil
	}
	files, err := os.ReadDir(c.Dir)
	for _, f := range files {
		if !f.IsDir() && !strings.HasPrefix(f.Name(), ".") && !checkpoint.Litter(f.Name()) {
			return c.refuse("is not a campaign and is not empty (it holds %q); choose another directory", f.Name())
		}
	}
	return err
}

func (c Config) refuse(format string, args ...any) error {
	return &checkpoint.Refusal{Dir: c.Dir, Reason: fmt.Sprintf(format, args...)}
}

func (c Config) lock() (unlock func(), err error) {
	path := Home(c.Dir)
	home := checkpoint.Dir(path)
	if c.NoLock {
		home = checkpoint.DirWithoutLocks(path)
	}
	if err := home.Mkdir("."); err != nil {
		return nil, err
	}
	if holdsRun(path) || !isHome(path) {
		return nil, c.refuse("holds something else under the name %q, which a campaign needs; choose another directory", homeDir)
	}
	if unlock, err = home.Lock(); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", c.Dir, err)
	}
	return unlock, nil
}

// Memory returns the memory budget that is stored with a campaign, or 0 if there is none.
func Memory(dir string) uint64 {
	entries, _ := readJournals(dir) // Run and List say what is wrong with them.
	memory, _ := storedBudgets(entries)
	return memory
}

func storedBudgets(entries []entry) (memory, disk uint64) {
	for _, e := range entries {
		memory, disk = cmp.Or(e.Memory, memory), cmp.Or(e.Disk, disk)
	}
	return memory, disk
}

// enrol reads how the games stand, and puts on record what this command adds to the campaign.
func (c *campaign) enrol(ctx context.Context) error {
	entries, err := readJournals(c.Dir)
	if err != nil {
		return err
	}
	c.journalSize = sizeOf(c.journal.home)
	start := entry{News: News{Time: time.Now(), Kind: started}}
	if c.Shards > 0 {
		c.Goals, start.Dealt = deal(c.Goals, c.Shard, c.Shards, entries)
		start.Shards = c.Shards
	}
	if c.Hunt != nil {
		c.Goals, start.Families = c.Hunt.takeUp(c.Goals, entries)
	}
	start.Games = c.gather(entries)
	if err := c.readRuns(ctx); err != nil {
		return err
	}
	memory, disk := storedBudgets(entries)
	start.Memory, start.Disk = cmp.Or(c.Memory, memory), cmp.Or(c.Disk, disk)
	if len(entries) == 0 {
		start.Found = c.diskUsed()
	}
	c.Memory, c.Disk = start.Memory, cmp.Or(start.Disk, c.defaultDisk(append(entries, start)))
	if c.machine, err = machineFor(c.Resolve(0), len(c.Goals)+len(c.bystanders)); err != nil {
		return err
	}
	if err := c.fitDisk(ctx); err != nil {
		return err
	}
	if len(start.Games)+len(start.Dealt)+len(start.Families) > 0 || start.Memory != memory || start.Disk != disk {
		if err := cmp.Or(c.journal.add(start), c.journal.sync()); err != nil {
			return err
		}
	}
	// A kill may have come between a save and its news.
	c.confirmSaved(ctx)
	for _, f := range c.forms {
		f.settle(c.Each)
	}
	for _, p := range c.players {
		c.review(p)
	}
	return c.unkept
}
