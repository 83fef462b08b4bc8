package proved

import (
	"errors"
	"fmt"

	"nimseq/engine/internal/space"
)

// ErrValueLimit says that the next heap's value is beyond the limit. All earlier heaps are delivered.
var ErrValueLimit = fmt.Errorf("the next value is beyond the largest that nimseq holds (%d)", space.MaxValue)

// ErrWindowLimit says that going on needs more values in memory than any budget gives. Every proved heap is delivered.
var ErrWindowLimit = errors.New("going on needs the last 2^30 values or more in memory, which is beyond nimseq")
