package verify

import (
	"bytes"
	"context"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/period"
)

// anchorOverlap is how many values before a leg the window of an anchor that ends in it may have.
const anchorOverlap = 4095

// anchored is the heaps of all the windows that end in r.
func anchored(r Range) Range { return Range{r.From - min(r.From, anchorOverlap), r.To} }

// Bound is a search bound, derived again from the records and the stored anchors.
type Bound struct {
	// ExcludedThrough is q: every eventual period has preperiod + period > q.
	ExcludedThrough uint64 `json:"excluded_through"`
	// Complete says that every record and anchor was computed again from heap 0, here or by the receipts.
	Complete bool `json:"complete"`
}

// checkWatch loads the period watch, for the replays to check its anchors, and checks what else a report takes from it.
func (a *audit) checkWatch(ctx context.Context) error {
	save := checkpoint.File{Name: a.snap.SaveFile}
	watch, err := period.LoadWatch(a.game, a.snap.Watch)
	if err != nil || watch.Heaps() != a.snap.Heaps && len(a.snap.Watch) > 0 {
		a.wrongFile(save, "holds a period watch that is malformed or is not of its heaps")
		return nil
	}
	if a.Plain {
		watch.Within(budget.Share{Kernels: "portable"})
	}
	if proved := watch.Proved(); proved != nil && !bytes.Equal(proved.Bytes(), a.snap.Certificate) {
		a.wrongFile(save, "reports another period than its certificate")
	}
	if p, block := a.proof, watch.Status(0).Block; p != nil && len(block) > 0 {
		values, err := a.readValues(ctx, Range{p.Preperiod, p.Preperiod + min(p.Period, uint64(len(block))+1)}, Engine, a.share)
		if err != nil {
			return err
		}
		if !slices.Equal(values, block) {
			a.wrongFile(save, "reports another repeating block than its values have")
		}
	}
	var unread error
	err = watch.AuditOpening(ctx, func(ctx context.Context, from, to uint64, sink func([]uint16) error) error {
		if unread = a.share.ForJob().Reserve(bytesPerOpening * (to - from)); unread == nil {
			unread = a.streamValues(ctx, Range{from, to}, a.readMethod(Range{from, to}), a.share, sink)
		}
		return unread
	})
	switch {
	case unread != nil && !a.passOver(unread):
		return unread
	case err == nil:
		a.watch = watch
	case unread == nil && ctx.Err() == nil:
		a.wrongFile(save, "has a search bound that its values do not bear out: %v", err)
	}
	return ctx.Err()
}

// beginAnchors starts to compute the leg's anchors again.
func (l *leg) beginAnchors(ctx context.Context) error {
	if l.watch == nil {
		return nil
	}
	before, err := l.before(ctx, Range{anchored(l.Range).From, l.From})
	if err == nil {
		l.anchors = l.watch.Audit(before.from)
		l.anchors.Add(before.values)
	}
	return err
}

func (l *leg) checkAnchors() {
	if l.anchors == nil || l.failed {
		return
	}
	if err := l.anchors.Err(); err != nil {
		l.wrong(checkpoint.File{Name: l.snap.SaveFile, From: l.From, To: l.To}, "has a search bound that a replay does not bear out: %v", err)
	}
}

func (a *audit) sumUpBound(receipts []receipt) {
	if a.watch == nil || len(a.snap.Certificate) > 0 || a.snap.Heaps == 0 {
		return
	}
	newest := uint64(0)
	for _, segment := range a.snap.Segments {
		for _, record := range segment.Records {
			newest = record.Heap
		}
	}
	a.result.Bound = &Bound{
		ExcludedThrough: a.watch.Status(newest).Bound,
		Complete:        a.coverOf(receipts, anchorsCovered).Joined == a.snap.Heaps && len(a.result.Faults) == 0,
	}
}
