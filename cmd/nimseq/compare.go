package main

import (
	"cmp"
	"fmt"
	"math/big"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/compare"
	"nimseq/cmd/nimseq/internal/table"
	"nimseq/engine/budget"
	"nimseq/engine/sequence"
)

// gameHeaps is how far two games are compared by default.
const gameHeaps = 1 << 12

func compareCommand() *cli.Command {
	return &cli.Command{
		Name:      "compare",
		Usage:     "hold a table, a run or a game against another",
		ArgsUsage: "DIR|GAME FILE|DIR|GAME",
		Description: `
FILE is a b-file, a list of values, CSV or a table of value counts; "-" is standard input.
Tries each reading that fits the shape of the file, and says which matched. Names the first
difference and exits 1 if none does. Says so if the file would match at another offset, or
counts heaps 1 to n.

Examples:
  nimseq compare grundy b002188.txt
  nimseq compare runs/0.167 counts.csv
  nimseq compare runs/grundy elsewhere/grundy
  nimseq compare 0.161 0.36`,
		Flags: []cli.Flag{
			positiveFlag("heaps", "compare only the heaps below `H`; for counts, the number of heaps counted"),
			countFlag("from", "a bare list starts at heap `A` (default: 0 or 1, whichever fits)"),
			asFlag(table.Names()), columnFlag(),
			threadsFlag(), memoryFlag(), jsonFlag(),
		},
		Action: taking(2, 2, compareTargets),
	}
}

func compareTargets(c *cli.Context, args []string) error {
	ours, err := parseTarget(args[0])
	if err != nil {
		return err
	}
	theirs, err := parseInput(args[1])
	if err != nil {
		return err
	}
	with := compareSequences
	if theirs.path != "" && !theirs.isDir {
		with = compareFile
	}
	r, err := with(c, ours, theirs)
	if err != nil {
		return err
	}
	r.Ours, r.Theirs = ours.String(), theirs.String()
	if err := printResult(c, r); err != nil || r.Match {
		return err
	}
	return errMismatch
}

func compareFile(c *cli.Context, ours, file target) (*compare.Result, error) {
	f, err := readFile(c, file)
	if err != nil {
		return nil, err
	}
	heaps := flagValue[uint64](c, "heaps")
	display, opt := showHeaps(c, compare.Extent(f, heaps))
	defer display.Stop()
	s, err := openSequence(c, ours, new(big.Int), opt)
	if err != nil {
		return nil, err
	}
	return compare.File(c.Context, s, f, heaps, opt)
}

func compareSequences(c *cli.Context, ours, theirs target) (*compare.Result, error) {
	if saysHowToRead(c) {
		return nil, errNotAFile(theirs)
	}
	heaps := flagValue[uint64](c, "heaps")
	display, opt := showHeaps(c, new(big.Int).SetUint64(heaps))
	defer display.Stop()
	whole := opt.Resolve(max(storedMemory(ours.path), storedMemory(theirs.path)))
	opt.Tuning = whole.Sub(budget.All / 2).Request() // The two sides are read side by side.
	var sides [2]*sequence.Sequence
	var err error
	// The runs come first, since they say how far a game must go.
	for i, t := range []target{ours, theirs} {
		if t.path == "" {
			continue
		}
		if sides[i], err = openSequence(c, t, nil, opt); err != nil {
			return nil, err
		}
		if sides[i].Heaps() == 0 {
			return nil, fmt.Errorf("%s has no heaps yet; go on with nimseq run --dir %[1]s", t)
		}
		heaps = min(cmp.Or(heaps, sides[i].Heaps()), sides[i].Heaps())
	}
	if sides[0] != nil && sides[1] != nil {
		return compare.Runs(c.Context, sides[0], sides[1], heaps, whole)
	}
	heaps = cmp.Or(heaps, gameHeaps)
	for i, t := range []target{ours, theirs} {
		if sides[i] == nil {
			if sides[i], err = openSequence(c, t, new(big.Int).SetUint64(heaps), opt); err != nil {
				return nil, err
			}
		}
	}
	return compare.Sequences(c.Context, sides[0], sides[1], 0, heaps)
}
