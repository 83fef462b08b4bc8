package main

import (
	"path/filepath"
	"strings"
	"testing"
)

// The figures of 0.106 are Flammenkamp's. Every verify checks the chain, each file and the certificate's closing window.
func TestTheCommittedBundlesHold(t *testing.T) {
	docs := filepath.Join("..", "..", "docs")
	bundle := func(game string) string { return filepath.Join(docs, "bundles", game) }
	for _, c := range []struct{ args, want []string }{
		{[]string{"verify", bundle("0.106"), "--heap", "2^22"}, []string{"465,384,263,797", "328,226,140,474", "\nOK: "}},
		{[]string{"report", bundle("0.106"), "--claim", "--receipts", filepath.Join(docs, "receipts", "0.106")}, []string{"the whole proof: joined from heap 0"}},
		{[]string{"report", bundle("0.1564"), "--claim", "--receipts", filepath.Join(docs, "receipts", "0.1564")}, []string{"69,295,134,964", "the whole proof: joined from heap 0"}},
		{[]string{"report", bundle("0.1712"), "--claim", "--receipts", filepath.Join(docs, "receipts", "0.1712")}, []string{"20,699,909,750", "the whole proof: joined from heap 0"}},
		{[]string{"report", bundle("0.3154"), "--claim", "--receipts", filepath.Join(docs, "receipts", "0.3154")}, []string{"17,812,851,068", "the whole proof: joined from heap 0"}},
		{[]string{"report", bundle("4.404"), "--claim", "--receipts", filepath.Join(docs, "receipts", "4.404")}, []string{"by the plain verifier, 100%", "the whole proof: joined from heap 0"}},
		{[]string{"values", bundle("0.106"), "--from", "465384263796", "--heaps", "465384263797"}, []string{"465384263796 25\n"}},
		{[]string{"verify", bundle("0.3546"), "--all"}, []string{"6,792,014", "the period is proved"}},
	} {
		var stdout, stderr strings.Builder
		status := execute(t.Context(), c.args, &stdout, &stderr)
		for _, want := range c.want {
			if status != exitDone || !strings.Contains(stdout.String(), want) {
				t.Errorf("%s: status %d, and no %q in\n%s%s", c.args[:2], status, want, &stdout, &stderr)
			}
		}
	}
}
