package verify

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/period"
	"nimseq/verify/internal/codes"
)

const (
	maxCertificate = 1 << 22
	// fewHeaps is the most heaps for which a certificate file is checked by the plain method unasked.
	fewHeaps = 1 << 16
	// briefScan is the most heaps whose witnesses are looked for one by one, but by the plain method or in a check of everything.
	briefScan = 1 << 26

	nextForRefuted = "do not rely on this period; nimseq period GAME proves the true one, if there is one"
)

// Period is a certificate that held in all that was checked: its numbers fit its theorem, the values repeat
// over its window, and neither the preperiod nor the period could be less.
type Period struct {
	period.Certificate
	// Method computed those of the window's values that were not stored.
	Method Method `json:"method"`
	// Unwitnessed lists the heaps at which a sparse-space certificate's bound on witnesses is not yet confirmed.
	Unwitnessed []Range `json:"unwitnessed"`
	// Complete says that nothing was taken on trust: every value was computed from heap 0, here or by the receipts.
	Complete bool `json:"complete"`
}

// Certificate checks a certificate file by computing its game from heap 0. Of the options it heeds
// Plain, Threads, Memory, Begin and Progress. A false certificate is a fault of the result, and not an error.
func Certificate(ctx context.Context, path string, opt Options) (*Result, error) {
	text, err := readText(path, maxCertificate)
	if err != nil {
		return nil, err
	}
	if filepath.Base(path) != checkpoint.CertificateFile && (!bytes.Contains(text, []byte(`"format"`)) || !bytes.Contains(text, []byte(`"preperiod"`))) {
		return nil, fmt.Errorf("%s is neither a run directory nor a certificate; a run that proves a period writes %s, and nimseq period writes one with --certificate", path, checkpoint.CertificateFile)
	}
	return checkText(ctx, path, text, opt)
}

// Proof is Certificate for one that is not in a file of its own. Its faults are put down to `where`.
func Proof(ctx context.Context, where string, c *period.Certificate, opt Options) (*Result, error) {
	return checkText(ctx, where, c.Bytes(), opt)
}

func checkText(ctx context.Context, path string, text []byte, opt Options) (*Result, error) {
	if err := opt.request().Check(); err != nil {
		return nil, err
	}
	a := &audit{Options: opt, share: opt.request().Resolve(0), result: newResult(opt)}
	err := a.proveFile(ctx, text)
	if refuted, ok := errors.AsType[codes.FalseError](err); ok {
		a.fault(path, Range{}, string(refuted), nextForRefuted)
	} else if err != nil {
		return nil, err
	}
	return &a.result, nil
}

// readText reads up to limit bytes of a file.
func readText(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(asUTF8(io.LimitReader(file, limit)))
	return text, errors.Join(err, file.Close())
}

// prove checks a certificate on values computed from heap 0.
func (a *audit) prove(ctx context.Context, p *proof) error {
	a.snap, a.rule, a.Plain = &checkpoint.Snapshot{Save: checkpoint.Save{Game: p.Game}}, p.rule, a.Plain || p.Heaps <= fewHeaps
	a.result.Game, a.result.Method = p.Game, a.method()
	needs, _ := p.needs()
	if err := a.hold(needs); err != nil {
		return err
	}
	for _, r := range needs {
		p.spans = append(p.spans, span{r.From, make([]uint16, r.size())})
	}
	// A Plain check scans the witnesses as the values come. The engine's own bound usually makes that needless.
	long := p.Space != nil && p.Period > shortPeriod
	reached, err := a.computeFor(ctx, p, long && a.Plain)
	if err == nil {
		err = p.check(reached.Counts)
	}
	if err == nil && long && !a.Plain && !p.shallow(p.witnessed(), reached) {
		_, err = a.computeFor(ctx, p, true)
	}
	if err != nil {
		return err
	}
	a.result.Heaps = p.Heaps
	a.result.Coverage = cover([]receipt{{Range: Range{0, p.Heaps}, Method: a.method()}}, p.Heaps)
	a.result.Period = &Period{Certificate: p.Certificate, Method: a.method(), Unwitnessed: []Range{}, Complete: true}
	return nil
}

// computeFor fills a proof's spans, and scans its witnesses on the way if asked.
func (a *audit) computeFor(ctx context.Context, p *proof, scanning bool) (checkpoint.Space, error) {
	needs, all := p.needs()
	to := p.Heaps
	if !all {
		to = needs[len(needs)-1].To
	}
	solver, err := a.newReplayer(checkpoint.State{}, a.share)
	if err != nil {
		return checkpoint.Space{}, err
	}
	a.begin(to, 0)
	var scan *witnessScan
	err = solver.Advance(ctx, to, func(b archive.Batch) error {
		got := span{b.From, b.Values}
		for _, s := range p.spans {
			copy(s.part(got.heaps()).values, got.part(s.heaps()).values)
		}
		if a.advanced(len(b.Values)); !scanning || !all || got.heaps().To <= p.End {
			return nil
		}
		if scan == nil {
			scan = p.newScan(p.values(Range{p.Start, p.End}))
		}
		return scan.add(got)
	})
	return solver.Space(), err
}

