package checkpoint

import (
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

func TestCodecKeepsToItsThreads(t *testing.T) {
	for _, c := range []struct {
		threads int
		memory  uint64
		most    int32
	}{{1, 1 << 30, 1}, {2, 1 << 30, 2}, {8, 32 << 20, 1}, {8, 0, 1}} {
		var busy atomic.Int32
		_ = newCodec(c.threads, c.memory).eachBlock(0, 64*blockSize, func(_, _ uint64) error {
			defer busy.Add(-1)
			if n := busy.Add(1); n > c.most {
				t.Errorf("%+v: %d blocks at once", c, n)
			}
			runtime.Gosched()
			return nil
		})
	}
}

func TestPartsOfPackedValues(t *testing.T) {
	const count = 2*blockSize + 7
	values := randomValues(5, count, 300)
	packed := serial.pack(values)
	for _, r := range [][2]uint64{{0, 0}, {3, 4}, {blockSize - 1, blockSize + 2}, {1, count}, {blockSize, 2 * blockSize}} {
		got := make([]uint16, r[1]-r[0])
		cut, err := codec{2, fastest}.cut(packed, count, r[0], r[1])
		if err != nil || serial.unpack(got, cut) != nil || !slices.Equal(got, values[r[0]:r[1]]) {
			t.Errorf("places %v: %v", r, err)
		}
	}
}

// With no room to keep them, the files are made twice.
func TestExportWithinLittleMemory(t *testing.T) {
	r := newStore(t, 0)
	r.grow(200_000)
	dir := filepath.Join(t.TempDir(), "bundle")
	b, err := r.Snapshot().Within(1, 100_000).Export(t.Context(), dir, 1<<20)
	if r.must(err); b.Points != len(r.saved.Points) || r.mustHold(dir).Memory != r.saved.Memory {
		t.Errorf("%+v", b)
	}

	f, streamed := r.saved.Values[1], []uint16{}
	r.must(r.Snapshot().StreamValues(f, f.From+5, f.To-5, func(from uint64, values []uint16) error {
		if streamed = append(streamed, values...); from != f.From+5 {
			t.Errorf("the values start at heap %d", from)
		}
		return nil
	}))
	if !slices.Equal(streamed, r.values[f.From+5:f.To-5]) || r.Snapshot().ReadValuesAt(f, f.To, make([]uint16, 1)) == nil {
		t.Error("wrong values, or values from beyond the file")
	}
}
