package verify

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"nimseq/checkpoint"
	"nimseq/verify/internal/codes"
)

// checkStray looks for a certificate file in a run whose save holds none. A reader would take it for the run's.
// A run that is killed between writing its certificate and its save leaves a true one, which passes if that is quickly shown.
func (a *audit) checkStray(ctx context.Context) error {
	entries, err := fs.ReadDir(a.snap.Files(), ".")
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == checkpoint.CertificateFile }) {
		return err
	}
	if solvedSince(a.snap.Dir) {
		return nil
	}
	text, err := a.snap.ReadCertificate()
	if _, damaged := errors.AsType[*checkpoint.Damage](err); err != nil && !damaged {
		return err
	}
	problem := "is not this run's: its save holds no proved period"
	if p, err := readProof(text); err == nil && p.Game == a.snap.Game && p.Heaps <= fewHeaps {
		err := (&audit{share: a.share}).prove(ctx, p)
		refuted, ok := errors.AsType[codes.FalseError](err)
		if !ok {
			return err
		}
		problem = string(refuted)
	}
	a.fault(checkpoint.CertificateFile, Range{}, problem,
		"do not rely on this period; nimseq repair sets the file aside, and a run that was stopped as it proved one proves it again")
	return nil
}

// solvedSince reports whether a run has a certificate by now. A live one gets a moment to finish its save.
func solvedSince(dir string) bool {
	for began := time.Now(); ; time.Sleep(200 * time.Millisecond) {
		live := checkpoint.Live(dir)
		if now, err := checkpoint.Open(dir); err == nil && len(now.Certificate) > 0 {
			return true
		}
		if !live || time.Since(began) > 3*time.Second {
			return false
		}
	}
}
