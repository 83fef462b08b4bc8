package main

import (
	"runtime/debug"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine"
	"nimseq/engine/budget"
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

// tuningOf reads --threads, --kernels and --memory, as far as the command has them.
func tuningOf(c *cli.Context) engine.Tuning {
	return engine.Tuning{Threads: optionalValue[int](c, "threads"), Kernels: optionalValue[string](c, "kernels"), Memory: optionalValue[uint64](c, "memory")}
}

// keepToBudget comes before every command, and finds the runs among its arguments.
func keepToBudget(c *cli.Context) error {
	if err := tuningOf(c).Check(); err != nil {
		return err
	}
	var dirs []string
	for _, arg := range append(c.Args().Slice(), c.String("dir")) {
		// Only the commands that take nothing but runs read a game's name as its run.
		if t, err := parseTarget(arg); err == nil && t.isDir {
			dirs = append(dirs, arg)
		} else if dir, err := runDir(arg); err == nil && takesRunByGame[c.Command.Name] {
			dirs = append(dirs, dir)
		}
	}
	limitMemory(tuningOf(c).Memory, dirs...)
	return nil
}

var takesRunByGame = map[string]bool{"run": true, "report": true, "verify": true, "export": true, "repair": true}

// limitMemory keeps the process within a budget, or with 0 within the largest that these runs have stored.
// The engine bounds what is in use, and this bounds the garbage, which the collector would let grow as large again.
func limitMemory(given uint64, dirs ...string) {
	var stored uint64
	for _, dir := range dirs {
		if given != 0 {
			break
		}
		// Whatever is wrong with a run is for the command to say.
		if snap, err := checkpoint.Open(dir); err == nil {
			stored = max(stored, snap.Memory)
		}
	}
	whole := max(budget.Request{Memory: given}.Resolve(stored).Whole(), budget.MinMemory)
	// The limit is a soft one: the collector starts only once a large allocation has passed it.
	debug.SetMemoryLimit(int64(min((whole-programMemory)/4*3, uint64(environmentLimit))))
}
