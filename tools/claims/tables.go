package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"nimseq/checkpoint"
	"nimseq/engine/atlas"
	"nimseq/engine/game"
	"nimseq/verify"
)

const longestShown, latestShown, likeliestShown = 8, 3, 12

// claim is a row of the atlas, with its game read.
type claim struct {
	atlas.Result
	game game.Game
}

func allTables(docs string) ([]table, error) {
	var claims []claim
	for _, r := range atlas.Computed() {
		g, err := game.Parse(r.Game)
		if err != nil {
			return nil, err
		}
		claims = append(claims, claim{r, g})
	}
	novel := distinctNovel(claims)
	census, err := censusTable(novel)
	if err != nil {
		return nil, err
	}
	ours, err := periodTable(docs, "| New game | Period | Preperiod | Engine | Plain | Whole |", longestAndLatest(novel))
	if err != nil {
		return nil, err
	}
	checked, err := named("0.106", "4.404")
	if err != nil {
		return nil, err
	}
	published, err := periodTable(docs, "| Published game | Period | Preperiod | Engine | Plain | Whole |", checked)
	if err != nil {
		return nil, err
	}
	listed, err := named("grundy", "0.007", "0.014", "0.167", "0.143", "0.146", "0.206")
	return []table{census, ours, published, likeliestTable(claims), furthestTable(listed)}, err
}

// named gives what the atlas has of these games, even where its furthest run is a cousin's.
func named(names ...string) (found []claim, err error) {
	for _, name := range names {
		g, err := game.Parse(name)
		if err != nil {
			return nil, err
		}
		r := atlas.Lookup(g).Computed
		if r == nil {
			return nil, fmt.Errorf("the atlas has no result for %s; run it, and fold that in with tools/atlas", name)
		}
		r.Game = name
		found = append(found, claim{*r, g})
	}
	return found, nil
}

// distinctNovel keeps the periods that are worth a claim. Some games have the same values for no reason that we can prove,
// so one whose opening is that of a published game or of an earlier claim, shifts and repeats aside, is not counted.
func distinctNovel(claims []claim) (novel []claim) {
	const heapsCompared, valuesCompared = 600, 120
	opening := func(c claim) string {
		values := slices.Compact(c.game.Values(heapsCompared))
		return fmt.Sprint(values[:min(len(values), valuesCompared)])
	}
	seen := map[string]bool{}
	for _, c := range claims {
		if c.Period > 0 && c.Preperiod+c.Period > heapsCompared/8 && atlas.Tabulated(c.game) != "" {
			seen[opening(c)] = true
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return !c.Novel() })
	slices.SortStableFunc(candidates, func(a, b claim) int { return cmp.Or(len(a.Game)-len(b.Game), cmp.Compare(b.Period, a.Period)) })
	for _, c := range candidates {
		key := opening(c)
		if !seen[key] {
			novel = append(novel, c)
		}
		seen[key] = true
	}
	return novel
}

func censusTable(novel []claim) (table, error) {
	t := table{heading: "| Codes | Games | Not searched | Open | Solved | New and not trivial |"}
	for _, pattern := range []string{"?.????", "?.?????"} {
		codes, err := game.Family(pattern)
		if err != nil {
			return t, err
		}
		roots := rootsOf(codes)
		var unsearched, open, solved, fresh int
		for _, root := range roots {
			r := atlas.Lookup(root).Computed
			switch {
			case r == nil:
				unsearched++
			case r.Period == 0:
				open++
			default:
				solved++
			}
		}
		for _, c := range novel {
			_, within := roots[c.game.Root().Form.String()]
			if within {
				fresh++
			}
		}
		t.add("`"+pattern+"`", commas(len(roots)), commas(unsearched), commas(open), commas(solved), commas(fresh))
	}
	return t, nil
}

func rootsOf(codes []game.Game) map[string]game.Game {
	roots := map[string]game.Game{}
	for _, g := range codes {
		root := g.Root().Form
		roots[root.String()] = root
	}
	return roots
}

// longestAndLatest picks the longest periods, and then the longest preperiods among the rest.
func longestAndLatest(novel []claim) []claim {
	novel = slices.Clone(novel)
	slices.SortStableFunc(novel, func(a, b claim) int { return cmp.Compare(b.Period, a.Period) })
	slices.SortStableFunc(novel[longestShown:], func(a, b claim) int { return cmp.Compare(b.Preperiod, a.Preperiod) })
	return novel[:longestShown+latestShown]
}

func periodTable(docs, heading string, claims []claim) (table, error) {
	t := table{heading: heading}
	for _, c := range claims {
		replayed, err := replayCells(docs, c.Game)
		if err != nil {
			return t, fmt.Errorf("%s: %w", c.Game, err)
		}
		t.add(append([]string{c.Game, commas(c.Period), commas(c.Preperiod)}, replayed...)...)
	}
	return t, nil
}

// replayCells gives what a game's receipts show of its bundle: the share that only the engine replayed, the share
// that the plain method did, and whether together they leave nothing on trust.
func replayCells(docs, name string) ([]string, error) {
	receipts := filepath.Join(docs, "receipts", name)
	if _, err := os.Stat(receipts); errors.Is(err, fs.ErrNotExist) {
		return []string{"-", "-", "-"}, nil
	}
	snap, err := checkpoint.Open(filepath.Join(docs, "bundles", name))
	if err != nil {
		return nil, err
	}
	sum, err := verify.ReadReceipts(snap, receipts)
	if err != nil {
		return nil, err
	}
	percent := func(heaps uint64) string {
		return fmt.Sprintf("%g%%", math.Floor(1000*float64(heaps)/float64(snap.Heaps))/10)
	}
	whole := "no"
	if sum.Complete {
		whole = "yes"
	}
	return []string{percent(sum.Heaps - sum.PlainHeaps), percent(sum.PlainHeaps), whole}, nil
}

func likeliestTable(claims []claim) table {
	t := table{heading: "| Open game | Rare heaps | Bound | Bundle |"}
	open := slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return c.Period > 0 || c.RareHeaps == nil })
	slices.SortStableFunc(open, func(a, b claim) int { return cmp.Compare(*a.RareHeaps, *b.RareHeaps) })
	for _, c := range open[:likeliestShown] {
		bundle := "no"
		if atlas.Lookup(c.game).Bundle != "" {
			bundle = "yes"
		}
		t.add(c.Game, commas(*c.RareHeaps), commas(c.ExcludedThrough), bundle)
	}
	return t
}

func furthestTable(claims []claim) table {
	t := table{heading: "| Listed game | Heaps | Rare heaps | Largest value |"}
	for _, c := range claims {
		t.add(c.Game, nearPower(c.Heaps), commas(*c.RareHeaps), commas(c.MaxValue))
	}
	return t
}

// nearPower writes a number of heaps as --heaps takes it.
func nearPower(heaps uint64) string {
	power := bits.Len64(heaps) - 1
	switch heaps - 1<<power {
	case 0:
		return fmt.Sprint("2^", power)
	case 1:
		return fmt.Sprint("2^", power, "+1")
	}
	return commas(heaps)
}

func commas[T int | uint64](n T) string { return humanize.Comma(int64(n)) }
