package main

import (
	"errors"
	"fmt"
	"math/big"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"nimseq/cmd/nimseq/internal/listing"
	"nimseq/cmd/nimseq/internal/quantity"
)

func valuesCommand() *cli.Command {
	return &cli.Command{
		Name:      "values",
		Usage:     "write the values of a game or a run",
		ArgsUsage: "GAME|DIR --heaps H",
		Description: `
Writes the values of heaps A to H - 1 on standard output. Values that a run has dropped are
computed again. Once a period is proved, heaps may be of any size.

Examples:
  nimseq values kayles --heaps 100 --format list
  nimseq values runs/grundy --from 2^25 --heaps 2^25+1000
  nimseq values kayles --from 1e30 --heaps 1e30+12`,
		Flags: []cli.Flag{
			parsedFlag("heaps", "", "stop before heap `H`", quantity.ParseBig),
			parsedFlag("from", "0", "start at heap `A`", quantity.ParseBig),
			choiceFlag("format", listing.BFile, "the `FORMAT`, where u16 is raw little-endian",
				listing.BFile, listing.CSV, listing.List, listing.U16),
			threadsFlag(), memoryFlag(), jsonFlag(),
		},
		Action: taking(1, 1, writeValues),
	}
}

func writeValues(c *cli.Context, args []string) error {
	t, err := parseTarget(args[0])
	if err != nil {
		return err
	}
	format := flagValue[string](c, "format")
	if c.Bool("json") {
		format = listing.JSON
	}
	from, end := flagValue[*big.Int](c, "from"), flagValue[*big.Int](c, "heaps")
	if end == nil {
		return errors.New("say where to stop: --heaps H gives the values of the heaps below H")
	}
	file, isFile := c.App.Writer.(*os.File)
	onTerminal := isFile && term.IsTerminal(int(file.Fd()))
	n := new(big.Int).Sub(end, from)
	switch {
	case n.Sign() < 0 || n.Sign() == 0 && from.Sign() > 0:
		return fmt.Errorf("--heaps is where to stop, not how many, so it must be above --from; "+
			"for the next %s, give --heaps %d", quantity.Big(end), new(big.Int).Add(from, end))
	case n.BitLen() > 62:
		return fmt.Errorf("%s values are too many to write; start nearer with --from", quantity.Big(n))
	case format == listing.U16 && onTerminal:
		return errors.New("u16 is binary; send it to a file with > FILE, or choose another --format")
	}

	display, opt := showHeaps(c, end)
	defer display.Stop()
	s, err := openSequence(c, t, end, opt)
	if err != nil {
		return err
	}
	if err := s.Reach(c.Context, end); err != nil {
		return err
	}
	if onTerminal && from.Sign() == 0 {
		display.Stop() // the values are their own progress
	}
	return listing.Write(c.Context, c.App.Writer, s, format, from, n.Uint64())
}