// checkCertificate checks a run's certificate on the values that the run gives. Each replay then checks those.
func (a *audit) checkCertificate(ctx context.Context, starts []uint64) error {
	if len(a.snap.Certificate) == 0 {
		return a.checkStray(ctx)
	}
	p, err := readProof(a.snap.Certificate)
	if err == nil {
		err = a.readFor(ctx, p, starts)
	}
	if refuted, ok := errors.AsType[codes.FalseError](err); ok {
		a.refute(string(refuted))
		return nil
	}
	return err
}

// readFor fills a proof's spans from the run and checks it, unless damage has put the values out of reach.
func (a *audit) readFor(ctx context.Context, p *proof, starts []uint64) error {
	if p.Game != a.snap.Game {
		return refute("is for %s, and the run is of %s", p.Game, a.snap.Game)
	}
	if p.Heaps > a.snap.Heaps {
		return refute("takes %d heaps, and the run has only %d", p.Heaps, a.snap.Heaps)
	}
	needs, _ := p.needs()
	if a.Shards == 0 && slices.ContainsFunc(needs, func(r Range) bool { return a.detour(starts, r) }) {
		return nil
	}
	if err := a.hold(needs); err != nil {
		return err
	}
	method := a.readMethod(needs...)
	// In a bundle a window may lie billions of heaps after a restart point.
	if heaps, seconds := a.costOfReading(method, needs...); seconds > briefSeconds/10 {
		a.begin(heaps, seconds)
	}
	for _, r := range needs {
		values, err := a.readValues(ctx, r, method, a.share)
		if a.passOver(err) {
			return nil
		} else if err != nil {
			return err
		}
		p.spans = append(p.spans, span{r.From, values})
	}
	if err := p.check(a.snap.Counts); err != nil {
		return err
	}
	a.proof, a.result.Period = p, &Period{Certificate: p.Certificate, Method: method}
	return nil
}

// readMethod chooses how to compute values that a check other than the replay needs. The engine stands in where the
// plain method would be slow; a plain replay that comes to those heaps checks them then.
func (a *audit) readMethod(needs ...Range) Method {
	if _, seconds := a.costOfReading(Plain, needs...); seconds > briefSeconds/10 {
		return Engine
	}
	return a.method()
}

// costOfReading is what must be computed, from restart points, for those of some values that are not stored.
func (a *audit) costOfReading(method Method, needs ...Range) (heaps uint64, seconds float64) {
	for _, r := range needs {
		for heap := r.From; heap < r.To; heap = checkpoint.ValuesEnd(heap) {
			if _, stored := a.snap.ValuesAt(heap); !stored {
				computed := Range{atOrBefore(a.snap.Starts(), heap), r.To}
				heaps, seconds = heaps+computed.size(), seconds+a.estimate(computed, method)
				break
			}
		}
	}
	return heaps, seconds
}

func (a *audit) refute(problem string) {
	a.fault(checkpoint.CertificateFile, Range{}, problem, nextForRefuted)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.result.Period = nil
}

// checkWitnesses reports whether the leg bears out the certificate's bound on witnesses. The engine does not
// look for the shallowest ones, so a deeper bound of its own refutes nothing: only a scan does.
func (l *leg) checkWitnesses(ctx context.Context, reached checkpoint.Space) (bool, error) {
	p := l.proof
	if p == nil || p.Space == nil || p.Period <= shortPeriod {
		return p != nil, nil
	}
	r := l.within(p.witnessed())
	if r.size() == 0 || p.shallow(r, reached) {
		return true, nil
	}
	if !l.Plain && l.Shards != 1 && r.size() > briefScan {
		return false, nil
	}
	var err error
	if l.start, err = l.snap.State(l.From); l.passOver(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	before, err := l.before(ctx, Range{r.From - (p.End - p.Start), r.From})
	if err != nil {
		return false, err
	}
	solver, err := l.newReplayer(l.start, l.share)
	if err != nil {
		return false, err
	}
	scan := p.newScan(before)
	err = solver.Advance(ctx, r.To, func(b archive.Batch) error { return scan.add(span{b.From, b.Values}) })
	if refuted, ok := errors.AsType[codes.FalseError](err); ok {
		l.refute(string(refuted))
		return false, nil
	}
	return err == nil, err
}

func (a *audit) sumUpPeriod(receipts []receipt) {
	sum := a.result.Period
	if sum == nil {
		return
	}
	c := a.coverOf(receipts, a.bearsOut)
	sum.Complete, sum.Unwitnessed = c.Joined == a.snap.Heaps && len(a.result.Faults) == 0, []Range{}
	if sum.Space != nil && sum.Period > shortPeriod {
		sum.Unwitnessed = gaps(c.Replayed, a.proof.witnessed())
	}
}
