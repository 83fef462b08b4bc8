package verify

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
	"nimseq/engine/period"
)

func TestCertificateFileInAnUnsolvedRun(t *testing.T) {
	dir := newRun(t, "0.77", 100)
	put := func(text []byte) {
		noError(t, os.WriteFile(filepath.Join(dir, checkpoint.CertificateFile), text, 0o600))
	}
	for words, c := range map[string]period.Certificate{
		"is false":           certify("0.77", period.GuySmith, 0, 7, nil),
		"is not this run's":  certify("0.33", period.Window, 0, 3, nil),
		"no proved period":   certify("0.77", period.GuySmith, 1<<40, 12, nil),
		"its save holds no ": {},
	} {
		put(c.Bytes())
		wantFault(t, must(Run(t.Context(), dir, all)), checkpoint.CertificateFile, words)
	}

	// This is what a kill between the certificate and the save leaves.
	kayles := certify("0.77", period.GuySmith, 71, 12, nil)
	put(kayles.Bytes())
	if r := passes(t, dir, all); r.Period != nil {
		t.Errorf("the run is taken for solved: %+v", r.Period)
	}
}

func TestFalseProofInTheWatch(t *testing.T) {
	false7 := certify("0.77", period.GuySmith, 0, 7, nil)
	c := contentsOf(t, newRun(t, "0.77", 100))
	c.ledger.Watch = bytes.Replace(c.ledger.Watch, []byte(`"due":`), slices.Concat([]byte(`"proof":`), must(json.Marshal(false7)), []byte(`,"due":`)), 1)
	wantFault(t, must(Run(t.Context(), c.write(t), all)), "save-", "another period")
	c.ledger.Certificate = false7.Bytes()
	wantFault(t, must(Run(t.Context(), c.write(t), all)), checkpoint.CertificateFile, "is false")

	// A block that is only the start of the period would repeat too soon.
	c = contentsOf(t, newRun(t, "0.33", 100))
	c.ledger.Watch = bytes.Replace(c.ledger.Watch, []byte(`"block":[0,1,2]`), []byte(`"block":[0,1]`), 1)
	wantFault(t, must(Run(t.Context(), c.write(t), all)), "save-", "repeating block")
}

func TestCertificateWithAByteOrderMark(t *testing.T) {
	c := certify("0.77", period.GuySmith, 71, 12, nil)
	utf16 := []byte{0xff, 0xfe}
	for _, b := range c.Bytes() {
		utf16 = append(utf16, b, 0)
	}
	for _, text := range [][]byte{append([]byte("\xef\xbb\xbf"), c.Bytes()...), utf16} {
		if r := checkFile(t, text, Options{}); len(r.Faults) > 0 || !r.Period.Complete {
			t.Errorf("%q: %+v", text[:4], r.Faults)
		}
	}
}

func TestTooSmallABudgetNamesOneThatDoes(t *testing.T) {
	dir := newRun(t, "0.77", 1000)
	_, err := Run(t.Context(), dir, Options{Plain: true, Memory: 1 << 20})
	short, ok := errors.AsType[*budget.ShortError](err)
	if !ok {
		t.Fatalf("error %v", err)
	}
	for _, m := range methods {
		passes(t, dir, Options{Memory: short.Need}.by(m))
	}
}
