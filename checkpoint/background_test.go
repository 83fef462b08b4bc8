package checkpoint

import (
	"errors"
	"testing"
)

// putOff is a Background that does nothing until it is waited for.
type putOff []func() error

func (p *putOff) Add(work func() error) { *p = append(*p, work) }

func (p *putOff) Idle() bool { return len(*p) == 0 }

func (p *putOff) Wait() (err error) {
	for _, work := range *p {
		if err == nil {
			err = work()
		}
	}
	*p = nil
	return err
}

func TestAStoreWaitsForItsBackgroundBeforeItAnswers(t *testing.T) {
	r := newStore(t, 0)
	r.WriteBeside(new(putOff))
	file, err := r.Gather(1 << 30)
	r.must(err)
	first := randomValues(0, int(ValuesEnd(0)), 4)
	r.must(file.Add(0, first, true))
	// This starts the next file, which must not write over the one that waits.
	r.must(file.Add(ValuesEnd(0), randomValues(1, 1000, 4), true))
	r.tally.Add(first, nil)
	tally := r.tally.Clone()
	r.must(r.Later(func(s *Store) error { return s.Commit(stateOf(first), tally, Ledger{}) }))
	r.tally.Add(first[:1000], nil)

	snap := r.Snapshot()
	if snap.Heaps != uint64(len(first)) {
		t.Fatalf("the save has %d heaps, want %d", snap.Heaps, len(first))
	}
	stored, err := snap.ReadValues(snap.Values[0])
	r.must(err)
	for n, v := range first {
		if stored[n] != v {
			t.Fatalf("heap %d is stored as %d, want %d", n, stored[n], v)
		}
	}
	r.must(r.Wait())
}

func TestAnErrorInTheBackgroundIsReturnedOnce(t *testing.T) {
	r, broken := newStore(t, 0), errors.New("broken")
	r.WriteBeside(new(putOff))
	r.must(r.Later(func(*Store) error { return broken }))
	r.Snapshot()
	if err := r.Wait(); !errors.Is(err, broken) {
		t.Errorf("got %v, want the error of the writing", err)
	}
	r.must(r.Wait())
}
