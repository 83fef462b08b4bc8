package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/progress"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/verdict"
	"nimseq/engine/campaign"
	"nimseq/verify"
)

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:      "verify",
		Usage:     "check a run, a campaign, a bundle or a certificate file by computing it again",
		ArgsUsage: "DIR|FILE",
		Description: `Always checks the chain of records, the checksum of every file, and the certificate or the search
bound. Then replays segments: by default the newest, for about half a minute. One segment, or the
certificate of a bundle, can take far longer; an estimate then comes first. It says what it did and did
not check, lists every fault, and writes nothing into the run. A certificate FILE is checked from heap 0.
Given a campaign, it checks each of its runs in turn.

Examples:
  nimseq verify runs/grundy
  nimseq verify runs/grundy --heap 47,461,861 --plain
  nimseq verify runs/grundy --shard 3/64 --through 2^34 --receipts receipts
  nimseq verify grundy.zip --all
  nimseq verify runs --all --receipts receipts
  nimseq verify runs/0.77/certificate.json`,
		Flags: []cli.Flag{
			countFlag("segment", "replay segment `K`, counted from 0"),
			countFlag("heap", "replay the segment that holds heap `N`"),
			&cli.BoolFlag{Name: "all", Usage: "replay every segment"},
			parsedFlag("shard", "", "replay part `I/N` of the run, counted from 1", parseShard),
			positiveFlag("through", "replay no segment that starts at or after heap `H`"),
			&cli.BoolFlag{Name: "plain", Usage: "replay with the scalar algorithm, which shares no code with the engine"},
			&cli.StringFlag{Name: "receipts", Usage: "record each leg replayed in `PATH`, a directory or a pack, skip those that it holds, and add them up"},
			&cli.BoolFlag{Name: "anonymous", Usage: "leave this machine's name out of the receipts"},
			&cli.BoolFlag{Name: "solved", Usage: "in a campaign, check only the runs with a proved period"},
			threadsFlag(), memoryFlag(), jsonFlag(),
		},
		Action: taking(1, 1, verifyAction),
	}
}

type shard struct{ index, of uint64 }

func parseShard(text string) (shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, err1 := quantity.ParseCount(before)
	of, err2 := quantity.ParseCount(after)
	if err1 != nil || err2 != nil || index < 1 || index > of {
		return shard{}, fmt.Errorf("%q is not I/N with I from 1 to N, such as 3/64", text)
	}
	return shard{index, of}, nil
}

func verifyAction(c *cli.Context, args []string) error {
	opt, err := verifyOptions(c)
	if err != nil {
		return err
	}
	path, check := args[0], verify.Certificate
	if info, statErr := os.Stat(path); statErr == nil && info.Mode().IsRegular() && !checkpoint.IsZip(path) {
		for _, name := range []string{"segment", "heap", "shard", "through", "receipts"} {
			if c.IsSet(name) {
				return fmt.Errorf("--%s needs a run directory, and %s is a file", name, path)
			}
		}
	} else if path, err = runDir(path); err != nil {
		return err
	} else if check = verify.Run; campaign.Is(path) {
		return verifyCampaign(c, path, opt)
	}
	if c.Bool("solved") {
		return fmt.Errorf("--solved picks among the runs of a campaign, and %s is none; leave it out", path)
	}

	var display *progress.Display
	stop := func() {}
	opt.Begin = func(heaps uint64, seconds float64) {
		stop()
		if line := verdict.Estimate(heaps, seconds); line != "" {
			say(c.App.ErrWriter, line)
		}
		display = progress.Start(c.App.ErrWriter, progress.Job{Unit: "heaps", Total: heaps})
		display.Set(0, "")
		stop = display.Stop
	}
	opt.Progress = func(heaps uint64) { display.Set(heaps, "") }
	result, err := check(c.Context, path, opt)
	if stop(); err != nil {
		return err
	}
	if err := printResult(c, verdict.New(path, result)); err != nil || len(result.Faults) == 0 {
		return err
	}
	return errMismatch
}

func verifyOptions(c *cli.Context) (verify.Options, error) {
	if err := cmp.Or(exclusive(c, "segment", "heap", "all", "shard"), exclusive(c, "segment", "heap", "through")); err != nil {
		return verify.Options{}, err
	}
	part := flagValue[shard](c, "shard")
	// Whoever names only a heap to go through wants everything up to it.
	if c.Bool("all") || c.IsSet("through") && !c.IsSet("shard") {
		part = shard{1, 1}
	}
	opt := verify.Options{
		Shard: part.index, Shards: part.of, Through: flagValue[uint64](c, "through"), Plain: c.Bool("plain"),
		Receipts: c.String("receipts"), Threads: flagValue[int](c, "threads"), Version: version(),
		Memory: flagValue[uint64](c, "memory"), Anonymous: c.Bool("anonymous"), Segment: countIfSet(c, "segment"), Heap: countIfSet(c, "heap"),
	}
	if opt.Anonymous && !c.IsSet("receipts") {
		return opt, errors.New("--anonymous goes with --receipts")
	}
	return opt, nil
}
