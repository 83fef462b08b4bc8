package verify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine/game"
	"nimseq/engine/period"
)

// certify makes a certificate whose numbers fit its theorem, so that only values can refute it.
func certify(code string, kind period.Kind, preperiod, length uint64, space *period.Space) period.Certificate {
	g := must(game.Parse(code))
	rule, _ := g.Octal()
	p := proof{rule: rule, Certificate: period.Certificate{
		Game: g.String(), Kind: kind, Preperiod: preperiod, Period: length, Start: max(preperiod, 1), Space: space,
	}}
	p.End = p.end(length)
	p.Heaps = p.End + length
	return p.Certificate
}

func checkFile(t *testing.T, text []byte, opt Options) *Result {
	t.Helper()
	path := filepath.Join(t.TempDir(), "claim.json")
	noError(t, os.WriteFile(path, text, 0o600))
	r, err := Certificate(t.Context(), path, opt)
	noError(t, err)
	return r
}

func kaylesSpace(depth uint64) *period.Space {
	return &period.Space{Mask: 0xffff, LastRare: 70, Depth: depth}
}

// bothLengths runs a test with every period taken for short, and then for long.
func bothLengths(t *testing.T, test func(t *testing.T)) {
	t.Run("short", test)
	defer func(usual uint64) { shortPeriod = usual }(shortPeriod)
	shortPeriod = 0
	t.Run("long", test)
}

func TestTrueCertificatesAreAccepted(t *testing.T) {
	bothLengths(t, func(t *testing.T) {
		for _, c := range []period.Certificate{
			certify("0.77", period.GuySmith, 71, 12, nil),
			certify("0.4", period.GuySmith, 54, 34, nil),
			certify("0.33", period.Window, 0, 3, nil),
			certify("0.0303003", period.Window, 8, 3, nil),
			certify("0.05!", period.UnequalParts, 13, 20, nil),
			certify("4!.34", period.UnequalParts, 14, 28, nil),
			certify("0.77!", period.UnequalParts, 540, 4, nil),
			certify("0.77", period.SparseSpace, 71, 12, kaylesSpace(70)),
			certify("0.127", period.GuySmith, 46578, 4, nil),
		} {
			if c.Heaps > fewHeaps && shortPeriod == 0 {
				continue
			}
			if r := checkFile(t, c.Bytes(), Options{}); len(r.Faults) > 0 || !r.Period.Complete {
				t.Errorf("%+v: %+v", c, r.Faults)
			}
		}
	})
}

func TestFalseCertificatesAreRefused(t *testing.T) {
	edited := func(c period.Certificate, edit func(*period.Certificate)) period.Certificate {
		edit(&c)
		return c
	}
	shortBy := func(c period.Certificate, n uint64) period.Certificate {
		c.End, c.Heaps = c.End-n, c.Heaps-n
		return c
	}
	kayles := certify("0.77", period.GuySmith, 71, 12, nil)
	bothLengths(t, func(t *testing.T) {
		for _, c := range []struct {
			period.Certificate
			words string
		}{
			{edited(kayles, func(c *period.Certificate) { c.Preperiod = 70 }), "heap 70 has the value 6"},
			{edited(kayles, func(c *period.Certificate) { c.Preperiod = 72 }), "at least the preperiod"},
			{edited(kayles, func(c *period.Certificate) { c.Period = 24 }), "does not fit"},
			{edited(kayles, func(c *period.Certificate) { c.Period = 0 }), "no run can have"},
			{edited(kayles, func(c *period.Certificate) { c.Start = 1<<63 + 71 }), "no run can have"},
			{edited(kayles, func(c *period.Certificate) { c.Game = "0.07" }), "is false"},
			{edited(kayles, func(c *period.Certificate) { c.Game = "nim" }), "no game"},
			{edited(kayles, func(c *period.Certificate) { c.Kind = "trust-me" }), "does not apply"},
			{certify("0.77", period.GuySmith, 72, 12, nil), "too large"},
			{certify("0.77", period.GuySmith, 71, 13, nil), "is false"},
			{certify("0.77", period.GuySmith, 71, 36, nil), "not the least"},
			{certify("0.77", period.Window, 71, 12, nil), "does not apply"},
			{certify("0.33", period.Window, 0, 6, nil), "not the least"},
			{certify("0.77", period.SparseSpace, 71, 24, kaylesSpace(70)), "not the least"},
			{certify("0.77", period.SparseSpace, 71, 12, kaylesSpace(69)), "beyond its depth"},
			{certify("0.77", period.SparseSpace, 71, 12, &period.Space{Mask: 0xffff, LastRare: 57, Depth: 70}), "not the last rare heap"},
			{certify("0.77", period.SparseSpace, 71, 12, &period.Space{Mask: 1, ByPosition: true, Depth: 70}), "both odd and even"},

			// Each of these holds over a weakened window.
			{edited(certify("0.4", period.GuySmith, 0, 1, nil), func(c *period.Certificate) { c.Start, c.End, c.Heaps = 0, 2, 3 }), "at least 1"},
			{certify("grundy", period.GuySmith, 3, 3, nil), "does not apply"},
			{certify("grundy", period.UnequalParts, 3, 3, nil), "heap 10 has"},
			{certify("0.226!", period.UnequalParts, 2, 5, nil), "heap 15 has"},
			{shortBy(certify("0.01", period.Window, 1, 2, nil), 1), "does not fit"},
			{certify("0.01", period.Window, 1, 2, nil), "heap 2 has"},
			{shortBy(certify("0.6", period.GuySmith, 1, 3, nil), 2), "does not fit"},
			{certify("0.6", period.GuySmith, 1, 3, nil), "heap 4 has"},
			{certify("0.243", period.SparseSpace, 1, 4, &period.Space{Mask: 1, ByPosition: true}), "heap 3 has"},
			{withoutWitnesses(), "no witness"},
		} {
			r := checkFile(t, c.Bytes(), Options{})
			if wantFault(t, r, "", c.words); r.Period != nil {
				t.Errorf("%+v: accepted", c.Certificate)
			}
		}
	})
}

