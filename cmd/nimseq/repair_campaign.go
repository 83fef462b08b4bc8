package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/progress"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/engine/campaign"
)

// campaignRepairs is what repair has done to each run of a campaign.
type campaignRepairs struct {
	Dir   string         `json:"dir"`
	Games []repairResult `json:"games"`
	Left  []unrepaired   `json:"not_repaired"`
}

type unrepaired struct {
	Dir   string `json:"dir"`
	Error string `json:"error"`
}

// repairCampaign mends each run in turn. One that cannot be mended does not stop the others.
func repairCampaign(c *cli.Context, dir string) error {
	members, err := campaign.List(dir)
	if err != nil {
		return err
	}
	members = slices.DeleteFunc(members, func(m campaign.Member) bool { return !m.Started })
	display := progress.Start(c.App.ErrWriter, progress.Job{Unit: "games", Total: uint64(len(members))})
	defer display.Stop()
	result := campaignRepairs{Dir: dir, Games: []repairResult{}, Left: []unrepaired{}}
	var firstErr error
	for i, m := range members {
		display.Set(uint64(i), filepath.Base(m.Dir))
		done, err := repairRun(c, m.Dir, func(line string) { display.Note("nimseq: " + m.Dir + ": " + line) })
		switch {
		case c.Err() != nil:
			return c.Err()
		case err != nil:
			result.Left = append(result.Left, unrepaired{m.Dir, advised(err, []string{"repair", m.Dir})})
			firstErr = cmp.Or(firstErr, fmt.Errorf("not every run could be repaired: %w", err))
		default:
			result.Games = append(result.Games, done)
		}
	}
	display.Stop()
	return cmp.Or(printResult(c, result), firstErr)
}

// Text names only the runs that were not sound.
func (r campaignRepairs) Text() string {
	var text strings.Builder
	sound := 0
	for _, run := range r.Games {
		if len(run.Mended) == 0 && run.SetAside == nil {
			sound++
		} else {
			text.WriteString(run.Text())
		}
	}
	for _, run := range r.Left {
		fmt.Fprintf(&text, "%s: not repaired: %s\n", run.Dir, run.Error)
	}
	fmt.Fprintf(&text, "%s: mended %s of %s; %s had nothing to mend.\n", r.Dir,
		quantity.Count(len(r.Games)-sound), quantity.Plural(len(r.Games)+len(r.Left), "run"), quantity.Count(sound))
	return text.String()
}
