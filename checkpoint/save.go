package checkpoint

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// CertificateFile is the name of the file that holds a proved period.
const CertificateFile = "certificate.json"

// ReceiptsDir is where a run or a bundle keeps receipts of its own. No save lists them.
const ReceiptsDir = "receipts"

// OwnReceipts is the pack of a run that replays its own legs.
const OwnReceipts = ReceiptsDir + "/own.jsonl"

const (
	identityFile = "nimseq.json"
	lockFile     = "lock"
	valuesDir    = "values"
	pointsDir    = "restart"
	packFile     = pointsDir + "/pack"
	tempFile     = "writing.tmp"
	asideFile    = "damaged-save"

	// longestValues is the most heaps in a file of values.
	longestValues = 1 << 22

	// maxIndex bounds the decompressed index of a save.
	maxIndex    = 64 << 20
	maxIdentity = 1 << 20
)

var (
	saveFiles = [2]string{"save-a", "save-b"}
	dataName  = regexp.MustCompile(`^(values/\d{16,19}-\d{16,19}|restart/(\d{16,19}|pack))$`)
)

// ValuesEnd is the first edge between files of values after heap n. The edges are the powers of two
// from 2^16 to 2^22, and then the multiples of 2^22. A file starts at an edge and goes at most to the next.
func ValuesEnd(n uint64) uint64 { return nextEdge(n, leafSize, longestValues) }

// ValuesLength is the number of heaps in a whole file of values that holds heap n.
func ValuesLength(n uint64) uint64 { return min(max(ValuesEnd(n)/2, leafSize), longestValues) }

// File is a save's entry for a file of values or a restart point.
type File struct {
	// Name is the path within the run directory, with forward slashes.
	Name string `json:"name"`
	// Offset is 0 except in a bundle, whose restart points share one file.
	Offset   uint64 `json:"offset,omitempty"`
	Size     uint64 `json:"size"`
	Checksum string `json:"checksum"`
	// From and To say that it holds heaps From to To-1. A restart point goes on from heap To.
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
	// Prefix is the number of values from heap 0 on that a restart point needs as well.
	Prefix uint64 `json:"prefix,omitempty"`
	// Trail is that of a restart point's state.
	Trail uint64 `json:"trail,omitempty"`
}

func (f File) damage(problem error) *Damage {
	return &Damage{File: f.Name, From: f.From, To: f.To, Problem: problem.Error()}
}

// Save is what a run knew at one moment.
type Save struct {
	// Game is the canonical spelling, and ID tells this run from others of that game.
	Game, ID string
	Ledger
	// Space has the number of heaps saved.
	Space
	// Segments cover every heap saved. The last may be open.
	Segments []Segment
	// Values and Points list the files of values and the restart points, in order of heaps.
	Values, Points []File

	format     byte
	generation uint64
	// alone marks the only save of a bundle.
	alone bool
	state packedState
	// digester is the digest's unfinished leaf, packed.
	digester []byte
}

// index is the part of a save that is stored as JSON.
type index struct {
	Game       string `json:"game"`
	ID         string `json:"id"`
	Generation uint64 `json:"generation"`
	Alone      bool   `json:"alone,omitempty"`
	Chain      Digest `json:"chain"`
	Ledger
	Values []File `json:"values"`
	Points []File `json:"restart_points"`
}

// Digest is the digest of all the values saved.
func (s *Save) Digest() Digest {
	if len(s.Segments) == 0 {
		return Digest{}
	}
	return s.Segments[len(s.Segments)-1].Digest
}

// Tally returns a tally that goes on after the last heap saved.
func (s *Save) Tally() *Tally {
	t := NewTally(s.Segments)
	if last := len(t.segments) - 1; last >= 0 {
		t.segments[last] = t.segments[last].clone()
	}
	t.digester, _ = readDigester(s.digester, s.Heaps) // It was checked when the save was read.
	return t
}

func (s *Save) chainHead() Digest {
	if links := Chain(s.Game, s.Segments); len(links) > 0 {
		return links[len(links)-1]
	}
	return Digest{}
}

func (s *Save) encode() ([]byte, error) {
	text, err := json.Marshal(index{s.Game, s.ID, s.generation, s.alone, s.chainHead(), s.Ledger, s.Values, s.Points})
	if err != nil {
		return nil, err
	}
	var records []byte
	for _, segment := range s.Segments {
		records = appendSegment(records, segment)
	}
	return seal(kindSave, s.format, append([]section{
		{"INDX", serial.compress(appendNumbers(nil, uint64(len(text))), text)},
		{"RECS", records},
		{"LEAF", s.digester},
		{"WTCH", s.Watch},
		{"CERT", s.Certificate},
	}, s.state.sections()...)...), nil
}

