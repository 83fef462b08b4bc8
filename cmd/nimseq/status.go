package main

import (
	"errors"
	"io"
	"time"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/progress"
	"nimseq/cmd/nimseq/internal/statusview"
	"nimseq/engine/campaign"
)

func statusCommand() *cli.Command {
	return &cli.Command{
		Name:      "status",
		Usage:     "say what a run, a campaign or a hunt is doing at this moment",
		ArgsUsage: "[DIR]",
		Description: `
Gives the heaps, the rate, the age of the last save, and the time to the limit and to the published bound.
A campaign has a row for each game that is running. It also works on another machine that shares DIR.
Without DIR it looks in runs, in hunt, and in the present directory.

Examples:
  nimseq status runs/grundy
  nimseq status --watch`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "watch", Usage: "say it again every two seconds, until nothing is running"},
			jsonFlag(),
		},
		Action: taking(0, 1, showStatus),
	}
}

// statusResult is that of a run or of a campaign.
type statusResult interface {
	Text() string
	IsLive() bool
}

const (
	watchEvery  = 2 * time.Second
	clearScreen = "\x1b[H\x1b[2J"
)

func showStatus(c *cli.Context, args []string) error {
	dir, err := statusDir(args)
	if err != nil {
		return err
	}
	for first := true; ; first = false {
		result, err := readStatus(dir)
		if err != nil {
			return withRepairAdvice(err, dir)
		}
		again := c.Bool("watch") && result.IsLive()
		if _, err := io.WriteString(c.App.Writer, beforeStatus(c, first, again)); err != nil {
			return err
		}
		if err := printResult(c, result); err != nil || !again {
			return err
		}
		select {
		case <-c.Done():
			return c.Err()
		case <-time.After(watchEvery):
		}
	}
}

// beforeStatus parts each answer of --watch from the one before.
func beforeStatus(c *cli.Context, first, again bool) string {
	switch {
	case c.Bool("json") || first && !again:
		return ""
	case progress.IsTerminal(c.App.Writer):
		return clearScreen
	case first:
		return ""
	}
	return "\n"
}

func readStatus(dir string) (statusResult, error) {
	if campaign.Is(dir) {
		return statusview.ReadCampaign(dir)
	}
	return statusview.ReadRun(dir)
}

// statusDir is the argument, or else the first of the usual places that is at work, or else the first that holds anything.
func statusDir(args []string) (string, error) {
	if len(args) == 1 {
		return runDir(args[0])
	}
	var idle []string
	for _, dir := range []string{defaultDir(""), defaultHuntDir, "."} {
		if !campaign.Is(dir) && checkpoint.SavedAt(dir).IsZero() {
			continue
		}
		if result, err := readStatus(dir); err == nil && result.IsLive() {
			return dir, nil
		}
		idle = append(idle, dir)
	}
	if len(idle) == 0 {
		return "", errors.New("there is no run here, in runs or in hunt; name its directory, as in `nimseq status runs/grundy`")
	}
	return idle[0], nil
}
