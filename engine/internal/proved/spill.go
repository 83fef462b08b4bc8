package proved

import (
	"fmt"
	"os"
	"runtime"
	"unsafe"
)

// spillHeaps is the number of heaps in one file of a spill.
const spillHeaps = 1 << 26

// spill keeps the values of heaps from to to-1 in temporary files. It is for a replay, which may not write to its run,
// and whose far taps will read what it has computed. To compute that again would take a second replay, and a third for that one.
// A nil spill keeps nothing.
type spill struct {
	from, to uint64
	// files[i] holds the heaps from i*spillHeaps on.
	files map[uint64]*os.File
}

func newSpill(heaps uint64) *spill {
	return &spill{from: heaps, to: heaps, files: map[uint64]*os.File{}}
}

// write takes the values from heap `from` on, which straddle no multiple of spillHeaps.
func (s *spill) write(from uint64, values []uint16) error {
	if s == nil {
		return nil
	}
	file, err := s.file(from / spillHeaps)
	if err == nil {
		_, err = file.WriteAt(bytesOf(values), int64(from%spillHeaps*valueBytes))
	}
	if err != nil {
		return spillError(err)
	}
	s.to = from + uint64(len(values))
	return nil
}

func (s *spill) file(index uint64) (*os.File, error) {
	if file, ok := s.files[index]; ok {
		return file, nil
	}
	file, err := os.CreateTemp("", "nimseq-trail-")
	if err != nil {
		return nil, err
	}
	// With no name the file goes with the process, however that ends. Windows removes it only once it is closed.
	if os.Remove(file.Name()) != nil {
		runtime.AddCleanup(s, discardFile, file)
	}
	s.files[index] = file
	return file, nil
}

func discardFile(file *os.File) {
	_ = file.Close() // Nothing in it is wanted.
	if runtime.GOOS == "windows" {
		_ = os.Remove(file.Name())
	}
}

// read fills the start of dst with the values from heap `from` on, which it holds, and returns their number.
func (s *spill) read(from uint64, dst []uint16) (uint64, error) {
	count := min(uint64(len(dst)), s.to-from, spillHeaps-from%spillHeaps)
	if _, err := s.files[from/spillHeaps].ReadAt(bytesOf(dst[:count]), int64(from%spillHeaps*valueBytes)); err != nil {
		return 0, spillError(err)
	}
	return count, nil
}

// forget drops the files that end before a heap.
func (s *spill) forget(heap uint64) {
	if s == nil {
		return
	}
	for index, file := range s.files {
		if end := (index + 1) * spillHeaps; end <= heap {
			discardFile(file)
			delete(s.files, index)
			s.from = max(s.from, end)
		}
	}
}

func spillError(err error) error {
	return fmt.Errorf("a late rare heap needs two bytes of temporary space for each heap before it; "+
		"set TMPDIR to a disk with that much room, or give more memory: %w", err)
}

func bytesOf(values []uint16) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), valueBytes*len(values))
}
