package proved

import "errors"

// ErrValueLimit says that the next heap's value is beyond the limit. All earlier heaps are delivered.
var ErrValueLimit = errors.New("the next value is beyond the largest that nimseq holds")

// ErrWindowLimit says that going on needs more values in memory than any budget gives. Every proved heap is delivered.
var ErrWindowLimit = errors.New("going on needs the last 2^30 values or more in memory, which is beyond nimseq")
