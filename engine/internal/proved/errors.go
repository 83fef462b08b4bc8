package proved

import (
	"errors"
	"fmt"
)

// ErrValueLimit says that the next heap's value is beyond the limit. All earlier heaps are delivered.
var ErrValueLimit = errors.New("the next value is beyond the largest that nimseq holds")

// ErrWindowLimit says that going on needs more values in memory than any budget gives. Every proved heap is delivered.
var ErrWindowLimit = errors.New("going on needs the last 2^30 values or more in memory, which is beyond nimseq")

// MemoryError says that going on needs a larger budget. Every proved heap is delivered.
type MemoryError struct {
	// Need is a budget in bytes that would do.
	Need uint64
}

func (e *MemoryError) Error() string {
	return fmt.Sprintf("going on needs %d bytes of memory", e.Need)
}
