package tape

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// FavourHugePages spares the kernels most of their TLB misses, where the system agrees.
func FavourHugePages[T ~byte | ~int8 | ~uint16 | ~int32 | ~uint32](memory []T) {
	const least = 1 << 20
	size := len(memory) * int(unsafe.Sizeof(memory[0]))
	if size < least {
		return
	}
	start := unsafe.Pointer(&memory[0])
	skip := int(-uintptr(start) % uintptr(os.Getpagesize()))
	_ = unix.Madvise(unsafe.Slice((*byte)(start), size)[skip:], unix.MADV_HUGEPAGE) // only a hint
}
