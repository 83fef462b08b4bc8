package period

import (
	"context"
	"math"

	"nimseq/checkpoint"
)

// After the opening most values are gone, and a period goes through these steps:
//  1. nomination, by the anchors, the trailing values, the marked window or the last half;
//  2. a short trial on the newest values;
//  3. the search for its preperiod, which makes it a candidate;
//  4. the wait for the heaps that its certificate needs;
//  5. the exact check, the same for its divisors, and the list of its exceptions.
//
// Steps that read many values keep their progress in the watch's state as they go.

// maxFailures is where the wait after a false period stops doubling.
const maxFailures = 4

// progress is how far an examination has come. It holds only while no value is added.
type progress struct {
	Slide *slide `json:"slide,omitempty"`
	// SeemsFrom, unless nil, says that the nominee stood its trial, and seems to hold from this heap on.
	SeemsFrom *uint64 `json:"seems_from,omitempty"`
	// Checking is the certificate that exact values bear out for every n below Checked.
	Checking *Certificate `json:"checking,omitempty"`
	Checked  uint64       `json:"checked,omitempty"`
	// Holds is checked whole. Primes are those that may yet be divided out of its period.
	Holds      *Certificate    `json:"holds,omitempty"`
	Primes     []uint64        `json:"primes,omitempty"`
	Exceptions *exceptionCount `json:"exceptions,omitempty"`
}

// examination is one call of Examine.
type examination struct {
	*Watch
	*progress
	values *comparer
	space  checkpoint.Space
	// resumed says that an earlier call was interrupted. This one may be short too, so it starts with small steps.
	resumed bool
}

func (w *Watch) examineLate(ctx context.Context, src Source, space checkpoint.Space) error {
	if w.Heaps() < w.notes.Due {
		return nil
	}
	e := examination{Watch: w, values: &comparer{src, w.maxHeld, w.maxHeld}, space: space, resumed: w.notes.Progress != nil}
	if e.resumed {
		e.values.chunk = min(w.smallStep(), w.maxHeld)
	} else {
		w.notes.Progress = &progress{}
	}
	e.progress = w.notes.Progress
	if e.Checking == nil && e.Holds == nil {
		if err := e.chooseCertificate(ctx); err != nil {
			return err
		}
	}
	if err := e.prove(ctx); err != nil {
		return err
	}
	w.notes.Progress = nil
	return nil
}

// smallStep is the heaps that an examination takes at first when it resumes. Fewer would take no less
// time in a long run, where the way from a restart point costs more.
func (w *Watch) smallStep() uint64 { return min(max(w.Heaps()/32, leafHeaps), 1<<20) }

// chooseCertificate sets Checking if a candidate has the heaps that it needs, and otherwise a later Due.
func (e *examination) chooseCertificate(ctx context.Context) error {
	if e.notes.Candidate == nil {
		if err := e.seekCandidate(ctx); err != nil {
			return err
		}
	} else if lasts, err := e.holdsLately(ctx, e.notes.Candidate.Period, anchorWidth); err != nil {
		return err
	} else if !lasts {
		e.notes.Candidate = nil
	}
	if e.notes.Candidate == nil {
		e.notes.Due = math.MaxUint64
		return nil
	}

	// The depth of the witnesses may have grown since the candidate was found.
	c := e.rules.earliest(e.notes.Candidate.Preperiod, e.notes.Candidate.Period, e.space)
	if e.notes.Candidate = c; c.Heaps > e.Heaps() {
		e.notes.Due = nextEdge(min(c.Heaps-1, e.Heaps()+e.Heaps()/32))
	} else {
		e.Checking = c
	}
	return nil
}

// seekCandidate makes a candidate of the nominee, if that stands a trial.
func (e *examination) seekCandidate(ctx context.Context) error {
	if e.SeemsFrom == nil {
		if err := e.nominate(ctx); err != nil || e.notes.Nominee == 0 {
			return err
		}
		if stands, err := e.try(ctx, e.notes.Nominee); err != nil {
			return err
		} else if !stands {
			e.reject()
			return nil
		}
		e.SeemsFrom = new(e.Heaps() - e.notes.Nominee)
	}
	preperiod, err := e.locate(ctx, e.notes.Nominee)
	if err != nil {
		return err
	}
	e.notes.Nominee, e.notes.Candidate, e.SeemsFrom = 0, e.rules.plain(preperiod, e.notes.Nominee), nil
	return nil
}

// nominate does the searches that need values. The last half goes first, so that no run of false nominees keeps it waiting.
func (e *examination) nominate(ctx context.Context) error {
	if e.lastHalfDue() {
		if err := e.searchLastHalf(ctx); err != nil {
			return err
		}
	}
	if e.notes.Nominee == 0 && e.anchorless() {
		return e.examineAnchorless(ctx, e.values.Source)
	}
	return nil
}

// try gives a period the tests that cost little.
func (e *examination) try(ctx context.Context, p uint64) (bool, error) {
	if !e.zerosAdmit(p) {
		return false, nil
	}
	heaps := max(e.rules.reach, anchorWidth)
	if terms := termsOf(e.space); terms != nil {
		heaps = max(heaps, min(terms.Depth+e.rules.reach, leafHeaps))
	}
	return e.holdsLately(ctx, p, heaps)
}

// reject drops a false period. A trial may cost a replay, so the next one waits, up to 1% of the heaps.
func (w *Watch) reject() {
	w.notes.Failures = min(w.notes.Failures+1, maxFailures)
	w.notes.Nominee, w.notes.Candidate, w.notes.Due, w.notes.Quiet = 0, nil, math.MaxUint64, w.Heaps()+w.Heaps()>>(11-w.notes.Failures)
}

// holdsLately reports whether the newest values equal those p before.
func (e *examination) holdsLately(ctx context.Context, p, heaps uint64) (bool, error) {
	if p >= e.Heaps() {
		return false, nil
	}
	to := e.Heaps() - p
	from := to - min(to, heaps)
	agrees, err := e.values.agreesFrom(ctx, from, to, p)
	return agrees == from, err
}

// locate nominates the preperiod of p. It goes back from SeemsFrom in growing steps.
func (e *examination) locate(ctx context.Context, p uint64) (uint64, error) {
	// The preperiod is above bound - p, and usually not by much, so one step will do.
	step := max(min(e.Heaps()-e.Status(0).Bound, e.Heaps()/64), 1)
	if e.resumed {
		step = e.smallStep()
	}
	for ; *e.SeemsFrom > 0; step *= 4 {
		from := *e.SeemsFrom - min(*e.SeemsFrom, step)
		agrees, err := e.values.seemsToAgreeFrom(ctx, from, *e.SeemsFrom, p)
		if err != nil || agrees > from {
			return agrees, err
		}
		*e.SeemsFrom = from
	}
	return 0, nil
}
