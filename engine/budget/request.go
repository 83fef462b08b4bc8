// Package budget says who may use how much memory and how many cores, and what a larger budget would have to be.
//
// A [Request] is what a user asks for, with 0 for a default. It is resolved once, at the top, into a [Share]. A share is
// only ever divided on its way down, so the parts never add up to more than the whole. Each part remembers how it came
// from the whole, so a [ShortError] from any depth names a budget for the process.
package budget

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"nimseq/engine/internal/kernel"
)

// DefaultMemory is the memory budget where the machine has that much, and MinMemory the least that is accepted.
const (
	DefaultMemory = 2 << 30
	MinMemory     = 32 << 20
)

// What the process takes of a budget before it is shared out.
const (
	// processMemory is the program, the Go runtime and slack for the garbage.
	processMemory = 22 << 20
	// leastShare is what hardly any game can do without. The smallest budgets find it in the slack, and collect more often.
	leastShare = 15 << 20
)

// Request says how to compute. Nothing in it changes a value.
type Request struct {
	// Threads is the most cores to use; 0 means all that the process has.
	Threads int
	// Kernels is one of Kernels(); empty means the best.
	Kernels string
	// Memory is a budget in bytes for the whole process. With 0 it is the run's own, or else DefaultMemory,
	// but no more than the machine or the container has.
	Memory uint64

	// part, unless nil, is the share of that budget to which the request is confined.
	part *Share
}

// Kernels names the instruction sets that this machine can use, the best first.
func Kernels() (names []string) {
	for _, set := range kernel.Available() {
		names = append(names, set.Name())
	}
	return names
}

// ErrKernels says that a request names an instruction set that is not one of Kernels.
var ErrKernels = errors.New("this machine has no such kernels")

// Check refuses kernels that the machine lacks, and a budget below MinMemory.
func (r Request) Check() error {
	if r.Kernels != "" && !slices.Contains(Kernels(), r.Kernels) {
		return fmt.Errorf("%w as %q; it has %s", ErrKernels, r.Kernels, strings.Join(Kernels(), ", "))
	}
	if r.Memory != 0 && r.Memory < MinMemory {
		return &ShortError{Budget: Memory, Have: r.Memory, Need: MinMemory}
	}
	return nil
}

// Resolve settles the defaults, for a run that has stored this memory budget or, with 0, none.
func (r Request) Resolve(stored uint64) Share {
	whole := cmp.Or(r.Memory, min(cmp.Or(stored, DefaultMemory), machineMemory()))
	s := Share{Memory: max(whole, processMemory+leastShare) - processMemory}
	s.origin = origin{chosen: r.Memory, whole: whole, fixed: processMemory}
	if r.part != nil {
		s = *r.part
	}
	// More workers than cores would only take turns.
	s.Workers, s.Kernels = runtime.GOMAXPROCS(0), r.Kernels
	if r.Threads > 0 {
		s.Workers = min(s.Workers, r.Threads)
	}
	return s
}

// Divide is [Share.Divide] for callers that pass requests. A run that is given a part stores the whole as its budget.
func (r Request) Divide(most int) (part Request, jobs int) {
	share, jobs := r.Resolve(0).Divide(most)
	return share.Request(), jobs
}

// Request asks for just this share.
func (s Share) Request() Request {
	return Request{Threads: s.Workers, Kernels: s.Kernels, Memory: s.chosen, part: &s}
}

// machineMemory is what a process can safely have here.
var machineMemory = sync.OnceValue(func() uint64 { return safeMemory(memlimit.FromCgroup, memlimit.FromSystem) })

// safeMemory is nine tenths of the lowest limit that is known. A container's may lie above the machine's.
func safeMemory(limits ...memlimit.Provider) uint64 {
	lowest := uint64(math.MaxUint64)
	for _, read := range limits {
		if limit, err := read(); err == nil {
			lowest = min(lowest, limit)
		}
	}
	return max(lowest/10*9/mebibyte*mebibyte, MinMemory)
}
