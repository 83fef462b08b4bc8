package compare

import (
	"cmp"
	"context"
	"fmt"

	"nimseq/cmd/nimseq/internal/quantity"
	"nimseq/cmd/nimseq/internal/report"
	"nimseq/cmd/nimseq/internal/table"
	"nimseq/engine"
)

const (
	// A game is taken to firstTermHeaps, and termGrowth times as far for as long as its terms agree.
	firstTermHeaps, termGrowth = 1 << 14, 16
	// recordHeaps ends the search for record values, whose heaps the file does not give.
	recordHeaps = 1 << 18
)

// terms holds a sequence that report --bfile writes against the same sequence of ours.
func (t trial) terms(ctx context.Context, name string, one table.Table) (*Result, error) {
	if run := t.s.Run(); run != nil {
		found, err := engine.NewReport(run, t.opt.Tuning)
		if err != nil {
			return nil, err
		}
		return t.holdTerms(found, name, one)
	}
	if _, isOctal := t.s.Game().Octal(); !isOctal {
		return nil, t.unfit(fmt.Errorf("%s has no runs, and so no list of %s", t.s.Game(), name))
	}
	end := max(one.Rows[len(one.Rows)-1].Number+1, firstTermHeaps)
	if name == report.RecordValues {
		end = recordHeaps
	}
	end = min(cmp.Or(t.heaps, end), t.s.Heaps())
	for heaps := min(firstTermHeaps, end); ; heaps = min(heaps*termGrowth, end) {
		found, err := engine.Find(ctx, t.s.Game(), engine.FindConfig{Heaps: heaps, Tuning: t.opt.Tuning, Progress: t.opt.Progress})
		if err != nil {
			return nil, err
		}
		r, err := t.holdTerms(found, name, one)
		if err != nil || !r.Match || r.Unchecked == 0 || heaps == end || found.Proved != nil {
			return r, err
		}
	}
}

// unfit is err, unless other readings are left to try.
func (t trial) unfit(err error) error {
	if t.choice {
		return errRuledOut
	}
	return err
}

func (t trial) holdTerms(found *engine.Report, name string, one table.Table) (*Result, error) {
	ours, err := report.FromEngine(found).Sequence(name)
	if err != nil {
		return nil, t.unfit(err)
	}
	r := newResult(t.s, "terms", 0, max(ours.Heaps, 1)-1)
	wanted := ours.Terms[min(one.Rows[0].Key-1, uint64(len(ours.Terms))):]
	for i, row := range one.Rows[:min(len(one.Rows), len(wanted))] {
		if row.Number != wanted[i] {
			r.Difference = &Difference{Term: row.Key, Line: row.Line, Ours: wanted[i], Theirs: row.Number}
			// The first term of each of these sequences is 0, which shows nothing.
			r.likeness = float64(max(i-1, 0)) / float64(len(one.Rows))
			return r, nil
		}
		r.Agreed++
	}
	rest := one.Rows[r.Agreed:]
	if len(rest) == 0 {
		r.Match = true
		return r, nil
	}
	// A term that we lack is wrong if its heap was examined, or if a period has ended the records.
	isRecord := name == report.RecordValues || name == report.RecordHeaps
	complete := ours.Total == uint64(len(ours.Terms))
	switch {
	case isRecord && found.Proved != nil, name != report.RecordValues && complete && rest[0].Number < ours.Heaps:
		r.note("Its term %d is %s, and ours end before it.", rest[0].Key, quantity.Count(rest[0].Number))
	case t.choice && r.Agreed < min(evidence, uint64(len(rest))+2):
		return nil, errRuledOut
	default:
		r.Match, r.Unchecked = true, uint64(len(rest))
		r.note("Not checked: %s beyond those listed for the %s at hand.", quantity.Plural(len(rest), "term"), quantity.Plural(ours.Heaps, "heap"))
	}
	return r, nil
}