// withoutWitnesses meets the first two conditions of the sparse-space theorem, and its period fails at heap 109.
func withoutWitnesses() period.Certificate {
	g := must(game.Parse("4!.143"))
	rule, _ := g.Octal()
	space := &period.Space{Mask: 0xfff2, ByPosition: true, Depth: 20}
	c := certify("4!.143", period.SparseSpace, 62, 56, space)
	p := proof{Certificate: c, rule: rule}
	_ = p.checkNumbers()
	values := g.Values(int(c.Heaps))
	for n := range uint64(21) {
		if !p.kinds.Common(n, uint16(values[n])) {
			space.LastRare = n
		}
	}
	for values[c.Preperiod-1] == values[c.Preperiod-1+c.Period] {
		c.Preperiod--
	}
	return c
}

// Every small claim about every two-digit code is accepted exactly if a long computation bears it out.
func TestSmallClaimsAreJudgedRightly(t *testing.T) {
	const heaps = 400
	for i := 1; i < 128; i++ {
		code := fmt.Sprintf("%d.%02o", i/64*4, i%64)
		var values []uint16
		for _, v := range must(game.Parse(code)).Values(heaps) {
			values = append(values, uint16(v))
		}
		holds := func(from, length int) bool {
			_, found := span{0, values[from:]}.differs(span{0, values[from+length:]})
			return !found
		}
		for preperiod := range 8 {
			least := true
			for length := 1; length <= 12; length++ {
				want := least && holds(preperiod, length) && (preperiod == 0 || !holds(preperiod-1, length))
				least = least && !holds(preperiod, length)
				c := certify(code, period.GuySmith, uint64(preperiod), uint64(length), nil)
				p := must(readProof(c.Bytes()))
				p.spans = []span{{0, values[:c.Heaps]}}
				if err := p.check([2][]uint64{}); (err == nil) != want {
					t.Fatalf("%s (%d, %d): %v", code, preperiod, length, err)
				}
			}
		}
	}
}

func TestAHugeWindowIsNotHeld(t *testing.T) {
	c := certify("0.77", period.GuySmith, 71, 12<<30, nil)
	if needs, all := must(readProof(c.Bytes())).needs(); all || total(needs) > maxCompared {
		t.Errorf("verify would hold %v", needs)
	}
}

func TestFilesThatAreNoCertificates(t *testing.T) {
	c := certify("0.77", period.GuySmith, 71, 12, nil)
	wantFault(t, checkFile(t, c.Bytes()[:100], Options{}), "", "malformed")
	for _, text := range []string{"1 2 3", strings.Replace(string(c.Bytes()), `"format": 1`, `"format": 2`, 1)} {
		path := filepath.Join(t.TempDir(), "file")
		noError(t, os.WriteFile(path, []byte(text), 0o600))
		if _, err := Certificate(t.Context(), path, Options{}); err == nil {
			t.Errorf("%q: no error", text)
		}
	}
}

func TestCertificateWithinARun(t *testing.T) {
	kayles := newRun(t, "0.77", 1000)
	with := func(t *testing.T, dir string, c period.Certificate) string {
		run := contentsOf(t, dir)
		run.ledger.Certificate, run.ledger.Watch = c.Bytes(), nil
		return run.write(t)
	}
	for words, c := range map[string]period.Certificate{
		"is false":         certify("0.77", period.GuySmith, 70, 12, nil),
		"the run is of":    certify("0.33", period.Window, 0, 3, nil),
		"the run has only": certify("0.77", period.GuySmith, 71, 24, nil),
	} {
		wantFault(t, must(Run(t.Context(), with(t, kayles, c), all)), checkpoint.CertificateFile, words)
	}

	sparse := certify("0.77", period.SparseSpace, 71, 12, kaylesSpace(70))
	other := contentsOf(t, kayles)
	other.ledger.Certificate = sparse.Bytes()
	wantFault(t, must(Run(t.Context(), other.write(t), all)), "save-", "another period")

	sound, deep := with(t, kayles, sparse), with(t, newRun(t, "4!.143", 150), withoutWitnesses())
	bothLengths(t, func(t *testing.T) {
		for _, m := range methods {
			if p := passes(t, sound, all.by(m)).Period; !p.Complete || len(p.Unwitnessed) > 0 {
				t.Errorf("by %s: %+v", m, p)
			}
			r := must(Run(t.Context(), deep, all.by(m)))
			if wantFault(t, r, checkpoint.CertificateFile, "no witness"); r.Period != nil {
				t.Errorf("by %s: %+v", m, r.Period)
			}
		}
		if p := passes(t, sound, Options{Heap: new(uint64(5))}).Period; p.Complete || (len(p.Unwitnessed) > 0) != (shortPeriod == 0) {
			t.Errorf("with little replayed: %+v", p)
		}
	})
}

// The windows of this bundle lie billions of heaps after its restart points, and its first segment takes no time.
func TestAWindowFarFromARestartPointIsAnnounced(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var heaps uint64
	var estimate float64
	_, err := Run(ctx, filepath.Join("..", "docs", "bundles", "0.3154"), Options{Segment: new(uint64(0)), Begin: func(n uint64, seconds float64) {
		heaps, estimate = n, seconds
		cancel()
	}})
	if !errors.Is(err, context.Canceled) || heaps < 1<<32 || estimate < briefSeconds {
		t.Errorf("announced %d heaps and %g s, and ended with %v", heaps, estimate, err)
	}
}
