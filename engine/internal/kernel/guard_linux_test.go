package kernel

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Scan is the one kernel whose arrays have no slack.
func TestScanStaysWithinItsPage(t *testing.T) {
	page := os.Getpagesize()
	memory, err := unix.Mmap(-1, 0, 3*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil {
		err = unix.Mprotect(memory[page:2*page], unix.PROT_READ)
	}
	if err != nil {
		t.Fatal(err)
	}
	zeros := unsafe.Slice((*uint16)(unsafe.Pointer(&memory[page])), page/2)
	for _, k := range Available() {
		for size := range 200 {
			first, last := zeros[:size], zeros[len(zeros)-size:]
			if k.Scan(first, last, 1) != -1 || k.Scan(last, first, 1) != -1 {
				t.Fatalf("%s found a 1 among %d zeros", k.Name(), size)
			}
		}
	}
	if err := unix.Munmap(memory); err != nil {
		t.Error(err)
	}
}
