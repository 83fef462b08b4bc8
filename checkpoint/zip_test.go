package checkpoint

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// zipOf makes a zip file of what fill adds.
func (r *testRun) zipOf(fill func(*zip.Writer)) string {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	fill(w)
	r.must(w.Close())
	path := filepath.Join(r.t.TempDir(), "made.ZIP")
	r.must(os.WriteFile(path, data.Bytes(), 0o600))
	return path
}

// addDir deflates a directory's files into a zip, under other names.
func (r *testRun) addDir(w *zip.Writer, dir string, rename func(string) string) {
	r.must(fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			_, err = must(w.Create(rename(name))).Write(must(os.ReadFile(filepath.Join(dir, name))))
		}
		return err
	}))
}

func TestAZippedBundleIsWholeAndFitsItsLimit(t *testing.T) {
	t.Parallel()
	r := newStore(t, 0)
	r.grow(300_000)
	_, err := r.Snapshot().Export(t.Context(), filepath.Join(t.TempDir(), "none.zip"), 1)
	full, ok := errors.AsType[*FullError](err)
	if !ok {
		t.Fatalf("within one byte: %v", err)
	}
	for _, limit := range []uint64{full.Need, full.Need + 20_000, 1 << 20} {
		path := filepath.Join(t.TempDir(), "new", "b.zip")
		made, err := r.Snapshot().Export(t.Context(), path, limit)
		r.must(err)
		if size := uint64(must(os.Stat(path)).Size()); size != made.Size || size > limit {
			t.Errorf("the zip has %d bytes, is said to have %d, and may have %d", size, made.Size, limit)
		}
		if points := len(r.mustHold(path).Points); points != made.Points {
			t.Errorf("it has %d restart points of %d", points, made.Points)
		}
		if _, err := r.Snapshot().Export(t.Context(), path, limit); err == nil {
			t.Error("a second export went over the first")
		}
		if _, err := Acquire(Dir(path), Claim{Dir: path}); err == nil || !strings.Contains(err.Error(), "unpack it") {
			t.Errorf("a writer gets %v", err)
		}
	}
}

func TestZipsAsOtherProgramsMakeThem(t *testing.T) {
	t.Parallel()
	r := newStore(t, 0)
	r.grow(150_000)
	dir := filepath.Join(t.TempDir(), "bundle")
	must(r.Snapshot().Export(t.Context(), dir, 1<<20))
	for _, rename := range []func(string) string{
		func(name string) string { return name },
		func(name string) string { return "./" + name },
		func(name string) string { return "mail/bundle/" + name },
		func(name string) string { return strings.ReplaceAll("bundle/"+name, "/", `\`) },
	} {
		r.mustHold(r.zipOf(func(w *zip.Writer) {
			must(w.Create("__MACOSX/bundle/._save-a"))
			r.addDir(w, dir, rename)
		}))
	}
}

func TestZipsThatAreRefused(t *testing.T) {
	t.Parallel()
	r := newStore(t, 0)
	r.grow(1000)
	link := zip.FileHeader{Name: "run/link"}
	link.SetMode(fs.ModeSymlink)
	for _, c := range []struct {
		entry zip.FileHeader
		want  string
	}{
		{zip.FileHeader{Name: "../notes"}, "leads outside"},
		{zip.FileHeader{Name: `run\..\..\notes`}, "leads outside"},
		{zip.FileHeader{Name: "/notes"}, "leads outside"},
		{zip.FileHeader{Name: "C:notes"}, "leads outside"},
		{link, "may lead outside"},
		{zip.FileHeader{Name: "run/large", UncompressedSize64: 17 << 20}, "would unpack to more than 16 MiB"},
		{zip.FileHeader{Name: "run/large", UncompressedSize64: 1<<64 - 1}, "would unpack"},
		{zip.FileHeader{Name: "run/save-a"}, "twice"},
		{zip.FileHeader{Name: "run/notes", Flags: 1}, "password"},
		{zip.FileHeader{Name: "run/notes", Method: 14}, "other than deflate"},
		{zip.FileHeader{Name: "other/save-a"}, "several runs"},
	} {
		_, err := Open(r.zipOf(func(w *zip.Writer) {
			r.addDir(w, r.dir, func(name string) string { return "run/" + name })
			must(w.CreateRaw(&c.entry))
		}))
		wantRefusal(t, err, c.want)
	}
	empty := r.zipOf(func(*zip.Writer) {})
	_, err := Open(empty)
	wantRefusal(t, err, "holds no run")
	r.must(os.Truncate(empty, 10))
	_, err = Open(empty)
	wantRefusal(t, err, "cut short")
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if refusal, ok := errors.AsType[*Refusal](err); !ok || !strings.Contains(refusal.Reason, words) {
		t.Errorf("got %v, want a refusal with %q", err, words)
	}
}

func TestAChangedByteInAZipIsDamage(t *testing.T) {
	t.Parallel()
	r := newStore(t, 0)
	r.grow(150_000)
	path := filepath.Join(t.TempDir(), "b.zip")
	must(r.Snapshot().Export(t.Context(), path, 1<<20))
	data := must(os.ReadFile(path))
	data[bytes.Index(data, []byte("NIMSEQR"))+50] ^= 1
	r.must(os.WriteFile(path, data, 0o600))
	if damage := must(Inspect(t.Context(), path)).Damage; len(damage) != 1 || damage[0].File != packFile {
		t.Errorf("the damage is %v", damage)
	}
}
