package engine

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/cpuid/v2"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
	"nimseq/engine/period"
)

const (
	// rateSpan is the time over which the rate is averaged, at the least.
	rateSpan = 5 * time.Second
	// witnessedKept is how many suspects that turned out to have a witness stay on record.
	witnessedKept = 100
)

// bookkeeper is the one writer of a run's ledger, and so makes every save.
type bookkeeper struct {
	store  *checkpoint.Store
	ledger checkpoint.Ledger
	// worked is the time of this process's stretch, which is the last in the ledger once it is open.
	worked func() time.Duration
	open   bool
	// copying says that the run computes nothing, so that its own speed is not the game's.
	copying bool
}

func newBookkeeper(store *checkpoint.Store, worked func() time.Duration) *bookkeeper {
	return &bookkeeper{store: store, ledger: store.Snapshot().Clone(), worked: worked}
}

// setBudgets stores those that are not 0, and thins the run to fit the disk budget in force.
func (b *bookkeeper) setBudgets(disk, memory uint64) error {
	disk, memory = cmp.Or(disk, b.ledger.Disk), cmp.Or(memory, b.ledger.Memory)
	changed := disk != b.ledger.Disk || memory != b.ledger.Memory
	b.ledger.Disk, b.ledger.Memory = disk, memory
	if changed {
		return b.amend()
	}
	return b.store.Fit()
}

// forgetBudget takes back one that has proved too small, unless the one stored before it was smaller still.
func (b *bookkeeper) forgetBudget(short *budget.ShortError, before checkpoint.Ledger) error {
	stored, earlier := &b.ledger.Memory, before.Memory
	if short.Budget == budget.Disk {
		stored, earlier = &b.ledger.Disk, before.Disk
		b.store.LiftDisk()
	}
	if *stored == earlier || earlier != 0 && earlier < *stored {
		return nil
	}
	*stored = earlier
	return b.amend()
}

// openStretch describes this process and its machine.
func (b *bookkeeper) openStretch(started time.Time, version, kernels string, threads int) {
	from := b.store.Snapshot().Heaps
	b.open, b.ledger.Stretches = true, append(b.ledger.Stretches, checkpoint.Stretch{
		From: from, To: from, Started: started.UTC().Truncate(time.Second),
		Version: version, System: runtime.GOOS + "/" + runtime.GOARCH,
		CPU:     cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), runtime.GOARCH),
		Kernels: kernels, Threads: threads})
}

func (b *bookkeeper) rate() float64 { return b.ledger.Rate }

// adoptRate takes the rate of the run whose values this one copies.
func (b *bookkeeper) adoptRate(rate float64) { b.ledger.Rate, b.copying = rate, true }

// measure works some heaps into the rate. A short time counts for little, so that the rate is that of the last seconds.
func (b *bookkeeper) measure(heaps uint64, took time.Duration) {
	if heaps > 0 && took > 0 && !b.copying {
		weight := min(1, took.Seconds()/min(b.worked(), rateSpan).Seconds())
		b.ledger.Rate += weight * (float64(heaps)/took.Seconds() - b.ledger.Rate)
	}
}

// commit saves a state, with the tally and the watch of the same heaps. The writing may go on until the store's next Wait.
func (b *bookkeeper) commit(st checkpoint.State, tally *checkpoint.Tally, watch *period.Watch) error {
	tally, ledger := tally.Clone(), withWatch(b.current(st.Heaps), watch).Clone()
	return b.store.Later(func(s *checkpoint.Store) error { return s.Commit(st, tally, ledger) })
}

// saveWatch saves a watch that has seen just the heaps of the last save.
func (b *bookkeeper) saveWatch(watch *period.Watch) error {
	return b.store.Amend(withWatch(b.current(watch.Heaps()), watch))
}

// amend puts the ledger on record at once, with the heaps and the watch of the last save.
func (b *bookkeeper) amend() error {
	saved := b.store.Snapshot()
	l := b.current(saved.Heaps)
	l.Watch, l.Certificate = saved.Watch, saved.Certificate
	return b.store.Amend(l)
}

// current brings the open stretch up to date.
func (b *bookkeeper) current(heaps uint64) checkpoint.Ledger {
	if b.open {
		stretch := &b.ledger.Stretches[len(b.ledger.Stretches)-1]
		stretch.To, stretch.Seconds = heaps, b.worked().Seconds()
	}
	return b.ledger
}

func withWatch(l checkpoint.Ledger, watch *period.Watch) checkpoint.Ledger {
	l.Watch, l.Certificate = watch.Bytes(), nil
	if watch.Proved() != nil {
		l.Certificate = watch.Proved().Bytes()
	}
	return l
}

// rollBack records a fault, and forgets all that came after the last save.
func (b *bookkeeper) rollBack(wrong checkpoint.Heap) error {
	saved := b.store.Snapshot().Heaps
	b.store.Rollback()
	b.ledger.Faults = append(b.ledger.Faults, checkpoint.Fault{Time: time.Now().UTC().Truncate(time.Second),
		Heap: wrong.Heap, Value: wrong.Value, RolledBackTo: saved})
	b.ledger.Suspects = slices.DeleteFunc(b.ledger.Suspects, func(s checkpoint.Suspect) bool { return s.Heap >= saved })
	return b.amend()
}

func isSearching(s checkpoint.Suspect) bool { return s.Outcome == checkpoint.Searching }

// openSuspect returns the suspect whose search is not over, if there is one.
func (b *bookkeeper) openSuspect() (solver.Suspect, bool) {
	i := slices.IndexFunc(b.ledger.Suspects, isSearching)
	if i < 0 {
		return solver.Suspect{}, false
	}
	s := b.ledger.Suspects[i]
	return solver.Suspect{Heap: s.Heap, Value: s.Value, Searched: s.Searched}, true
}

// settled reports whether an earlier stretch has dealt with a suspect at this heap, as a resumed run may find.
func (b *bookkeeper) settled(heap uint64) bool {
	return slices.ContainsFunc(b.ledger.Suspects, func(s checkpoint.Suspect) bool {
		return isSearching(s) && s.Heap > heap || !isSearching(s) && s.Heap == heap
	})
}

// noteSuspect makes s the open suspect, or ends its search. It counts from the next save on.
func (b *bookkeeper) noteSuspect(s solver.Suspect, outcome checkpoint.Outcome) {
	suspects := append(slices.DeleteFunc(b.ledger.Suspects, isSearching),
		checkpoint.Suspect{Heap: s.Heap, Value: s.Value, Searched: s.Searched, Outcome: outcome})
	witnessed := 0
	for i, old := range slices.Backward(suspects) {
		if old.Outcome != checkpoint.Witnessed {
			continue
		}
		witnessed++
		if witnessed > witnessedKept {
			suspects = slices.Delete(suspects, i, i+1)
		}
	}
	b.ledger.Suspects = suspects
}
