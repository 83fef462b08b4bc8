package verify

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"nimseq/checkpoint"
)

func TestAPackCountsAsItsDirectoryDoes(t *testing.T) {
	t.Parallel()
	dir, receipts := released(t, "open")
	want, pack := receiptsFor(dir, receipts), filepath.Join(t.TempDir(), "all.jsonl")
	for range 2 {
		if packed := must(Pack(pack, receipts)); packed.Receipts != want.Count {
			t.Errorf("packed %d receipts of %d", packed.Receipts, want.Count)
		}
	}
	text := must(os.ReadFile(pack))
	edited := filepath.Join(t.TempDir(), "edited.txt")
	noError(t, os.WriteFile(edited, append([]byte("\ufeff\n"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n\r\n"))...), 0o600))
	must(Pack(filepath.Join(receipts, "beside.jsonl"), receipts))
	for _, path := range []string{pack, filepath.Dir(pack), edited, receipts} {
		if got := receiptsFor(dir, path); !reflect.DeepEqual(got, want) {
			t.Errorf("%s adds up to %+v, and the directory to %+v", path, got, want)
		}
	}
}

func TestACheckGoesOnFromATornPack(t *testing.T) {
	t.Parallel()
	dir, _ := released(t, "open")
	opt := Options{Shard: 1, Shards: 1, Receipts: filepath.Join(t.TempDir(), "new", "all.jsonl")}
	passes(t, dir, opt)
	text := must(os.ReadFile(opt.Receipts))
	noError(t, os.WriteFile(opt.Receipts, text[:len(text)-20], 0o600))
	if r := passes(t, dir, opt); !slices.Equal(r.Coverage.Replayed, []Range{{1 << 17, r.Heaps}}) {
		t.Errorf("replayed %v, and not the torn leg alone", r.Coverage.Replayed)
	}
	sum := receiptsFor(dir, opt.Receipts)
	if !sum.Complete {
		t.Errorf("the pack is not complete: %+v", sum)
	}
	if !slices.Equal(sum.Ignored, []string{"all.jsonl:3"}) {
		t.Errorf("ignored %v", sum.Ignored)
	}
}

func TestOtherFilesAreNoPacks(t *testing.T) {
	t.Parallel()
	dir, receipts := released(t, "open")
	const text = `{"format":1,"game":"0.106","id":"A"}` + "\n"
	file := filepath.Join(t.TempDir(), "other.jsonl")
	noError(t, os.WriteFile(file, []byte(text), 0o600))
	if _, err := Run(t.Context(), dir, Options{Receipts: file}); err == nil {
		t.Error("a check took the file for its receipts")
	}
	if _, err := Pack(file, receipts); err == nil {
		t.Error("Pack took the file for a pack")
	}
	if now := string(must(os.ReadFile(file))); now != text {
		t.Errorf("the file now holds %q", now)
	}
}

// A run's own receipts count for its claim. They excuse no replay, since whoever checks a run does not take its word.
func TestARunsOwnReceipts(t *testing.T) {
	t.Parallel()
	source, receipts := released(t, "open")
	dir := t.TempDir()
	noError(t, os.CopyFS(dir, os.DirFS(source)))
	noError(t, os.CopyFS(filepath.Join(dir, checkpoint.ReceiptsDir), os.DirFS(receipts)))
	if sum := must(ReadReceipts(must(checkpoint.Open(dir)))); !sum.Complete {
		t.Errorf("they add up to %+v", sum)
	}
	if r := passes(t, dir, all); r.Coverage.Heaps != r.Heaps {
		t.Errorf("a check replayed only %v", r.Coverage.Replayed)
	}
}