func decodeSave(file []byte) (*Save, error) {
	sections, err := unseal(kindSave, file)
	if err != nil {
		return nil, err
	}
	in, err := readIndex(sections["INDX"])
	if err != nil {
		return nil, err
	}
	s := &Save{Game: in.Game, ID: in.ID, Ledger: in.Ledger, Values: in.Values, Points: in.Points,
		format: formatOf(file), generation: in.Generation, alone: in.Alone, digester: sections["LEAF"]}
	s.Watch, s.Certificate = sections["WTCH"], sections["CERT"]
	if s.Segments, err = readSegments(sections["RECS"]); err != nil {
		return nil, err
	}
	if s.chainHead() != in.Chain {
		return nil, errors.New("has a broken chain of records")
	}
	if s.state, err = readState(sections); err != nil {
		return nil, err
	}
	s.Space = s.state.Space
	digester, err := readDigester(s.digester, s.Heaps)
	if err != nil || digester.Sum() != s.Digest() || !s.countsAgree() || !s.filesSound() {
		return nil, errMalformed
	}
	return s, nil
}

func readIndex(data []byte) (index, error) {
	var in index
	r := reader{data: data}
	size := r.atMost(maxIndex)
	text, err := decompress(make([]byte, 0, size), r.data)
	if r.bad || err != nil || json.Unmarshal(text, &in) != nil {
		return in, errMalformed
	}
	return in, nil
}

func (s *Save) countsAgree() bool {
	records, state := Counts(s.Segments), addCounts(slices.Clone(s.Counts[0]), s.Counts[1])
	return len(state) >= len(records) && slices.Equal(records, state[:len(records)]) && sumsTo(s.Heaps, records)
}

func (s *Save) filesSound() bool {
	sound := func(f File) bool {
		return dataName.MatchString(f.Name) && f.From <= f.To && f.To <= s.Heaps && max(f.Prefix, f.Trail) <= f.To &&
			max(f.Offset, f.Size) < 1<<40
	}
	edge := uint64(0)
	for _, f := range s.Values {
		if !sound(f) || f.From < edge || f.From == f.To || f.To > ValuesEnd(f.From) ||
			f.From > 0 && ValuesEnd(f.From-1) != f.From {
			return false
		}
		edge = f.To
	}
	edge = 0
	for _, f := range s.Points {
		if !sound(f) || f.To <= edge || SegmentEnd(f.To-1) != f.To {
			return false
		}
		edge = f.To
	}
	return true
}

// prefixNeeded is the number of values from heap 0 on that the save or a restart point stands on.
func (s *Save) prefixNeeded() uint64 {
	needed := s.state.prefix
	for _, p := range s.Points {
		needed = max(needed, p.Prefix)
	}
	return needed
}

func packDigester(d Digester) []byte { return append(d.whole[:], serial.pack(d.leaf)...) }

func readDigester(data []byte, heaps uint64) (Digester, error) {
	edge := heaps - heaps%leafSize
	if edge == 0 {
		edge = nextEdge(heaps, 1, leafSize) / 2
	}
	d := Digester{heaps: heaps, leaf: make([]uint16, heaps-edge)}
	if copy(d.whole[:], data) < sha256.Size {
		return d, errMalformed
	}
	return d, serial.unpack(d.leaf, data[sha256.Size:])
}

// identity is the small text file that marks a directory as a run.
type identity struct {
	Format int    `json:"format"`
	Game   string `json:"game"`
	ID     string `json:"id"`
}

func (s *Save) identity() []byte {
	return append(must(json.Marshal(identity{int(s.format), s.Game, s.ID})), '\n')
}

func valuesName(from, to uint64) string { return fmt.Sprintf("%s/%016d-%016d", valuesDir, from, to) }

func pointName(heap uint64) string { return fmt.Sprintf("%s/%016d", pointsDir, heap) }

// withValues returns the list with f in place of any file that starts where it does.
func withValues(files []File, f File) []File {
	return with(files, f, func(a, b File) int { return cmp.Compare(a.From, b.From) })
}

// withPoint returns the list with f in place of any restart point at its heap.
func withPoint(files []File, f File) []File {
	return with(files, f, func(a, b File) int { return cmp.Compare(a.To, b.To) })
}

func with(files []File, f File, order func(a, b File) int) []File {
	i, found := slices.BinarySearchFunc(files, f, order)
	return slices.Concat(files[:i], []File{f}, files[i+int(flag(found)):])
}
