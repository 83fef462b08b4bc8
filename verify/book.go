package verify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"nimseq/checkpoint"
)

// receiptBook is the directory or the pack in which a check keeps its receipts. A nil one holds none and keeps none.
type receiptBook struct {
	path   string
	isPack bool
	// known has the identities of the receipts that have been read or written.
	known sync.Map
	// adding is held while the pack grows.
	adding sync.Mutex
}

func openReceipts(path, run string) (*receiptBook, error) {
	if path == "" {
		return nil, nil
	}
	if err := refuseWithin(path, run); err != nil {
		return nil, err
	}
	b, dir := &receiptBook{path: path, isPack: IsPack(path)}, path
	if b.isPack {
		dir = filepath.Dir(path)
	}
	return b, b.cannotKeep(os.MkdirAll(dir, 0o777))
}

func refuseWithin(receipts, run string) error {
	runInfo, err := os.Stat(run)
	if err != nil {
		return err
	}
	path, err := filepath.Abs(receipts)
	for ; err == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, runInfo) {
			return fmt.Errorf("%s is within the run, and verify writes nothing there; keep the receipts elsewhere", receipts)
		}
	}
	return err
}

func (b *receiptBook) cannotKeep(err error) error {
	if err != nil {
		return fmt.Errorf("cannot keep receipts in %s: %w", b.path, err)
	}
	return nil
}

// read returns the receipts that are new since the last call and count for a's run.
func (b *receiptBook) read(ctx context.Context, a *audit) ([]receipt, error) {
	if b == nil {
		return nil, nil
	}
	found, err := receiptsAt(b.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return a.admit(ctx, slices.DeleteFunc(found, func(f filedReceipt) bool {
		_, known := b.known.LoadOrStore(f.identity(), true)
		return known
	}))
}

// tryWriting fails before a replay if its receipt could not be kept after it.
func (b *receiptBook) tryWriting() error {
	if b == nil {
		return nil
	}
	if b.isPack {
		return b.cannotKeep(b.addToPack(nil))
	}
	trial, err := os.CreateTemp(b.path, "trial")
	if err == nil {
		err = errors.Join(trial.Close(), os.Remove(trial.Name()))
	}
	return b.cannotKeep(err)
}

func (b *receiptBook) write(r receipt) error {
	if b == nil {
		return nil
	}
	r.Checksum = r.checksum()
	b.known.Store(r.Checksum.String(), true)
	if b.isPack {
		return b.cannotKeep(b.addToPack(packText([]receipt{r})))
	}
	text, err := json.MarshalIndent(r, "", "  ")
	if err == nil {
		err = checkpoint.WriteFile(filepath.Join(b.path, r.name()), append(text, '\n'))
	}
	return b.cannotKeep(err)
}

// addToPack appends lines. It leaves alone a file that is no pack, so that a slip destroys nothing.
func (b *receiptBook) addToPack(lines []byte) (err error) {
	b.adding.Lock()
	defer b.adding.Unlock()
	pack, err := os.OpenFile(b.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, pack.Close()) }()
	info, err := pack.Stat()
	if err != nil {
		return err
	}
	if info.Size() > 0 {
		first, last := make([]byte, min(info.Size(), maxReceipt)), []byte{0}
		_, readingFirst := pack.ReadAt(first, 0)
		_, readingLast := pack.ReadAt(last, info.Size()-1)
		if err := errors.Join(readingFirst, readingLast); err != nil {
			return err
		}
		if !startsPack(first) {
			return errors.New("it is no pack as nimseq writes them, so it is left alone; name a directory, or a new file that ends in " + PackSuffix)
		}
		// A full disk may have cut the last line short.
		if last[0] != '\n' {
			lines = append([]byte("\n"), lines...)
		}
	}
	_, err = pack.Write(lines)
	return err
}

// startsPack tells a pack from a run's identity and from other JSON by its first bytes.
func startsPack(first []byte) bool {
	first = bytes.TrimPrefix(first, []byte("\ufeff"))
	return bytes.HasPrefix(first, []byte(`{"format":`)) && bytes.Contains(first, []byte(`,"from":`))
}
