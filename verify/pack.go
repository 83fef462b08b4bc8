package verify

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"nimseq/checkpoint"
)

// A file holds one receipt, or many: a pack. Each starts with a brace at the start of a line, and has its own checksum,
// so a torn one costs no other.

// PackSuffix ends the name of a pack.
const PackSuffix = ".jsonl"

const maxReceipt = 1 << 16

// filedReceipt is what was read for a receipt, which need not be sound.
type filedReceipt struct {
	receipt
	// place is the file's name and, in a pack, the line.
	place string
}

// IsPack reports whether a place for receipts is one file and not a directory.
func IsPack(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return strings.HasSuffix(path, PackSuffix)
	}
	return !info.IsDir()
}

// Packed says what Pack wrote.
type Packed struct {
	Receipts int `json:"receipts"`
	// Ignored names what could not be read as a receipt.
	Ignored []string `json:"ignored"`
}

// Pack adds the receipts in some directories or packs to a pack, which need not exist. It leaves them where they are.
func Pack(pack string, paths ...string) (Packed, error) {
	packed := Packed{Ignored: []string{}}
	if !strings.HasSuffix(pack, PackSuffix) {
		return packed, fmt.Errorf("the name of a pack ends in %s, and %s does not; name the pack last", PackSuffix, pack)
	}
	held, err := receiptsAt(pack)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return packed, err
	}
	if i := slices.IndexFunc(held, func(f filedReceipt) bool { return !f.sound() }); i >= 0 {
		return packed, fmt.Errorf("%s is no receipt, so the file is left alone; choose a new name for the pack", held[i].place)
	}
	found, err := gatherReceipts(nil, paths)
	if err != nil {
		return packed, fmt.Errorf("cannot read the receipts: %w", err)
	}
	var receipts []receipt
	for _, f := range distinct(append(held, found...)) {
		if f.sound() {
			receipts = append(receipts, f.receipt)
		} else {
			packed.Ignored = append(packed.Ignored, f.place)
		}
	}
	if len(found) == len(packed.Ignored) {
		return packed, fmt.Errorf("%s holds no receipt; nimseq verify --receipts writes them, for a campaign in a directory for each game", paths[0])
	}
	packed.Receipts = len(receipts)
	return packed, checkpoint.WriteFile(pack, packText(receipts))
}

// packText has a line for each receipt, in order of heaps.
func packText(receipts []receipt) (text []byte) {
	order := func(a, b receipt) int { return cmp.Or(strings.Compare(a.name(), b.name()), a.Time.Compare(b.Time)) }
	for _, r := range slices.SortedStableFunc(slices.Values(receipts), order) {
		line, _ := json.Marshal(r) // It fails only where checksum does.
		text = append(append(text, line...), '\n')
	}
	return text
}

// gatherReceipts reads a run's own receipts, if there is a run, and those in some directories or packs.
func gatherReceipts(snap *checkpoint.Snapshot, paths []string) (found []filedReceipt, err error) {
	if snap != nil {
		found, err = receiptsIn(snap.Files(), checkpoint.ReceiptsDir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	for _, path := range paths {
		more, err := receiptsAt(path)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return distinct(found), nil
}

// distinct drops the second copy of a receipt, such as one that lies beside its pack.
func distinct(found []filedReceipt) []filedReceipt {
	seen := map[string]bool{}
	return slices.DeleteFunc(found, func(f filedReceipt) bool {
		again := seen[f.identity()]
		seen[f.identity()] = true
		return again
	})
}

func (f filedReceipt) identity() string {
	if f.sound() {
		return f.Checksum.String()
	}
	return f.place
}

// receiptsAt reads a directory or a pack.
func receiptsAt(path string) ([]filedReceipt, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if IsPack(path) {
		return scanReceipts(file, filepath.Base(path)), nil
	}
	return receiptsIn(os.DirFS(path), ".")
}

func receiptsIn(fsys fs.FS, dir string) (found []filedReceipt, err error) {
	entries, err := fs.ReadDir(fsys, dir)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if suffix := path.Ext(name); suffix != ".json" && suffix != PackSuffix || checkpoint.Litter(entry.Name()) {
			continue
		}
		file, err := fsys.Open(name)
		if err != nil {
			found = append(found, filedReceipt{place: name})
			continue
		}
		found = append(found, scanReceipts(file, name)...)
		_ = file.Close()
	}
	return found, err
}

// scanReceipts gives a receipt that is not sound for whatever it cannot read.
func scanReceipts(file io.Reader, name string) (found []filedReceipt) {
	entries := bufio.NewScanner(asUTF8(file))
	entries.Buffer(nil, maxReceipt)
	entries.Split(splitReceipts)
	line := 1
	next := func() filedReceipt { return filedReceipt{place: fmt.Sprintf("%s:%d", name, line)} }
	for ; entries.Scan(); line += bytes.Count(entries.Bytes(), []byte("\n")) {
		if len(bytes.TrimSpace(entries.Bytes())) == 0 {
			continue
		}
		f := next()
		if json.Unmarshal(entries.Bytes(), &f.receipt) != nil {
			f.receipt = receipt{}
		}
		found = append(found, f)
	}
	if entries.Err() != nil || len(found) == 0 && path.Ext(name) != PackSuffix {
		found = append(found, next())
	}
	if len(found) == 1 {
		found[0].place = name
	}
	return found
}

func splitReceipts(data []byte, atEOF bool) (advance int, entry []byte, err error) {
	if i := bytes.Index(data, []byte("\n{")); i >= 0 {
		return i + 1, data[:i+1], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// asUTF8 reads text in whichever Unicode its byte order mark names.
func asUTF8(text io.Reader) io.Reader {
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop))
}
