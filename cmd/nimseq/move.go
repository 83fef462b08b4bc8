package main

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/narrate"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine/sequence"
)

const (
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
			positiveFlag("heaps", "look for a period in `H` heaps, and compute no more of an octal game (default: 2^20 for its period, else 2^24)"),
			threadsFlag(), memoryFlag(), jsonFlag(),
		},
		Action: taking(2, anyNumber, findMoves),
	}
}

func findMoves(c *cli.Context, args []string) error {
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
	opt.SearchHeaps = flagValue[uint64](c, "heaps")
	if _, isOctal := t.game.Octal(); isOctal {
		opt.MaxHeaps = cmp.Or(opt.SearchHeaps, moveHeaps)
	}
	s, err := openSequence(c, t, end, opt)
	if err != nil {
		return err
	}
	p := &narrate.Position{MostOptions: fewOptions}
	if c.Bool("all") {
		p.MostOptions = mostMoves
		p.Position, err = s.SolveAll(c.Context, mostMoves, heaps...)
	} else {
		p.Position, err = s.Solve(c.Context, heaps...)
	}
	if err != nil {
		return err
	}
	if c.Bool("all") && !p.Complete {
		return fmt.Errorf("there are more than %s winning moves; leave out --all to see a few", quantity.Count(mostMoves))
	}
	if c.Bool("explain") {
		if p.Explanations, err = explainHeaps(c, s, heaps, p.MostOptions); err != nil {
			return err
		}
	}
	display.Stop()
	return printResult(c, p)
}

// explainHeaps explains each size of heap once.
func explainHeaps(c *cli.Context, s *sequence.Sequence, heaps []*big.Int, options int) (list []*sequence.Explanation, err error) {
	for _, heap := range heaps {
		if slices.ContainsFunc(list, func(e *sequence.Explanation) bool { return e.Heap.Cmp(heap) == 0 }) {
			continue
		}
		e, err := s.Explain(c.Context, heap, options)
		if err != nil {
			return nil, err
		}
		list = append(list, e)
	}
	return list, nil
}
