package checkpoint

import (
	"maps"
	"runtime"
	"slices"
	"testing"
	"testing/fstest"
)

const sampleHeaps = 300

func sampleSave(t testing.TB) []byte {
	s := newStore(t, MinDisk)
	s.grow(sampleHeaps)
	file, err := readWhole(s.fsys, s.Snapshot().SaveFile, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func reseal(kind byte, sections map[string][]byte) []byte {
	var list []section
	for tag, data := range sections {
		list = append(list, section{tag, data})
	}
	return seal(kind, firstFormat, list...)
}

// withinLimits fails if reading a small file allocates more than the index's limit and some buffers.
func withinLimits(t *testing.T, size int, read func()) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	read()
	runtime.ReadMemStats(&after)
	if spent := after.TotalAlloc - before.TotalAlloc; spent > uint64(2*maxIndex+200*size) {
		t.Fatalf("%d bytes took %d of memory", size, spent)
	}
}

// FuzzSave changes one section and makes the checksum good again, or nothing would get past it.
func FuzzSave(f *testing.F) {
	sound, err := unseal(kindSave, sampleSave(f))
	if err != nil {
		f.Fatal(err)
	}
	tags := slices.Sorted(maps.Keys(sound))
	for i, tag := range tags {
		f.Add(uint8(i), sound[tag])
		f.Add(uint8(i), []byte{0xff, 0xff, 0xff, 0xff, 0x0f, 1, 2})
	}
	r := reader{data: sound["INDX"]}
	size := r.number()
	text, err := decompress(make([]byte, 0, size), r.data)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(uint8(len(tags)), text)
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		sections := maps.Clone(sound)
		if i := int(which) % (len(tags) + 1); i < len(tags) {
			sections[tags[i]] = data
		} else {
			sections["INDX"] = serial.compress(appendNumbers(nil, uint64(len(data))), data)
		}
		files := fstest.MapFS{saveFiles[0]: {Data: reseal(kindSave, sections)}, saveFiles[1]: {Data: data}, identityFile: {Data: data}}
		withinLimits(t, len(data), func() {
			snap, err := OpenFS(files, "run")
			if err != nil {
				return
			}
			snap.Tally().Add([]uint16{1, 2, 3}, nil)
			if _, err := snap.Check(t.Context()); err != nil {
				t.Fatal(err)
			}
			for _, heap := range snap.Starts() {
				if st, err := snap.State(heap); err == nil && st.Heaps != heap {
					t.Fatalf("the state at heap %d has %d heaps", heap, st.Heaps)
				}
			}
		})
	})
}

// FuzzState feeds the readers of restart points and of packed values.
func FuzzState(f *testing.F) {
	p := packState(serial, stateOf(randomValues(1, 200, 300)))
	f.Add(p.sections()[0].data, p.tail)
	f.Fuzz(func(t *testing.T, head, tail []byte) {
		withinLimits(t, len(head)+len(tail), func() {
			p, err := readState(map[string][]byte{"STAT": head, "WIND": tail})
			if err != nil || p.prefix > 1<<20 { // A prefix must be there in files before it is given room.
				return
			}
			if st, err := p.unpack(serial, make([]uint16, p.prefix)); err == nil && uint64(len(st.Window)) > st.Heaps {
				t.Fatal("the window is longer than the run")
			}
		})
	})
}
