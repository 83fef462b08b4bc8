package main

import (
	"cmp"
	"fmt"
	"math/big"
	"time"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/report"
	"nimseq/cmd/nimseq/internal/table"
	"nimseq/engine/game"
	"nimseq/engine/sequence"
)

const (
	// periodTime ends a search that was given no limit, as periodHeaps does that of an octal game.
	periodTime, periodHeaps = 30 * time.Second, 1 << 30
	// redrawnHeaps is the longest search that is computed again for the later values that its page shows.
	redrawnHeaps = 1 << 26
)

func periodCommand() *cli.Command {
	return &cli.Command{
		Name:      "period",
		Usage:     "look for a period without a run directory",
		ArgsUsage: "GAME|FILE",
		Description: `
Stops as soon as a period is proved, which may be an arithmetic one: G(n + p) = G(n) + saltus.
One that no theorem covers, such as any in a FILE of values, is marked as observed, not proved.
With neither --heaps nor --for, an octal game gets 2^30 heaps or 30 seconds, and any other as
many as take a moment.

Examples:
  nimseq period kayles --html kayles.html
  nimseq period 0.28 --certificate 0.28.json
  nimseq period b002186.txt`,
		Flags: []cli.Flag{
			positiveFlag("heaps", "look at the heaps below `H`"),
			countFlag("from", "a bare list in a FILE starts at heap `A` (default: 0)"),
			asFlag(table.ValueNames()), columnFlag(),
			durationFlag("for", "stop after this `TIME`"),
			&cli.StringFlag{Name: "certificate", Usage: "write the proof of the period into `FILE`, for verify to check"},
			htmlFlag(), figuresFlag(), threadsFlag(), memoryFlag(), jsonFlag(),
		},
		Action: taking(1, 1, findPeriod),
	}
}

func findPeriod(c *cli.Context, args []string) error {
	if err := checkOutputs(c); err != nil {
		return err
	}
	t, err := parseInput(args[0])
	if err == nil {
		err = checkCertificateFlag(c, t)
	}
	var r *report.Report
	var proof *sequence.Proof
	switch {
	case err != nil:
	case t.isDir:
		err = fmt.Errorf("%s is no file of values; `nimseq report %s` gives the period of a run", t, shellQuote(t.path))
	case t.path != "":
		r, err = periodOfFile(c, t)
	case saysHowToRead(c):
		err = errNotAFile(t)
	default:
		r, proof, err = periodOfGame(c, t.game)
	}
	if err != nil {
		return err
	}
	// The result is printed even if its certificate or its pictures cannot be written.
	return cmp.Or(writeCertificate(c, proof), writePictures(c, r), printResult(c, r))
}

func periodOfGame(c *cli.Context, g game.Game) (*report.Report, *sequence.Proof, error) {
	heaps, limit := flagValue[uint64](c, "heaps"), flagValue[time.Duration](c, "for")
	display, opt := showHeaps(c, new(big.Int).SetUint64(heaps))
	defer display.Stop()
	opt.SearchHeaps, opt.SearchTime = heaps, limit
	unbounded := heaps == 0 && limit == 0
	if unbounded {
		opt.SearchTime = periodTime
		if _, isOctal := g.Octal(); isOctal {
			opt.SearchHeaps = periodHeaps
		}
	} else if heaps == 0 {
		opt.SearchHeaps = sequence.Limit(g)
	}
	s := sequence.New(g, opt)
	r, err := report.Search(c.Context, s)
	if err != nil {
		return nil, nil, err
	}
	// More heaps cannot prove the period of a named set.
	_, _, isCode := g.Cycle()
	if unbounded && s.Proof() == nil && (r.Period == nil || isCode) {
		display.Note(fmt.Sprintf("stopped at the default limit, after %s heaps; --heaps or --for goes further", quantity.Power(r.Heaps)))
	}
	if wantsPictures(c) {
		err = r.Fetch(func(shown report.Range) ([]uint32, error) {
			if shown.From == shown.To || shown.To > redrawnHeaps {
				return nil, nil
			}
			return s.Read(c.Context, new(big.Int).SetUint64(shown.From), shown.To-shown.From)
		})
	}
	return r, s.Proof(), err
}
