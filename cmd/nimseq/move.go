package main

import (
	"fmt"
	"io"
	"math/big"
	"slices"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/play"
	"nimseq/cmd/nimseq/internal/quantity"
)

const (
	fewMoves   = 10
	fewOptions = 60
	mostMoves  = 1_000_000
	moveHeaps  = 1 << 24
)

func moveCommand() *cli.Command {
	return &cli.Command{
		Name:      "move",
		Usage:     "give a position's value and its winning moves",
		ArgsUsage: "GAME|DIR HEAP...",
		Description: `
A position is one or more heaps. The player to move wins unless their values xor to 0.
Once a period is proved, heaps may be of any size.

Examples:
  nimseq move lasker 7 12 5
  nimseq move kayles 5 --explain
  nimseq move kayles 1e29+7 40`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "all", Usage: "list every winning move, not just a few"},
			&cli.BoolFlag{Name: "explain", Usage: "show each heap's options, their values and the mex"},
			positiveFlag("heaps", "", "compute at most `H` heaps of an octal game (default: 2^24, or 2^20 in search of a period)"),
			threadsFlag(), jsonFlag(),
		},
		Action: findMoves,
	}
}

func findMoves(c *cli.Context) error {
	args, err := arguments(c, 2, anyNumber)
	if err != nil {
		return err
	}
	t, err := parseTarget(args[0])
	if err != nil {
		return err
	}
	heaps := make([]*big.Int, len(args)-1)
	for i, arg := range args[1:] {
		if heaps[i], err = quantity.ParseBig(arg); err != nil {
			return fmt.Errorf("each heap is an argument of its own, and %w", err)
		}
	}
	end := new(big.Int).Add(slices.MaxFunc(heaps, (*big.Int).Cmp), big.NewInt(1))

	display, opt := showHeaps(c, end)
	defer display.Stop()
	opt.Hold, opt.Limit = true, moveHeaps
	if c.IsSet("heaps") {
		opt.Limit = flagValue[uint64](c, "heaps")
		opt.Search = opt.Limit
	}
	s, err := openSequence(c, t, end, opt)
	if err != nil {
		return err
	}
	all, moves, options := c.Bool("all"), fewMoves, fewOptions
	if all {
		moves, options = mostMoves, mostMoves
	}
	p, err := play.Solve(c.Context, s, heaps, moves, all)
	if err != nil {
		return err
	}
	if all && !p.Complete {
		return fmt.Errorf("there are more than %s winning moves; leave out --all to see a few", quantity.Count(mostMoves))
	}
	if c.Bool("explain") {
		if err := p.Explain(c.Context, s, options); err != nil {
			return err
		}
	}
	display.Stop()
	if c.Bool("json") {
		return printJSON(c, p)
	}
	_, err = io.WriteString(c.App.Writer, p.Text(options))
	return err
}
