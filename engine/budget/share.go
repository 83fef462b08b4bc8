package budget

import (
	"cmp"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
)

const mebibyte = 1 << 20

// Share is what one piece of work may use of the machine.
type Share struct {
	// Memory is in bytes.
	Memory uint64
	// Workers is at least 1.
	Workers int
	// Kernels names an instruction set; empty means the best.
	Kernels string
	origin
}

// origin says how a share came from the budget of the process. For the share to have n bytes, that must have fixed + n*factor.
type origin struct {
	// whole is the budget in force, and chosen the one that the user named, or 0.
	whole, chosen uint64
	// A factor of 0 is 1, so that a Share that is written out in full is its own whole.
	fixed, factor float64
}

func (o origin) scale() float64 { return cmp.Or(o.factor, 1) }

// Whole is the memory budget of the process, of which this is a share.
func (s Share) Whole() uint64 { return cmp.Or(s.whole, s.Memory) }

// Portion is a part of a share's memory, in 32nds.
type Portion uint64

// All is the portion that leaves nothing.
const All Portion = 32

// The portions of a run.
const (
	// Solver includes the copy of its state that a save needs.
	Solver Portion = All - Watch - Values
	// Watch is for the search for a period.
	Watch Portion = 4
	// Values is for values held in one piece: a file in the making, or a game's first ones.
	Values Portion = 4
)

// The portions of an archive, which gets what its run does not hold at that moment.
const (
	// Replay is for the solver that computes dropped values again.
	Replay Portion = All - States - Blocks
	// States is for those from which it may start, and Blocks for the values that were read last.
	States Portion = 2
	Blocks Portion = 2
)

// Lanes is the most of a campaign's memory that its light turns take, beside the shares of the others.
const Lanes Portion = 4

// Sub returns a portion of the memory. It keeps all the workers, since the portions take turns with them.
func (s Share) Sub(p Portion) Share {
	s.whole, s.Memory = s.Whole(), s.Memory/uint64(All)*uint64(p)
	s.factor = s.scale() * float64(All) / float64(p)
	return s
}

// Less returns what is left beside so many bytes, which a larger budget would not make more.
func (s Share) Less(bytes uint64) Share {
	s.whole, s.Memory = s.Whole(), s.Memory-min(s.Memory, bytes)
	s.fixed += float64(bytes) * s.scale()
	return s
}

// Beside returns what is left beside so many bytes of a user that would also take this portion of any more.
func (s Share) Beside(held uint64, p Portion) Share {
	s = s.Less(held)
	s.factor = s.scale() * float64(All) / float64(All-p)
	return s
}

// Keep is Less for a caller that goes on to start jobs. It fails unless there is room left for one.
func (s Share) Keep(bytes uint64) (Share, error) {
	rest := s.Less(bytes)
	if bytes == 0 {
		return rest, nil
	}
	return rest, rest.Reserve(leastShare)
}

// KeepRows is Keep for a table with a row for each of many games. The least budget has room for a short one.
func (s Share) KeepRows(rows int) (Share, error) {
	const rowBytes, freeRows = 8 << 10, 256
	return s.Keep(rowBytes * uint64(max(rows-freeRows, 0)))
}

// ForJob leaves out what each job takes for itself: one file on its way to or from the disk, and its codec.
func (s Share) ForJob() Share { return s.Less(6 * mebibyte) }

// Divide shares the workers and the memory equally among jobs that go on side by side: as many as asked, if each
// gets a worker and enough memory, and otherwise fewer.
func (s Share) Divide(most int) (each Share, jobs int) {
	jobs = min(most, s.Workers)
	jobs = max(1, int(min(uint64(max(jobs, 1)), s.Memory/leastShare)))
	s.whole, s.Memory, s.Workers = s.Whole(), s.Memory/uint64(jobs), max(s.Workers/jobs, 1)
	s.factor = s.scale() * float64(jobs)
	return s, jobs
}

// Reserve fails with a *ShortError unless the share has so many bytes.
func (s Share) Reserve(bytes uint64) error {
	if bytes > s.Memory {
		return s.Short(bytes)
	}
	return nil
}

// Short is the error of work that cannot go on, and could if its share had so many bytes.
func (s Share) Short(bytes uint64) error {
	need := s.WholeFor(bytes)
	if need <= s.Whole() {
		need = 2 * s.Whole() // The estimate has fallen short.
	}
	return &ShortError{Budget: Memory, Have: s.Whole(), Need: need}
}

// WholeFor is a budget for the process under which this share would have so many bytes.
func (s Share) WholeFor(bytes uint64) uint64 {
	const rounding = 1 << 10 // what Sub and Divide may drop on the way down
	return uint64(math.Ceil(min(s.fixed+(float64(bytes)+rounding)*s.scale(), 1<<62)))
}

// The budgets that a ShortError may be about. Each is also the name of its flag.
const (
	Memory = "memory"
	Disk   = "disk"
)

// ShortError says that a budget is too small.
type ShortError struct {
	// Budget is Memory or Disk.
	Budget string
	// Have is the whole budget in bytes, and Need one that gets further.
	Have, Need uint64
}

// Mebibytes is Need, rounded up.
func (e *ShortError) Mebibytes() uint64 { return (e.Need + mebibyte - 1) / mebibyte }

func (e *ShortError) Error() string {
	return fmt.Sprintf("a %s budget of %s is too small for this game, which needs %d MiB", e.Budget, humanize.IBytes(e.Have), e.Mebibytes())
}
