package period

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"nimseq/checkpoint"
	"nimseq/engine/game"
)

// Kind names the theorem that proves a period.
type Kind string

// The theorems for octal games.
const (
	Window       Kind = "window"
	GuySmith     Kind = "guy-smith"
	UnequalParts Kind = "unequal-parts"
	SparseSpace  Kind = "sparse-space"
)

// The theorems for hexadecimal and repeating codes, which package sequence applies.
const (
	Frontier         Kind = "frontier"
	ExtendedGuySmith Kind = "extended-guy-smith"
	Austin           Kind = "austin"
)

const (
	// format is the version of the certificate file and of the watch's state.
	format = 1
	// arithmeticFormat is that of a certificate with a Multiple, which a reader of format 1 would misread.
	arithmeticFormat = 2
)

// Certificate says why G(n+Period) = G(n) + Saltus for every n from Preperiod on. Both are the least.
type Certificate struct {
	Game      string `json:"game"`
	Preperiod uint64 `json:"preperiod"`
	Period    uint64 `json:"period"`
	Saltus    uint64 `json:"saltus,omitempty"`
	Kind      Kind   `json:"certificate"`
	// Multiple is 0 for an octal game. For any other, the theorem takes so many periods as one.
	Multiple uint64 `json:"multiple,omitempty"`
	// The theorem needs the period to hold for Start <= n < End. Start is its N: at least 1 and Preperiod.
	Start uint64 `json:"start"`
	End   uint64 `json:"end"`
	// Heaps is the number of values that the proof takes: End and the period that the theorem takes.
	Heaps uint64 `json:"heaps"`
	// Space is set for SparseSpace alone.
	Space *Space `json:"sparse_space,omitempty"`
}

// Space holds the terms of a sparse-space certificate.
type Space struct {
	Mask       uint16 `json:"mask"`
	ByPosition bool   `json:"by_position"`
	// LastRare is the last rare heap below the certificate's Heaps, or 0.
	LastRare uint64 `json:"last_rare_heap"`
	// Each heap from the certificate's End to its Heaps-1 has, for every rare value below its own,
	// a witness that does not split or has a part of at most Depth.
	Depth uint64 `json:"depth"`
}

type certificateFile struct {
	Format int `json:"format"`
	Certificate
}

func (c *Certificate) format() int {
	if c.Multiple > 0 {
		return arithmeticFormat
	}
	return format
}

// Bytes is the text of the certificate file.
func (c *Certificate) Bytes() []byte {
	text, _ := json.MarshalIndent(certificateFile{c.format(), *c}, "", "  ") // Numbers and strings cannot fail.
	return append(text, '\n')
}

// ParseCertificate reads a certificate file. It checks that the numbers fit the theorem named,
// not that the game's values bear them out. Of a game that is not octal, it leaves the length of the
// window to package verify too.
func ParseCertificate(text []byte) (*Certificate, error) {
	var f certificateFile
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err == nil {
		err = json.Unmarshal(text, &f)
	}
	if err != nil {
		return nil, fmt.Errorf("not a certificate: %w", err)
	}
	if f.Format != f.format() {
		return nil, fmt.Errorf("not a certificate of format %d", f.format())
	}
	g, err := game.Parse(f.Game)
	if err != nil {
		return nil, err
	}
	if !rulesOf(g).fits(&f.Certificate) && !f.fitsArithmetic(g) {
		return nil, errors.New("the certificate's numbers do not fit its theorem and its game")
	}
	return &f.Certificate, nil
}

// rules is what the theorems need to know of a game.
type rules struct {
	game string
	// kind is the theorem that needs no sparse space. It is empty if the game is not octal.
	kind  Kind
	reach uint64
	// splitsWhole says that a heap may be split with nothing removed, as in Grundy's game.
	splitsWhole bool
}

func rulesOf(g game.Game) rules {
	octal, ok := g.Octal()
	splits := octal.Splits()
	r := rules{game: g.String(), reach: octal.Reach(), splitsWhole: len(splits) > 0 && splits[0].Removed == 0}
	switch {
	case !ok:
	case len(splits) == 0:
		r.kind = Window
	case slices.ContainsFunc(splits, func(m game.Move) bool { return m.Unequal }):
		r.kind = UnequalParts
	default:
		r.kind = GuySmith
	}
	return r
}

