package verify

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/period"
	"nimseq/verify/internal/codes"
	"nimseq/verify/internal/plain"
)

// This file holds the four theorems of docs/proofs.md a second time. It takes only the certificate's type from
// the finder, so that a slip in one of the two does not pass the other.

const (
	certificateFormat = 1
	// maxCompared is the most values that a certificate's windows may hold.
	maxCompared = 1 << 30
)

// shortPeriod is the longest period whose witnesses are looked for on every check. Tests lower it.
var shortPeriod uint64 = 1 << 20

// refute says why a certificate is false. Its text reads on from the file's name.
func refute(format string, args ...any) error { return codes.FalseError(fmt.Sprintf(format, args...)) }

// proof is a certificate whose numbers fit its theorem, and the values that it stands on.
type proof struct {
	period.Certificate
	rule  game.Octal
	kinds plain.Kinds
	spans []span
}

type certificateFile struct {
	Format int `json:"format"`
	period.Certificate
}

// readProof decodes a certificate and checks all that needs no values.
func readProof(text []byte) (*proof, error) {
	var file certificateFile
	err := json.Unmarshal(text, &file)
	if file.Format > certificateFormat {
		return nil, fmt.Errorf("the certificate has format %d, and this nimseq reads up to format %d, or %d for a game that is not octal; use a newer nimseq",
			file.Format, certificateFormat, codesFormat)
	}
	if err != nil || file.Format != certificateFormat {
		return nil, refute("is malformed")
	}
	p := &proof{Certificate: file.Certificate}
	g, err := game.Parse(p.Game)
	rule, ok := g.Octal()
	if err != nil || !ok {
		return nil, refute("is for %q, which is no game that a certificate covers", p.Game)
	}
	p.Game, p.rule = g.String(), rule
	return p, p.checkNumbers()
}

func (p *proof) checkNumbers() error {
	splits := p.rule.Splits()
	unequal := slices.ContainsFunc(splits, func(m game.Move) bool { return m.Unequal })
	applies := map[period.Kind]bool{
		period.Window:       len(splits) == 0,
		period.GuySmith:     !unequal,
		period.UnequalParts: true,
		period.SparseSpace:  len(splits) > 0,
	}
	switch {
	case !applies[p.Kind] || (p.Kind == period.SparseSpace) != (p.Space != nil) || p.Saltus > 0 || p.Multiple > 0:
		return refute("names the theorem %q, which does not apply to %s in this form", p.Kind, p.Game)
	case p.Period == 0 || max(p.Start, p.Period) > checkpoint.MaxHeaps/8 || p.Space != nil && p.Space.Depth > checkpoint.MaxHeaps/8:
		return refute("has a period, a start or a depth that no run can have")
	case p.Start < max(p.Preperiod, 1):
		return refute("starts its window at heap %d, which must be at least 1 and at least the preperiod, %d", p.Start, p.Preperiod)
	case p.End != p.end(p.Period) || p.Heaps != p.End+p.Period:
		return refute("has a window that does not fit period %d of %s: from heap %d the theorem needs it to end at %d, and %d heaps",
			p.Period, p.Game, p.Start, p.end(p.Period), p.end(p.Period)+p.Period)
	case p.Space == nil:
		return nil
	}
	var err error
	switch p.kinds, err = (plain.Space{Mask: p.Space.Mask, ByPosition: p.Space.ByPosition}).For(p.rule); {
	case err != nil:
		return refute("is false: %v", err)
	case p.Space.LastRare >= p.Start || p.Space.LastRare > p.Space.Depth:
		return refute("has its last rare heap, %d, beyond its depth or within its window", p.Space.LastRare)
	case p.Space.ByPosition && p.Period%2 == 1:
		return refute("has an odd period and a sparse space by position")
	}
	return nil
}

// end is where the theorem's window ends for some period.
func (p *proof) end(length uint64) uint64 {
	t := p.rule.Reach()
	switch p.Kind {
	case period.Window:
		return p.Start + t
	case period.GuySmith:
		return 2*p.Start + length + t
	case period.UnequalParts:
		return 2*p.Start + 3*length + t + 1
	default:
		return p.Start + p.Space.Depth + t
	}
}

// shorter lists the period divided by each of its primes. If it is not the least, one of these is a period too.
func (p *proof) shorter() []uint64 {
	var lengths []uint64
	for rest, prime := p.Period, uint64(2); rest > 1; prime++ {
		if prime*prime > rest {
			prime = rest
		}
		// An odd period would put a value that is common by position at a heap where it is rare.
		if length := p.Period / prime; rest%prime == 0 && (p.Space == nil || !p.Space.ByPosition || length%2 == 0) {
			lengths = append(lengths, length)
		}
		for rest%prime == 0 {
			rest /= prime
		}
	}
	return lengths
}

// witnessed is the heaps whose witnesses a sparse-space certificate speaks of.
func (p *proof) witnessed() Range { return Range{p.End, p.Heaps} }

func shifted(r Range, by uint64) Range { return Range{r.From + by, r.To + by} }

