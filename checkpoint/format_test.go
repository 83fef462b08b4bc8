package checkpoint

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"
)

func randomValues(seed uint64, count, below int) []uint16 {
	random, values := rand.New(rand.NewPCG(seed, 0)), make([]uint16, count)
	for i := range values {
		values[i] = uint16(random.IntN(below))
	}
	return values
}

// specifiedDigest follows the words of docs/format.md.
func specifiedDigest(values []uint16) (d Digest) {
	for n := 0; n < len(values); {
		end := min(n+min(max(n, 1), 65536), len(values))
		leaf, _ := binary.Append(nil, binary.LittleEndian, values[n:end])
		h := xxh3.Hash128(leaf)
		d, n = sha256.Sum256(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(d[:], h.Hi), h.Lo)), end
	}
	return d
}

func TestRecordsDoNotDependOnTheBatches(t *testing.T) {
	values, random := randomValues(1, 400_000, 20), rand.New(rand.NewPCG(2, 0))
	values[300_000] = 65535
	whole := NewTally(nil)
	whole.Add(values, nil)
	want := whole.Segments()

	zeros := 0
	for _, s := range want {
		if zeros += len(s.Zeros); s.Digest != specifiedDigest(values[:s.To]) || !slices.Equal(s.Counts, count(values[s.From:s.To])) {
			t.Errorf("the record of heaps %d to %d is wrong", s.From, s.To-1)
		}
	}
	if zeros != ZerosListed || whole.MaxValue() != 65535 {
		t.Errorf("%d zeros are listed, and the largest value is %d", zeros, whole.MaxValue())
	}

	pieces := NewTally(nil)
	for rest := values; len(rest) > 0; {
		batch := rest[:min(len(rest), 1+random.IntN(1<<random.IntN(18)))]
		pieces.Add(batch, append(count(batch), 0))
		saved := Save{Segments: pieces.Segments(), Space: Space{Heaps: pieces.Heaps()}, digester: packDigester(pieces.digester)}
		pieces, rest = saved.Tally(), rest[len(batch):]
	}
	if !reflect.DeepEqual(pieces.Segments(), want) {
		t.Error("other batches give other records")
	}
}

func TestSegmentEdges(t *testing.T) {
	segments := 0
	for n := uint64(0); n < 1<<40; n = SegmentEnd(n) {
		if segments++; SegmentEnd(SegmentEnd(n)-1) != SegmentEnd(n) {
			t.Fatalf("the segment from %d has two ends", n)
		}
	}
	if want := 17 + 255 + 16*256; segments != want {
		t.Errorf("2^40 heaps make %d segments, want %d", segments, want)
	}
}

func TestPackedValuesComeBack(t *testing.T) {
	for _, length := range []int{0, 1, 2, 3, blockSize - 1, blockSize, 2*blockSize + 1} {
		for _, below := range []int{1, 256, 257, 65536} {
			values, got := randomValues(3, length, below), make([]uint16, length)
			packed := codec{2, fastest}.pack(values)
			if err := newCodec(2, 1<<30).unpack(got, packed); err != nil || !slices.Equal(got, values) {
				t.Errorf("%d values below %d: %v", length, below, err)
			}
			if serial.unpack(append(got, 0), packed) == nil {
				t.Errorf("%d values fill one place more", length)
			}
		}
	}
}

func TestUnknownSectionsAreSkipped(t *testing.T) {
	file := sampleSave(t)
	sections, err := unseal(kindSave, file)
	if err != nil {
		t.Fatal(err)
	}
	more := []section{{"NEWS", []byte("from a later release")}}
	for tag, data := range sections {
		more = append(more, section{tag, data})
	}
	if s, err := decodeSave(seal(kindSave, firstFormat, more...)); err != nil || s.Heaps != sampleHeaps {
		t.Errorf("a save with a new section: %v", err)
	}
}

func TestChangedRecordBreaksTheChain(t *testing.T) {
	sections, err := unseal(kindSave, sampleSave(t))
	if err != nil {
		t.Fatal(err)
	}
	sections["RECS"][5] ^= 1 // in the first digest
	if _, err := decodeSave(reseal(kindSave, sections)); err == nil {
		t.Error("the changed record is accepted")
	}
}