// end is where the window of r.kind ends.
func (r rules) end(start, p uint64) uint64 {
	switch r.kind {
	case Window:
		return start + r.reach
	case GuySmith:
		return 2*start + p + r.reach
	default:
		return 2*start + 3*p + r.reach + 1
	}
}

// plain is the certificate that the period would have without a sparse space.
func (r rules) plain(preperiod, p uint64) *Certificate {
	start := max(preperiod, 1)
	end := r.end(start, p)
	return &Certificate{Game: r.game, Preperiod: preperiod, Period: p, Kind: r.kind, Start: start, End: end, Heaps: end + p}
}

// sparse is the sparse-space certificate that the period would have, or nil if the theorem does not
// apply. Conditions 1 and 3 then hold as soon as space.Heaps reaches its Heaps.
func (r rules) sparse(preperiod, p uint64, space checkpoint.Space) *Certificate {
	terms, start := termsOf(space), max(preperiod, 1)
	if terms == nil || r.kind == Window || terms.LastRare >= start || terms.ByPosition && p%2 == 1 {
		return nil
	}
	// A replay may come upon other witnesses than the run did, so the depth gets some slack where that costs few heaps.
	terms.Depth = max(terms.Depth, min(2<<bits.Len64(terms.Depth), start/256))
	// Witnesses are known only from DepthFrom on, so the window must not end before that.
	width := terms.Depth + r.reach
	end := max(start+width, space.DepthFrom)
	return &Certificate{Game: r.game, Preperiod: preperiod, Period: p, Kind: SparseSpace,
		Start: end - width, End: end, Heaps: end + p, Space: terms}
}

func termsOf(space checkpoint.Space) *Space {
	if !space.Sparse {
		return nil
	}
	terms := &Space{Mask: space.Mask, ByPosition: space.ByPosition}
	if len(space.Rare) > 0 {
		terms.LastRare = space.Rare[len(space.Rare)-1].Heap
	}
	terms.Depth = max(space.Depth, terms.LastRare)
	return terms
}

// earliest is the certificate that takes the fewest heaps.
func (r rules) earliest(preperiod, p uint64, space checkpoint.Space) *Certificate {
	plain := r.plain(preperiod, p)
	if sparse := r.sparse(preperiod, p, space); sparse != nil && sparse.Heaps < plain.Heaps {
		return sparse
	}
	return plain
}

// fits reports whether a certificate's numbers are those that its theorem asks for in this game.
func (r rules) fits(c *Certificate) bool {
	if r.kind == "" || c.Game != r.game || c.Period == 0 || c.Saltus > 0 || c.Multiple > 0 || c.Start < max(c.Preperiod, 1) ||
		max(c.Start, c.Period) > checkpoint.MaxHeaps/4 || c.Heaps != c.End+c.Period {
		return false
	}
	s := c.Space
	if s == nil {
		return c.Kind == r.kind && c.End == r.end(c.Start, c.Period)
	}
	return c.Kind == SparseSpace && s.Depth <= checkpoint.MaxHeaps && c.End == c.Start+s.Depth+r.reach &&
		s.LastRare < c.Start && s.LastRare <= s.Depth && (!s.ByPosition || c.Period%2 == 0)
}

// fitsArithmetic reports whether a certificate names the theorem for a game that is not octal, and has a window.
func (c *Certificate) fitsArithmetic(g game.Game) bool {
	kind := Frontier
	if g.Splits() && c.Saltus > 0 {
		kind = Austin
	} else if g.Splits() {
		kind = ExtendedGuySmith
	}
	_, isOctal := g.Octal()
	_, _, isCode := g.Cycle()
	return isCode && !isOctal && c.Game == g.String() && c.Kind == kind && c.Space == nil &&
		min(c.Period, c.Multiple) > 0 && max(c.Period, c.Multiple) < 1<<32 &&
		max(c.Preperiod, 1) <= c.Start && c.Start < c.End && c.End < c.Heaps && c.Heaps-c.End == c.Multiple*c.Period
}
