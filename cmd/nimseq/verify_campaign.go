package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/progress"
	"nimseq/cmd/nimseq/internal/verdict"
	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/campaign"
	"nimseq/verify"
)

// verifyCampaign checks each run of a campaign in turn. One that cannot be checked does not stop the others.
func verifyCampaign(c *cli.Context, dir string, opt verify.Options) error {
	for _, name := range []string{"segment", "heap"} {
		if c.IsSet(name) {
			return fmt.Errorf("--%s needs one run, and %s is a campaign; name a directory within it", name, dir)
		}
	}
	if verify.IsPack(opt.Receipts) {
		return fmt.Errorf("%s is a campaign, whose runs each have receipts of their own; give --receipts a directory", dir)
	}
	members, err := campaign.List(dir)
	if err != nil {
		return err
	}
	if c.Bool("solved") {
		if members = slices.DeleteFunc(members, isOpen); len(members) == 0 {
			return fmt.Errorf("no run in %s has a proved period; leave out --solved to check the open ones", dir)
		}
	}
	display := progress.Start(c.App.ErrWriter, progress.Job{Unit: "games", Total: uint64(len(members))})
	defer display.Stop()
	result := verdict.NewCampaign(dir)
	var firstErr error
	for i, m := range members {
		display.Set(uint64(i), filepath.Base(m.Dir))
		if !m.Started && !m.SolvedInScreen() {
			result.NotStarted = append(result.NotStarted, filepath.Base(m.Dir))
			continue
		}
		opt.Begin = func(heaps uint64, seconds float64) {
			if line := verdict.Estimate(heaps, seconds); line != "" {
				display.Note(m.Dir + ": " + line)
			}
		}
		checked, err := verifyMember(c, m, opt)
		if c.Err() != nil {
			return c.Err()
		}
		result.Add(m.Dir, checked, err)
		firstErr = cmp.Or(firstErr, err)
	}
	display.Stop()
	switch err := printResult(c, result); {
	case err != nil:
		return err
	case result.Failed() > 0:
		return errMismatch
	case firstErr != nil:
		return fmt.Errorf("not every run could be checked: %w", firstErr)
	}
	return nil
}

// verifyMember checks a game's run, or the period that a hunt's screen found. A run has receipts of its own,
// and --through may pass its end.
func verifyMember(c *cli.Context, m campaign.Member, opt verify.Options) (*verify.Result, error) {
	if err := limitMemory(tuningOf(c), m.Dir); err != nil {
		return nil, err
	}
	if m.SolvedInScreen() {
		return verify.Proof(c.Context, campaign.Home(filepath.Dir(m.Dir)), m.Screened.Certificate, opt)
	}
	if opt.Receipts != "" {
		opt.Receipts = filepath.Join(opt.Receipts, filepath.Base(m.Dir))
	}
	if opt.Through > 0 {
		if snap, err := checkpoint.Open(m.Dir); err == nil {
			opt.Through = min(opt.Through, snap.Heaps)
		}
	}
	return verify.Run(c.Context, m.Dir, opt)
}

// isOpen is false for a run that cannot be read, so that its fault is reported.
func isOpen(m campaign.Member) bool {
	if !m.Started {
		return !m.SolvedInScreen()
	}
	snap, err := checkpoint.Open(m.Dir)
	if err != nil || len(snap.Damage) > 0 {
		return false
	}
	r, err := engine.NewReport(snap, engine.Tuning{Threads: 1, Memory: budget.MinMemory})
	return err == nil && r.Proved == nil
}
