package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"nimseq/cmd/nimseq/internal/progress"
	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/report"
	"nimseq/engine/atlas"
	"nimseq/engine/budget"
	"nimseq/engine/campaign"
	"nimseq/engine/game"
)

// membersNamed reads arguments that each name a run, a directory of runs, or a family of the games in runs.
// many is false only for a single run.
func membersNamed(args []string) (members []campaign.Member, many bool, err error) {
	for _, arg := range args {
		var named []campaign.Member
		_, absent := os.Stat(arg)
		switch {
		case absent != nil && isFamily(arg):
			named, err = familyInRuns(arg)
			many = true
		case campaign.Is(arg):
			named, err = campaign.List(arg)
			many = true
		default:
			named = []campaign.Member{{Started: true}}
			named[0].Dir, err = runDir(arg)
		}
		if err != nil {
			return nil, false, err
		}
		members = append(members, named...)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(members, func(m campaign.Member) bool {
		dir := filepath.Clean(m.Dir)
		again := seen[dir]
		seen[dir] = true
		return again
	}), many || len(args) > 1, nil
}

func familyInRuns(family string) (members []campaign.Member, err error) {
	games, err := parseGames([]string{family})
	if err == nil && campaign.Is(defaultDir("")) {
		members, err = membersAmong(defaultDir(""), games)
	}
	if err == nil && len(members) == 0 {
		err = fmt.Errorf("%s holds no game of the family %s; name the campaign's directory, or start one with `nimseq run %s`",
			defaultDir(""), family, shellQuote(family))
	}
	return members, err
}

// membersAmong lists those games of a campaign that are among games.
func membersAmong(dir string, games []game.Game) ([]campaign.Member, error) {
	members, err := campaign.List(dir)
	wanted := map[string]bool{}
	for _, g := range games {
		wanted[g.String()] = true
	}
	return slices.DeleteFunc(members, func(m campaign.Member) bool { return m.Game == nil || !wanted[m.Game.String()] }), err
}

// printCampaign prints a row for each of the games of the campaign in dir.
func printCampaign(c *cli.Context, dir string, games []game.Game) error {
	members, err := membersAmong(dir, games)
	if err != nil {
		return err
	}
	_, err = printRows(c, members, nil)
	return err
}

// shareFor is the budget for reading many runs: the one asked for, or else that of the campaign which holds the first.
func shareFor(c *cli.Context, members []campaign.Member) budget.Share {
	if len(members) == 0 {
		return tuningOf(c).Resolve(0)
	}
	return tuningOf(c).Resolve(campaign.Memory(filepath.Dir(members[0].Dir)))
}

// printRows prints the table that the flags ask for, and then fails if a run has a problem.
func printRows(c *cli.Context, members []campaign.Member, choice *report.Choice) (*report.Overview, error) {
	o, err := report.ReadOverview(c.Context, members, shareFor(c, members), func(dir string) {
		say(c.App.ErrWriter, "left out "+dir+", since another run of its game has gone as far")
	})
	if err != nil {
		return nil, err
	}
	o.Choose(choice)
	problem := o.Err()
	if isBareDamage(problem) {
		problem = fmt.Errorf("%w; %s", problem, repairAdvice(o.Damaged()...))
	}
	switch {
	case c.Bool("atlas") && problem != nil:
		return nil, problem
	case c.Bool("atlas"):
		err = printAtlas(c, o.Results())
	case c.Bool("row"):
		err = printTable(c, o.Classic())
	default:
		err = printTable(c, o)
	}
	return o, cmp.Or(err, problem)
}

func printAtlas(c *cli.Context, results []atlas.Result) error {
	if c.Bool("merge") {
		results = append(results, atlas.Computed()...)
	}
	err := atlas.WriteTable(c.App.Writer, results)
	if errors.Is(err, atlas.ErrContradiction) {
		return withStatus(exitMismatch, fmt.Errorf("%w; `nimseq verify --all --plain` shows whether a run is at fault", err))
	}
	return err
}

// writeIndex writes the table to --html, and each game's page into a directory beside it that is
// named after it. The charts across games go into --figures, and each game's into a directory there.
func writeIndex(c *cli.Context, o *report.Overview, share budget.Share) error {
	index := c.String("html")
	pages := strings.TrimSuffix(index, filepath.Ext(index)) + "-pages"
	pageName := func(r *report.Row) string { return r.FileName() + ".html" }
	if index != "" {
		if err := os.MkdirAll(pages, 0o777); err != nil {
			return fmt.Errorf("cannot write the page: %w", err)
		}
	}
	all := o.Index(release(), func(r *report.Row) string { return filepath.Base(pages) + "/" + pageName(r) })
	all.KeepOrder = c.IsSet("sort")
	if err := writePicturesTo(index, c.String("figures"), all); err != nil {
		return err
	}
	rows := slices.DeleteFunc(slices.Clone(o.Rows), func(r *report.Row) bool { return !r.HasPage() })
	display := progress.Start(c.App.ErrWriter, progress.Job{Unit: "pages", Total: uint64(len(rows))})
	defer display.Stop()
	group, ctx := errgroup.WithContext(c.Context)
	_, workers := share.Divide(len(rows))
	group.SetLimit(workers)
	var done atomic.Uint64
	// Computing a run's dropped values again may take the whole memory budget.
	var reading sync.Mutex
	for _, row := range rows {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			reading.Lock()
			_, r, err := readRun(c, row.Dir)
			reading.Unlock()
			if err != nil {
				return fmt.Errorf("%s: %w", row.Dir, err)
			}
			var page, figures string
			if index != "" {
				page = filepath.Join(pages, pageName(row))
			}
			if c.IsSet("figures") {
				figures = filepath.Join(c.String("figures"), row.FileName())
			}
			display.Set(done.Add(1), "")
			return writePicturesTo(page, figures, r.Page(release()))
		})
	}
	return group.Wait()
}

// mentionCousin says if a run beside dir has taken the same game further under another name, as a campaign's may.
func mentionCousin(c *cli.Context, dir string, r *report.Report) {
	if r.Period != nil {
		return
	}
	parent := filepath.Join(dir, "..")
	files, _ := os.ReadDir(parent) // What cannot be listed holds nothing to mention.
	members := []campaign.Member{{Dir: dir, Started: true}}
	for _, f := range files {
		if g, err := game.Parse(f.Name()); err == nil && g.String() != *r.Game {
			if form, _ := g.Reduced(); form.String() == r.ReducedForm {
				members = append(members, campaign.Member{Dir: filepath.Join(parent, f.Name()), Started: true})
			}
		}
	}
	if len(members) == 1 {
		return
	}
	if o, err := report.ReadOverview(c.Context, members, shareFor(c, members), func(string) {}); err == nil && o.Rows[0].ComputedAs != nil {
		say(c.App.ErrWriter, fmt.Sprintf("the run of %s beside it is the same game under another name, and covers %s of this one; see `nimseq report %s`",
			*o.Rows[0].ComputedAs, quantity.Plural(o.Rows[0].Heaps, "heap"), shellQuote(parent)))
	}
}
