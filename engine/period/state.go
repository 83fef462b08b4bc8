package period

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/game"
)

// maxState is far above the size of any watch's state.
const maxState = 4 << 20

var errState = errors.New("the state of the period watch is malformed")

// header is the first line of a watch's state.
type header struct {
	Format int    `json:"format"`
	Heaps  uint64 `json:"heaps"`
	notes
}

// Bytes is the whole state of the watch: a line of JSON, the newest values, and the anchors.
func (w *Watch) Bytes() []byte {
	b, _ := json.Marshal(header{format, w.Heaps(), w.notes}) // Numbers and strings cannot fail.
	b = append(b, '\n')
	b = append(b, checkpoint.LittleEndian(w.anchors.recent())...)
	last := uint64(0)
	for _, a := range w.levels.all() {
		b = binary.LittleEndian.AppendUint64(binary.AppendUvarint(b, a.heap-last), a.fingerprint)
		last = a.heap
	}
	return b
}

// LoadWatch makes a watch from its Bytes. With none, it is NewWatch.
func LoadWatch(g game.Game, state []byte) (*Watch, error) {
	w := NewWatch(g)
	if len(state) == 0 {
		return w, nil
	}
	var h header
	line, rest, _ := bytes.Cut(state, []byte{'\n'})
	if len(state) > maxState || json.Unmarshal(line, &h) != nil || !h.sound(w.rules) {
		return nil, errState
	}
	recent := make([]uint16, min(h.Heaps, anchorWidth-1))
	size, err := binary.Decode(rest, binary.LittleEndian, recent)
	if err != nil {
		return nil, errState
	}
	w.notes, w.anchors = h.notes, resumeFinder(w.kernels, h.Heaps, recent, anchorLow, anchorHigh)
	if w.notes.Marked != nil {
		w.awaitReturn()
	}
	heap := uint64(0)
	for rest = rest[size:]; len(rest) > 0; rest = rest[size+8:] {
		var step uint64
		step, size = binary.Uvarint(rest)
		if size <= 0 || len(rest) < size+8 || step > h.Heaps || heap+step+anchorWidth > h.Heaps || step == 0 && len(w.levels) > 0 {
			return nil, errState
		}
		heap += step
		w.levels.add(anchor{heap, binary.LittleEndian.Uint64(rest[size:])})
	}
	return w, nil
}

func (h *header) sound(r rules) bool {
	return h.Format == format && h.Game == r.game && h.Heaps <= checkpoint.MaxHeaps &&
		h.OpeningHeaps <= min(h.Heaps, openingHeaps) && h.OpeningBound < max(h.OpeningHeaps, 1) &&
		len(h.Zeros) <= zerosKept && !slices.ContainsFunc(h.Zeros, func(n uint64) bool { return n >= h.OpeningHeaps }) &&
		h.Failures <= maxFailures && (h.Marked == nil || h.Marked.Heap < h.Heaps) &&
		(h.Hashes == nil || h.Hashes.sound(h.Heaps)) && (h.Progress == nil || h.Progress.sound(r, h)) &&
		(h.Candidate == nil || r.fits(h.Candidate)) &&
		(h.Proof == nil || r.fits(h.Proof) && h.Proof.Heaps <= h.Heaps)
}
