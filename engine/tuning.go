package engine

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"nimseq/checkpoint"
	"nimseq/engine/internal/budget"
	"nimseq/engine/internal/solver"
)

// DefaultMemory is the memory budget of a new run where the machine has that much, and MinMemory the least that is accepted.
const (
	DefaultMemory = 2 << 30
	MinMemory     = 32 << 20
)

// What a budget loses before it is shared out.
const (
	// processOverhead is the program and the Go runtime, which jobs side by side pay for once.
	processOverhead = 22 << 20
	// jobOverhead is one file on its way to or from the disk, and its codec.
	jobOverhead = 6 << 20
	// leastShare is more than MinMemory leaves, since with less hardly a game would run.
	leastShare = 18 << 20
)

// Tuning says how to compute. Nothing in it changes a value.
type Tuning struct {
	// Threads is the most cores to use; 0 means all that the process has.
	Threads int
	// Kernels is one of Kernels(); empty means the best.
	Kernels string
	// Memory is a budget in bytes. With 0 it is the run's own, or DefaultMemory without a run,
	// but no more than the machine or the container has.
	Memory uint64

	// whole, unless 0, is the budget of which Memory is a share.
	whole uint64
}

// Kernels names the instruction sets that this machine can use, the best first.
func Kernels() []string { return solver.Kernels() }

// machineMemory is what a process can safely have of its container's memory, or else of the machine's.
var machineMemory = sync.OnceValue(func() uint64 {
	limit, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil {
		return math.MaxUint64
	}
	return max(limit/10*9>>20<<20, MinMemory)
})

// Within returns the tuning with the threads and the memory that it will really use on a run with this ledger.
// An empty ledger stands for no run.
func (t Tuning) Within(l checkpoint.Ledger) Tuning {
	if t.Memory == 0 {
		t.Memory = min(cmp.Or(l.Memory, DefaultMemory), machineMemory())
	}
	t.Threads = budget.New(t.Memory, t.Threads).Workers
	return t
}

// Divide shares the threads and the memory equally among jobs that go on side by side: as many as asked, if each
// gets a thread and enough memory, and otherwise fewer. A caller may then move Threads and Memory from one share
// to another. A run that is given a share stores the whole as its budget.
func (t Tuning) Divide(most int) (share Tuning, jobs int) {
	t = t.Within(checkpoint.Ledger{})
	if t.check() != nil {
		return t, 1 // The job will say what is wrong.
	}
	shares := budget.New(t.shareable(), t.Threads).Divide(int(min(uint64(max(most, 1)), t.shareable()/leastShare)))
	t.whole, t.Memory, t.Threads = cmp.Or(t.whole, t.Memory), shares[0].Memory, shares[0].Workers
	return t, len(shares)
}

// shareable is the memory without the process's overhead.
func (t Tuning) shareable() uint64 {
	if t.whole != 0 {
		return max(t.Memory, leastShare)
	}
	return max(t.Memory, processOverhead+leastShare) - processOverhead
}

// budget is what one job has to share out. The tuning must have been through Within.
func (t Tuning) budget() budget.Budget { return budget.New(t.shareable()-jobOverhead, t.Threads) }

// tooLittleMemory is the error of a job whose budget would have to be `need`.
func (t Tuning) tooLittleMemory(need uint64) *BudgetError {
	share := need + jobOverhead
	if share <= t.shareable() {
		share = 2 * t.shareable()
	}
	if t.whole == 0 {
		return &BudgetError{Budget: "memory", Have: t.Memory, Need: share + processOverhead}
	}
	scaled := float64(Tuning{Memory: t.whole}.shareable()) * float64(share) / float64(t.shareable())
	return &BudgetError{Budget: "memory", Have: t.whole, Need: uint64(math.Ceil(min(scaled, 1<<62))) + processOverhead}
}

func (t Tuning) check() error {
	if t.Kernels != "" && !slices.Contains(Kernels(), t.Kernels) {
		return wrongCall("this machine has no %q kernels; it has %s", t.Kernels, strings.Join(Kernels(), ", "))
	}
	if t.whole == 0 && t.Memory != 0 && t.Memory < MinMemory {
		return &BudgetError{Budget: "memory", Have: t.Memory, Need: MinMemory}
	}
	return nil
}
