package verify

import (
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
	"time"

	"nimseq/checkpoint"
)

const (
	receiptFormat = 1
	maxReceipt    = 1 << 16
)

// receipt records a stretch that was replayed and had no fault. It is a memory and not a proof:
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
	// Certificate is the SHA-256 of the certificate whose values and bound on witnesses the stretch bore out.
	Certificate checkpoint.Digest `json:"certificate,omitzero"`
	Time        time.Time         `json:"time"`
	Host        string            `json:"host"`
	Version     string            `json:"version"`
	// Checksum is the SHA-256 of this receipt without it.
	Checksum checkpoint.Digest `json:"checksum,omitzero"`
}

func (s *stretch) receipt(witnessed bool) *receipt {
	host, _ := os.Hostname() // A receipt is as good without.
	r := &receipt{Format: receiptFormat, Game: s.snap.Game, Range: s.Range, Method: s.method(), Chain: s.chain[s.segment-1],
		Start: fingerprint(s.start), Time: time.Now().UTC().Truncate(time.Second), Host: host, Version: s.Version}
	if len(s.goals) > 0 {
		r.End = fingerprint(s.goals[0].State)
	}
	if witnessed {
		r.Certificate = sha256.Sum256(s.snap.Certificate)
	}
	return r
}

func (r receipt) checksum() checkpoint.Digest {
	r.Checksum = checkpoint.Digest{}
	text, _ := json.Marshal(r) // Only a time beyond the year 9999 fails, and no such time was read.
	return sha256.Sum256(text)
}

// receipted reports whether an earlier receipt makes a replay of r needless.
func (a *audit) receipted(earlier []receipt, r Range) bool {
	return slices.ContainsFunc(earlier, func(e receipt) bool {
		return e.From == r.From && e.To >= r.To && (e.Method == Plain || !a.Plain) && a.sameState(e.From, e.Start) &&
			(e.To > r.To || a.sameState(e.To, e.End)) &&
			(a.proof == nil || e.Certificate == sha256.Sum256(a.snap.Certificate))
	})
}

// sameState reports whether this copy of the run has the state of a receipt at a heap, or like it has none.
func (a *audit) sameState(heap uint64, want checkpoint.Digest) bool {
	st, err := a.snap.State(heap)
	if point := a.fileAt(heap); heap > 0 && heap == a.snap.Heaps && point.To == heap {
		st, err = a.snap.ReadPoint(point)
	}
	return err == nil && fingerprint(st) == want || err != nil && want == checkpoint.Digest{}
}

// ReadReceipts adds up the receipts in dir that are for the records of a run, and replays nothing.
func ReadReceipts(snap *checkpoint.Snapshot, dir string) (*Receipts, error) {
	a := &audit{snap: snap, chain: checkpoint.Chain(snap.Game, snap.Segments)}
	receipts, err := (&receiptBook{dir}).read(a)
	if err != nil {
		return nil, fmt.Errorf("cannot read the receipts: %w", err)
	}
	a.sumUp(nil, receipts)
	return a.result.Receipts, nil
}

// receiptBook is a directory of receipts. A nil one holds none and keeps none.
type receiptBook struct{ dir string }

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
	return &receiptBook{dir}, nil
}

// read returns the receipts for the records of a's run, and notes the other files in its result.
func (b *receiptBook) read(a *audit) ([]receipt, error) {
	if b == nil {
		return nil, nil
	}
	entries, err := os.ReadDir(b.dir)
	if err != nil {
		return nil, err
	}
	a.result.Receipts = &Receipts{Ignored: []string{}}
	var receipts []receipt
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".json") {
			continue
		}
		if r, ok := readReceipt(filepath.Join(b.dir, entry.Name())); ok && a.vouchesFor(r) {
			receipts = append(receipts, r)
		} else {
			a.result.Receipts.Ignored = append(a.result.Receipts.Ignored, entry.Name())
		}
	}
	return receipts, nil
}

func readReceipt(path string) (r receipt, ok bool) {
	text, err := readSmall(path, maxReceipt)
	ok = err == nil && json.Unmarshal(text, &r) == nil && r.Format == receiptFormat && r.Checksum == r.checksum()
	return r, ok
}

// readSmall reads a file, but no more than limit bytes of it.
func readSmall(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, limit))
	return text, errors.Join(err, file.Close())
}

func (a *audit) vouchesFor(r receipt) bool {
	return r.From < r.To && r.To <= a.snap.Heaps && a.chain[a.segmentOf(r.To-1)] == r.Chain
}

// write adds a receipt. Its name is that of its stretch, so directories from many machines can be copied into one.
func (b *receiptBook) write(r receipt) error {
	if b == nil {
		return nil
	}
	r.Checksum = r.checksum()
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	// A power cut may leave a receipt torn. Its checksum then fails, and the stretch is replayed again.
	path := filepath.Join(b.dir, fmt.Sprintf("%016d-%016d-%s-%.8s.json", r.From, r.To, r.Method, r.Chain))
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
