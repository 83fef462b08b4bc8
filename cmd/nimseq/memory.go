package main

import (
	"math"
	"runtime"
	"runtime/debug"

	"github.com/urfave/cli/v2"
	"go.uber.org/automaxprocs/maxprocs"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/campaign"
)

// programMemory is about what the process holds outside Go's accounts: the pages of the program itself.
// Recent Linux kernels map nearly all of them, used or not.
const programMemory = 16 << 20

// environmentLimit is GOMEMLIMIT, which stands if it is lower than ours.
var environmentLimit = debug.SetMemoryLimit(-1)

// memoryFlag holds a uint64 named "memory", which is 0 for the default.
func memoryFlag() cli.Flag {
	return sizeFlag("memory", "use at most `SIZE` of memory (default: the run's budget, or "+quantity.Size(budget.DefaultMemory)+")")
}

// diskFlag is like memoryFlag.
func diskFlag() cli.Flag {
	return sizeFlag("disk", "store at most `SIZE` (default: the run's budget, or 10GiB where that much is free)")
}

// tuningOf reads --threads, --kernels and --memory, as far as the command has them.
func tuningOf(c *cli.Context) engine.Tuning {
	return engine.Tuning{Threads: flagValue[int](c, "threads"), Kernels: flagValue[string](c, "kernels"), Memory: flagValue[uint64](c, "memory")}
}

// keepToBudget comes before every command, and finds the runs among its arguments.
func keepToBudget(c *cli.Context) error {
	var dirs []string
	for _, arg := range append(c.Args().Slice(), c.String("dir")) {
		// Only the commands that take nothing but runs read a game's name as its run.
		if t, err := parseTarget(arg); err == nil && t.isDir {
			dirs = append(dirs, arg)
		} else if dir, err := runDir(arg); err == nil && takesRunByGame[c.Command.Name] {
			dirs = append(dirs, dir)
		}
	}
	return limitMemory(tuningOf(c), dirs...)
}

var takesRunByGame = map[string]bool{"run": true, "report": true, "verify": true, "export": true, "repair": true}

// limitMemory keeps the process within the budget asked for, or else the largest that these runs or campaigns have stored.
// The engine bounds what is in use, and this bounds the garbage, which the collector would let grow as large again.
func limitMemory(t engine.Tuning, dirs ...string) error {
	if err := t.Check(); err != nil {
		return err
	}
	var stored uint64
	for _, dir := range dirs {
		if err := archive.MayOpen(dir, t.Resolve(math.MaxUint64)); err != nil {
			return err
		}
		if t.Memory == 0 {
			stored = max(stored, storedMemory(dir))
		}
	}
	// The limit is a soft one: the collector starts only once a large allocation has passed it.
	limit := (max(t.Resolve(stored).Whole(), budget.MinMemory) - programMemory) / 4 * 3
	debug.SetMemoryLimit(int64(min(limit, uint64(environmentLimit))))
	return nil
}

// storedMemory is the budget of a run or a campaign, or 0. Whatever is wrong with either is for the command to say.
func storedMemory(dir string) uint64 {
	if dir == "" {
		return 0
	}
	snap, err := checkpoint.Open(dir)
	if err != nil {
		return campaign.Memory(dir)
	}
	return snap.Memory
}

// keepToQuota holds the process to a container's quota of processors. Go by itself raises a quota of one to two.
func keepToQuota() {
	cores := runtime.GOMAXPROCS(0)
	// Without a quota that can be read, Go's choice stands.
	_, _ = maxprocs.Set(maxprocs.RoundQuotaFunc(func(quota float64) int { return coresWithin(quota, cores) }))
}

func coresWithin(quota float64, cores int) int { return min(int(math.Ceil(quota)), cores) }

// keepToThreads holds the whole process to a number of cores, unless that is 0. A campaign's light turns and
// the replay behind a search have goroutines beside the workers.
func keepToThreads(threads int) (restore func()) {
	before := runtime.GOMAXPROCS(0)
	if threads <= 0 || threads >= before {
		return func() {}
	}
	runtime.GOMAXPROCS(threads)
	return func() { runtime.GOMAXPROCS(before) }
}
