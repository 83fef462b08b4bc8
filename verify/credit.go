package verify

import (
	"context"
	"crypto/sha256"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/period"
)

// A receipt was written for some copy of a run at some time, and this copy may hold other files for the same records.
// This file decides what a receipt is worth here. It counts unless this copy contradicts it, and it excuses
// a replay only if nothing is left that the replay would compare.

// match is how one part of this copy stands to a receipt.
type match int

const (
	uncovered match = iota // the receipt says nothing of it
	covered
	contradicted
)

func matchIf(agrees bool) match {
	if agrees {
		return covered
	}
	return contradicted
}

// weigh reports whether a receipt counts, and notes in it what it covers.
func (a *audit) weigh(ctx context.Context, r *receipt) (bool, error) {
	if !a.isOfTheseRecords(*r) {
		return false, nil
	}
	if ok, err := a.statesAgree(*r); !ok || err != nil {
		return false, err
	}
	values, err := a.matchValues(ctx, *r)
	if values == contradicted || err != nil {
		return false, err
	}
	anchors := a.matchAnchors(*r)
	if anchors == uncovered && values == covered {
		anchors, err = a.anchorsFromStored(ctx, r.Range)
	}
	r.coversValues, r.coversAnchors = values == covered, anchors == covered
	return anchors != contradicted, err
}

func (a *audit) isOfTheseRecords(r receipt) bool {
	if !r.sound() || r.From >= r.To || r.To > a.snap.Heaps {
		return false
	}
	last := a.segmentOf(r.To - 1)
	return a.chain[last] == r.Chain && a.snap.Segments[last].To == r.To
}

// excused reports whether one of the receipts that count makes a replay of a leg needless.
func (a *audit) excused(receipts []receipt, leg Range) bool {
	solved := len(a.snap.Certificate) > 0 // Then nothing rests on the anchors.
	return slices.ContainsFunc(receipts, func(r receipt) bool {
		if r.From != leg.From || r.To < leg.To || a.Plain && r.Method != Plain || !r.coversValues || !r.coversAnchors && !solved ||
			a.proof != nil && !a.bearsOut(r) {
			return false
		}
		starts, _ := a.statesAt(leg.From) // After an error the replay meets it again.
		goals, err := a.statesAt(leg.To)
		return (leg.From == 0 || len(starts) > 0 && starts[0].Fingerprint == r.Start) &&
			err == nil && !slices.ContainsFunc(goals, func(goal stateSum) bool { return !r.arrivedAt(goal) })
	})
}

func (a *audit) bearsOut(r receipt) bool { return r.Certificate == sha256.Sum256(a.snap.Certificate) }

func (r receipt) arrivedAt(st stateSum) bool {
	return st.Fingerprint == r.End || r.Compared != nil && slices.Contains(r.Compared.States, st)
}

// statesAt sums up the sound states that are stored for a heap.
func (a *audit) statesAt(heap uint64) ([]stateSum, error) {
	sums, known := a.stateSums[heap]
	if known {
		return sums, nil
	}
	err := a.eachState(heap, func(_ checkpoint.File, st checkpoint.State) error {
		sums = append(sums, sumOf(st))
		return nil
	})
	if err == nil {
		a.stateSums[heap] = sums
	}
	return sums, err
}

// statesAgree allows for other restart points than the receipt's, such as a bundle's shorter ones. But honest states
// of the same lengths are equal, and the save's, from which a report is made, is the same in every copy.
func (a *audit) statesAgree(r receipt) (bool, error) {
	// Format 1 names only the restart point, where there is one as well as the save.
	if r.To == a.snap.Heaps && (r.Compared != nil || a.fileAt(r.To).To != r.To) {
		if held, err := a.statesAt(r.To); err != nil || len(held) > 0 && !r.arrivedAt(held[len(held)-1]) {
			return false, err
		}
	}
	if r.Compared == nil {
		return true, nil
	}
	for _, then := range r.Compared.States {
		held, err := a.statesAt(then.Heap)
		if err != nil || slices.ContainsFunc(held, func(now stateSum) bool {
			return now.Prefix == then.Prefix && now.Window == then.Window && now != then
		}) {
			return false, err
		}
	}
	return true, nil
}

// matchValues holds the stored values against the receipt's digest of them. Where the receipt has none, or other
// values were stored then, the records serve as well for every segment that is stored whole.
func (a *audit) matchValues(ctx context.Context, r receipt) (match, error) {
	if r.Compared != nil {
		digester := checkpoint.NewDigester(0, checkpoint.Digest{})
		stored, err := a.eachStored(ctx, r.Range, func(s span) { digester.Write(s.values) })
		if err != nil || slices.Equal(stored, r.Compared.Stored) {
			return matchIf(digester.Sum() == r.Compared.Values), err
		}
	}
	values, err := a.holdAgainstRecords(ctx, r.Range)
	if len(values.wrong) == 0 && total(values.confirmed) < total(values.stored) {
		return uncovered, err
	}
	return matchIf(len(values.wrong) == 0), err
}

// matchAnchors allows a run that has gone on to have dropped anchors. It drops them only from levels
// that are full, and its bound never rests on those.
func (a *audit) matchAnchors(r receipt) match {
	if a.watch == nil || r.Compared == nil || r.Compared.Anchors == nil {
		return uncovered
	}
	compared, held := r.Compared.Anchors, a.watch.SumAnchors(anchored(r.Range).From, r.To)
	levels, result := max(len(compared), len(held)), covered
	unlisted := make([]period.LevelSum, levels)
	compared, held = slices.Concat(compared, unlisted), slices.Concat(held, unlisted)
	for l := range levels {
		switch then, now := compared[l], held[l]; {
		case now == then, now.Since > then.Since && a.snap.Heaps > r.Compared.RunHeaps:
		case now.Since < then.Since && a.snap.Heaps < r.Compared.RunHeaps:
			result = uncovered
		default:
			return contradicted
		}
	}
	return result
}

// anchorsFromStored audits the anchors of some heaps without a replay, if all their values are stored.
func (a *audit) anchorsFromStored(ctx context.Context, r Range) (match, error) {
	if r = anchored(r); a.watch == nil {
		return uncovered, nil
	}
	anchors := a.watch.Audit(r.From)
	stored, err := a.eachStored(ctx, r, func(s span) { anchors.Add(s.values) })
	if total(stored) < r.size() {
		return uncovered, err
	}
	return matchIf(anchors.Err() == nil), err
}
