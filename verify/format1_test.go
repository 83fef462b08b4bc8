package verify

import (
	"os"
	"path/filepath"
	"testing"

	"nimseq/engine"
)

// The stores in checkpoint/testdata/format1 must be verified and resumed by every release. Never write them anew.
func TestFormat1IsStillRead(t *testing.T) {
	// The digests are those of the script in docs/format.md, on values from another program.
	const (
		heaps  = 300_001
		of0106 = "44d025f4f347c58aef6049c654ba3d349313a52d606fd58cb14223e9fd8bcf17"
		kayles = "ff5302f9c73a7906c14867b1571be4eab96725240a6d5c15393c0086418db756"
	)
	for name, want := range map[string]string{"open": of0106, "bundle": of0106, "proved": kayles} {
		dir := filepath.Join(t.TempDir(), name)
		if err := os.CopyFS(dir, os.DirFS(filepath.Join("..", "checkpoint", "testdata", "format1", name))); err != nil {
			t.Fatal(err)
		}
		verifyAll := func(plain bool) {
			r, err := Run(t.Context(), dir, Options{Shard: 1, Shards: 1, Plain: plain})
			if err != nil || len(r.Faults) > 0 || r.Heaps == 0 || r.Coverage.Joined != r.Heaps || (r.Period != nil) != (want == kayles) {
				t.Fatalf("%s: %+v, %v", name, r, err)
			}
		}
		verifyAll(false)
		verifyAll(true)
		r, err := engine.Run(t.Context(), engine.Config{Dir: dir, Heaps: heaps, Notice: func(line string) { t.Error(line) }})
		if err != nil || r.Totals.Digest.String() != want || r.Stretches[0].To == 0 || len(r.Stretches) == 1 && r.Proved == nil {
			t.Fatalf("%s: resumed to %+v, %v", name, r, err)
		}
		verifyAll(false)
	}
}
