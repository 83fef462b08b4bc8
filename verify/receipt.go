package verify

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"nimseq/checkpoint"
	"nimseq/engine/period"
)

const (
	// receiptFormat is the one that is written. Format 1 lacks Compared.
	receiptFormat = 2
	maxReceipt    = 1 << 16
)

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

// ReadReceipts adds up the receipts in dir that count for a run, and replays nothing. It reads the stored values and
// states that they cover. It fails with a *checkpoint.Damage if the run's first values refute what its save says of them.
func ReadReceipts(snap *checkpoint.Snapshot, dir string) (*Receipts, error) {
	ctx, a := context.Background(), newAudit(snap, Options{})
	if a.readRules() {
		if err := a.checkWatch(ctx); err != nil {
			return nil, err
		}
	}
	if i := slices.IndexFunc(a.result.Faults, func(f Fault) bool { return f.File == snap.SaveFile }); i >= 0 {
		return nil, &checkpoint.Damage{File: snap.SaveFile, Problem: a.result.Faults[i].Problem}
	}
	receipts, err := (&receiptBook{dir: dir}).read(ctx, a)
	if err != nil {
		return nil, fmt.Errorf("cannot read the receipts: %w", err)
	}
	a.sumUp(nil, receipts)
	return a.result.Receipts, nil
}

// receiptBook is a directory of receipts. A nil one holds none and keeps none.
type receiptBook struct {
	dir string
	// known names the files that have been read or written.
	known sync.Map
}

func openReceipts(dir, run string) (*receiptBook, error) {
	if dir == "" {
		return nil, nil
	}
	runInfo, err := os.Stat(run)
	if err != nil {
		return nil, err
	}
	path, err := filepath.Abs(dir)
	for ; err == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, runInfo) {
			return nil, fmt.Errorf("%s is within the run, and verify writes nothing there; keep the receipts elsewhere", dir)
		}
	}
	if err := errors.Join(err, os.MkdirAll(dir, 0o777)); err != nil {
		return nil, fmt.Errorf("cannot keep receipts in %s: %w", dir, err)
	}
	return &receiptBook{dir: dir}, nil
}

// read returns the receipts that count for a's run, and notes the other files in its result.
func (b *receiptBook) read(ctx context.Context, a *audit) ([]receipt, error) {
	if b == nil {
		return nil, nil
	}
	entries, err := os.ReadDir(b.dir)
	if err != nil {
		return nil, err
	}
	a.result.Receipts = cmp.Or(a.result.Receipts, &Receipts{Ignored: []string{}})
	var receipts []receipt
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") || checkpoint.Litter(entry.Name()) {
			continue
		}
		if _, known := b.known.LoadOrStore(entry.Name(), true); known {
			continue
		}
		r, counts := readReceipt(filepath.Join(b.dir, entry.Name()))
		if counts {
			if counts, err = a.weigh(ctx, &r); err != nil {
				return nil, err
			}
		}
		if counts {
			receipts = append(receipts, r)
		} else {
			a.result.Receipts.Ignored = append(a.result.Receipts.Ignored, entry.Name())
		}
	}
	return receipts, nil
}

func readReceipt(path string) (r receipt, ok bool) {
	text, err := readText(path, maxReceipt)
	ok = err == nil && json.Unmarshal(text, &r) == nil && r.Format >= 1 && r.Format <= receiptFormat && r.Checksum == r.checksum()
	return r, ok
}

// readText reads up to limit bytes of a file, in whichever Unicode its byte order mark names.
func readText(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(file, limit), unicode.BOMOverride(transform.Nop)))
	return text, errors.Join(err, file.Close())
}

// tryWriting fails before a replay if its receipt could not be kept after it.
func (b *receiptBook) tryWriting() error {
	if b == nil {
		return nil
	}
	trial, err := os.CreateTemp(b.dir, "trial")
	if err == nil {
		err = errors.Join(trial.Close(), os.Remove(trial.Name()))
	}
	if err != nil {
		return fmt.Errorf("cannot keep receipts in %s: %w", b.dir, err)
	}
	return nil
}

func (b *receiptBook) write(r receipt) error {
	if b == nil {
		return nil
	}
	r.Checksum = r.checksum()
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	// A power cut may leave a receipt torn. Its checksum then fails, and the leg is replayed again.
	path := filepath.Join(b.dir, r.name())
	b.known.Store(r.name(), true)
	temp := path + "." + rand.Text()
	if err = os.WriteFile(temp, append(text, '\n'), 0o666); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp) // The error that counts is the first.
		return fmt.Errorf("cannot write a receipt: %w", err)
	}
	return nil
}