// needs lists the heaps whose values check reads. If they are too many to hold it lists only the first of
// the window, which are enough to refute most false certificates.
func (p *proof) needs() (ranges []Range, all bool) {
	window := Range{max(p.Preperiod, 1) - 1, p.End}
	ranges = []Range{window, shifted(window, p.Period)}
	for _, length := range p.shorter() {
		ranges = append(ranges, shifted(Range{p.Start, p.end(length)}, length))
	}
	if p.Space != nil {
		ranges = append(ranges, Range{0, min(p.Space.Depth+1, p.Heaps)})
		if p.Period <= shortPeriod {
			ranges = append(ranges, p.witnessed())
		}
	}
	if ranges = union(ranges); total(ranges) <= maxCompared {
		return ranges, true
	}
	window.To = min(window.To, window.From+1<<20)
	return union([]Range{window, shifted(window, p.Period)}), false
}

// values returns the part of r that the spans hold from r.From on.
func (p *proof) values(r Range) span {
	for _, s := range p.spans {
		if s.from <= r.From && r.From < s.heaps().To {
			return s.part(r)
		}
	}
	return span{from: r.From}
}

// breach returns the first heap n of r at which G(n + length) differs from G(n).
func (p *proof) breach(r Range, length uint64) (n uint64, found bool) {
	return p.values(r).differs(span{r.From, p.values(shifted(r, length)).values})
}

// check holds the certificate against the spans, and against the value counts of at least its heaps.
// What is then left is the witnesses of a sparse-space certificate whose period is not short.
func (p *proof) check(counts [2][]uint64) error {
	if n, found := p.breach(Range{p.Preperiod, p.End}, p.Period); found {
		return refute("is false: in %s heap %d has the value %d, and heap %d, one period on, has %d",
			p.Game, n, p.values(Range{n, n + 1}).at(n), n+p.Period, p.values(Range{n + p.Period, n + p.Period + 1}).at(n+p.Period))
	}
	if p.Preperiod > 0 {
		if _, found := p.breach(Range{p.Preperiod - 1, p.Preperiod}, p.Period); !found {
			return refute("has a preperiod that is too large: heap %d already has the value of heap %d", p.Preperiod-1, p.Preperiod-1+p.Period)
		}
	}
	if _, all := p.needs(); !all {
		return errors.New("the certificate's window is longer than the 2^30 values that verify holds, so it cannot be checked")
	}
	for _, length := range p.shorter() {
		if _, found := p.breach(Range{p.Start, p.end(length)}, length); !found {
			return refute("has a period that is not the least: the values repeat after %d as well", length)
		}
	}
	if p.Space == nil {
		return nil
	}
	rare, last := p.kinds.AppendRare(nil, 0, p.values(Range{0, p.Space.LastRare + 1}).values), uint64(0)
	if len(rare) > 0 {
		last = rare[len(rare)-1].Heap
	}
	if last != p.Space.LastRare || countRare(p.kinds, counts) != uint64(len(rare)) {
		return refute("is false: heap %d is not the last rare heap under its mask", p.Space.LastRare)
	}
	if p.Period > shortPeriod {
		return nil
	}
	return p.newScan(p.values(Range{p.Start, p.End})).add(p.values(p.witnessed()))
}

// shallow reports whether a replay's own bound on its witnesses bears out the certificate's for some heaps.
func (p *proof) shallow(r Range, reached checkpoint.Space) bool {
	return reached.Sparse && reached.Mask == p.Space.Mask && reached.ByPosition == p.Space.ByPosition &&
		reached.DepthFrom <= r.From && reached.Depth <= p.Space.Depth
}

// witnessScan looks for the witnesses that a sparse-space certificate promises, one split at a time.
type witnessScan struct {
	*proof
	recent span
	// seenAt holds for each value the last heap that had it as an option.
	seenAt []uint64
}

// newScan goes on after some values, as many as the certificate's window has.
func (p *proof) newScan(before span) *witnessScan {
	return &witnessScan{p, span{before.from, slices.Clone(before.values)}, make([]uint64, 1<<16)}
}

// add takes the next values. It passes over those that it has had, and those beyond the certificate's heaps.
func (w *witnessScan) add(next span) error {
	next = next.part(Range{w.recent.heaps().To, w.Heaps})
	if width := w.End - w.Start; w.recent.heaps().size() > 2*width {
		w.recent = w.recent.part(Range{w.recent.heaps().To - width, w.Heaps})
	}
	w.recent.values = append(w.recent.values, next.values...)
	first, splits := w.values(Range{0, w.Space.Depth + 1}).values, w.rule.Splits()
	for n := next.from; n < next.heaps().To; n++ {
		if w.rule.TakesWhole(n) {
			w.seenAt[0] = n
		}
		for _, m := range w.rule.Moves {
			if m.Leaves&game.LeaveOne != 0 {
				w.seenAt[w.recent.at(n-m.Removed)] = n
			}
		}
		a := uint64(1)
		for v := range w.recent.at(n) {
			for ; w.seenAt[v] != n && !w.kinds.Common(n, v); a++ {
				if a > w.Space.Depth {
					return refute("is false: at heap %d the rare value %d has no witness with a part of at most %d", n, v, w.Space.Depth)
				}
				for _, m := range splits {
					if b := n - m.Removed - a; a != b || !m.Unequal {
						w.seenAt[first[a]^w.recent.at(b)] = n
					}
				}
			}
		}
	}
	return nil
}
