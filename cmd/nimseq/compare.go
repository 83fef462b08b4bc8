package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/big"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/compare"
	"nimseq/cmd/nimseq/internal/table"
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
Names the first difference and exits 1 if there is one. Says so if the file would match at
another offset, or counts heaps 1 to n.

Examples:
  nimseq compare grundy b002188.txt
  nimseq compare runs/0.167 counts.csv
  nimseq compare runs/grundy elsewhere/grundy
  nimseq compare 0.161 0.36`,
		Flags: []cli.Flag{
			positiveFlag("heaps", "", "compare only the heaps below `H`; for counts, the number of heaps counted"),
			countFlag("from", "", "a bare list starts at heap `A` (default: 0 or 1, whichever fits)"),
			choiceFlag("as", "", "the `KIND` of a file with two columns and no header", "values", "counts"),
			threadsFlag(), jsonFlag(),
		},
		Action: compareTargets,
	}
}

func compareTargets(c *cli.Context) error {
	args, err := arguments(c, 2, 2)
	if err != nil {
		return err
	}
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
	if c.Bool("json") {
		err = printJSON(c, r)
	} else {
		_, err = io.WriteString(c.App.Writer, r.Text(ours.String(), theirs.String()))
	}
	if err == nil && !r.Match {
		return errMismatch
	}
	return err
}

func compareFile(c *cli.Context, ours, file target) (*compare.Result, error) {
	t, err := readTable(c, file)
	if err != nil {
		return nil, err
	}
	heaps := flagValue[uint64](c, "heaps")
	switch {
	case t.Kind == table.Counts && heaps == 0:
		if heaps, err = compare.Total(t); err != nil {
			return nil, err
		}
	case t.Kind != table.Counts:
		if t, err = rowsBelow(t, heaps, file); err != nil {
			return nil, err
		}
		heaps = t.Rows[len(t.Rows)-1].Key + 1
	}
	end := new(big.Int).SetUint64(heaps)
	display, opt := showHeaps(c, end)
	defer display.Stop()
	s, err := openSequence(c, ours, end, opt)
	switch {
	case err != nil && ours.path == "" && t.Kind == table.Values && c.Err() == nil:
		return nil, fmt.Errorf("%w; --heaps compares a part of the file", err)
	case err != nil:
		return nil, err
	case t.Kind == table.Counts:
		return compare.Counts(c.Context, s, t, heaps)
	}
	return compare.Values(c.Context, s, t)
}

// readTable reads a file as --as and --from say.
func readTable(c *cli.Context, file target) (table.Table, error) {
	t, err := table.ReadFile(file.path)
	if err != nil {
		return t, err
	}
	if c.IsSet("as") {
		kind := map[string]table.Kind{"values": table.Values, "counts": table.Counts}[flagValue[string](c, "as")]
		if t.Kind != table.List || kind == table.Counts {
			t.Kind, t.Guessed = kind, false
		}
	}
	if c.IsSet("from") {
		from := flagValue[uint64](c, "from")
		if t.Kind != table.List {
			return t, fmt.Errorf("--from is for a bare list of values, which %s is not; leave it out", file)
		} else if from >= 1<<62 {
			return t, errors.New("--from must be below 2^62")
		}
		for i := range t.Rows {
			t.Rows[i].Key += from
		}
		t.Kind = table.Values
	}
	return t, nil
}

func compareSequences(c *cli.Context, ours, theirs target) (*compare.Result, error) {
	if c.IsSet("as") || c.IsSet("from") {
		return nil, fmt.Errorf("--as and --from say how to read a file, which %s is not; leave them out", theirs)
	}
	heaps := flagValue[uint64](c, "heaps")
	display, opt := showHeaps(c, new(big.Int).SetUint64(heaps))
	defer display.Stop()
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
		return compare.Runs(c.Context, sides[0], sides[1], heaps, opt.Tuning)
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
