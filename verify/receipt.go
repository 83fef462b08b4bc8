package verify

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"nimseq/checkpoint"
	"nimseq/engine/period"
)

// receiptFormat is the one that is written. Format 1 lacks Compared.
const receiptFormat = 2

// receipt records a leg that was replayed and had no fault. It is a memory and not a proof:
// it is worth what the word of whoever wrote it is worth.
type receipt struct {
	Format int    `json:"format"`
	Game   string `json:"game"`
	Range
	Method Method `json:"method"`
	// Chain is the link of the last segment replayed, which vouches for the game and for every record up to it.
	Chain checkpoint.Digest `json:"chain"`
	// Start and End are the fingerprints of the state that was trusted and of the one arrived at, if any.
	Start checkpoint.Digest `json:"start,omitzero"`
	End   checkpoint.Digest `json:"end,omitzero"`
	// Certificate is the SHA-256 of the certificate whose values and bound on witnesses the leg bore out.
	Certificate checkpoint.Digest `json:"certificate,omitzero"`
	Compared    *compared         `json:"compared,omitempty"`
	Time        time.Time         `json:"time"`
	Host        string            `json:"host"`
	Version     string            `json:"version"`
	// Checksum is the SHA-256 of this receipt without it.
	Checksum checkpoint.Digest `json:"checksum,omitzero"`

	// These say whether it covers the stored values and the anchors that this copy of the run holds for its heaps.
	coversValues, coversAnchors bool
}

// compared is what a replay was held against, beside the records and the certificate.
type compared struct {
	// RunHeaps is how far the run had come.
	RunHeaps uint64 `json:"run_heaps"`
	// States are the one that was trusted, and all that were arrived at.
	States []stateSum `json:"states"`
	// Stored are the heaps whose values were read from files, and Values is the digest of those, one after another.
	Stored []Range           `json:"stored"`
	Values checkpoint.Digest `json:"values"`
	// Anchors is nil if they were not compared.
	Anchors []period.LevelSum `json:"anchors"`
}

func (l *leg) receipt(witnessed bool) *receipt {
	c := &compared{RunHeaps: l.snap.Heaps, States: []stateSum{l.trusted}, Stored: union(l.stored), Values: l.storedDigest.Sum()}
	r := &receipt{Format: receiptFormat, Game: l.snap.Game, Range: l.Range, Method: l.method(), Chain: l.chain[l.segment-1],
		Start: l.trusted.Fingerprint, Compared: c, Time: time.Now().UTC().Truncate(time.Second), Version: l.Version,
		coversValues: true, coversAnchors: l.anchors != nil}
	for _, goal := range l.goals {
		c.States, r.End = append(c.States, goal.stateSum), l.goals[0].Fingerprint
	}
	if r.coversAnchors {
		c.Anchors = l.watch.SumAnchors(anchored(l.Range).From, l.To)
	}
	if witnessed {
		r.Certificate = sha256.Sum256(l.snap.Certificate)
	}
	if !l.Anonymous {
		r.Host, _ = os.Hostname() // A receipt is as good without.
	}
	return r
}

// name is that of the leg, so that directories from many machines can be copied into one.
func (r receipt) name() string {
	return fmt.Sprintf("%016d-%016d-%s-%.8s.json", r.From, r.To, r.Method, r.Chain)
}

func (r receipt) checksum() checkpoint.Digest {
	r.Checksum = checkpoint.Digest{}
	text, _ := json.Marshal(r) // Only a time beyond the year 9999 fails, and no such time was read.
	return sha256.Sum256(text)
}

// sound reports whether the receipt is as it was written, in a format that this release reads.
func (r receipt) sound() bool {
	return r.Format >= 1 && r.Format <= receiptFormat && r.Checksum == r.checksum()
}

// ReadReceipts adds up the receipts that count for a run: those that the run keeps itself, and those in some directories
// or packs. It replays nothing, but reads the stored values and states that they cover. It fails with a
// *checkpoint.Damage if one of those is damaged, or if the run's first values refute what its save says of them.
func ReadReceipts(snap *checkpoint.Snapshot, paths ...string) (*Receipts, error) {
	_, sum, err := PackFor(snap, paths...)
	return sum, err
}

// PackFor returns the text of a pack of the receipts that ReadReceipts counts, and what they add up to.
func PackFor(snap *checkpoint.Snapshot, paths ...string) ([]byte, *Receipts, error) {
	found, err := gatherReceipts(snap, paths)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the receipts: %w", err)
	}
	ctx, a := context.Background(), newAudit(snap, Options{})
	if len(found) > 0 && a.readRules() {
		if err := a.checkWatch(ctx); err != nil {
			return nil, nil, err
		}
	}
	receipts, err := a.admit(ctx, found)
	if err != nil {
		return nil, nil, err
	}
	if len(a.result.Faults) > 0 {
		f := a.result.Faults[0]
		return nil, nil, &checkpoint.Damage{File: f.File, From: f.From, To: f.To, Problem: f.Problem}
	}
	a.sumUp(nil, receipts)
	return packText(receipts), a.result.Receipts, nil
}

// admit returns the receipts that count for the run, and names the others in the result.
func (a *audit) admit(ctx context.Context, found []filedReceipt) ([]receipt, error) {
	a.result.Receipts = cmp.Or(a.result.Receipts, &Receipts{Ignored: []string{}})
	var receipts []receipt
	for _, f := range found {
		counts, err := a.weigh(ctx, &f.receipt)
		if err != nil {
			return nil, err
		}
		if counts {
			receipts = append(receipts, f.receipt)
		} else {
			a.result.Receipts.Ignored = append(a.result.Receipts.Ignored, f.place)
		}
	}
	return receipts, nil
}
