package status

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"nimseq/checkpoint"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func lock(t *testing.T, dir string) {
	t.Helper()
	unlock, err := checkpoint.Dir(dir).Lock()
	must(t, err)
	t.Cleanup(unlock)
}

func leave(t *testing.T, dir string, r Record) {
	t.Helper()
	root, err := os.OpenRoot(dir)
	must(t, err)
	must(t, replace(root, r))
	must(t, root.Close())
}

func TestARecordFollowsTheWorkAndGoesWithIt(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		w := Start(dir, Terms{NoLock: true}, Work{Game: "grundy", Heaps: 5000, Doing: Loading})
		time.Sleep(10 * time.Second)
		if r, _ := Read(dir); r == nil || r.Doing != Loading || r.Rate != 0 {
			t.Fatalf("while it loads: %+v", r)
		}
		for tenths := range uint64(50) {
			w.Set(Work{Game: "grundy", Heaps: 5000 + 100*tenths, Doing: Computing})
			time.Sleep(time.Second / 10)
		}
		r, live := Read(dir)
		if !live || r.PID != os.Getpid() {
			t.Fatalf("live is %v, with %+v", live, r)
		}
		if r.Heaps < 9000 {
			t.Errorf("%d heaps are more than a second old", r.Heaps)
		}
		if r.Rate < 950 || r.Rate > 1050 {
			t.Errorf("1,000 heaps a second show as %v", r.Rate)
		}
		w.Stop()
		if files, _ := os.ReadDir(dir); len(files) > 0 {
			t.Errorf("it leaves %v", files)
		}
	})
}

func TestWhoCountsAsLive(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		record       Record
		age          time.Duration
		locked, live bool
	}{
		"running here":                 {record: Record{Host: hostName()}, locked: true, live: true},
		"suspended here":               {record: Record{Host: hostName()}, age: time.Hour, locked: true, live: true},
		"just killed here":             {record: Record{Host: hostName()}},
		"running here without a lock":  {record: Record{Host: hostName(), Terms: Terms{NoLock: true}}, live: true},
		"running on another machine":   {record: Record{Host: "other " + hostName()}, live: true},
		"there, with its clock ahead":  {record: Record{Host: "other " + hostName()}, age: -10 * time.Second, live: true},
		"killed there a long time ago": {record: Record{Host: "other " + hostName()}, age: time.Hour},
	} {
		dir := t.TempDir()
		if c.locked {
			lock(t, dir)
		}
		c.record.Written = time.Now().Add(-c.age)
		leave(t, dir, c.record)
		if r, live := Read(dir); live != c.live || (r != nil) != c.live {
			t.Errorf("%s: live is %v, with %+v", name, live, r)
		}
	}
}

func TestALockAloneShowsAProcessThatWritesNoRecord(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	lock(t, dir)
	leave(t, dir, Record{Host: hostName(), Written: time.Now().Add(-time.Hour)})
	must(t, os.WriteFile(filepath.Join(dir, "save-a"), nil, 0o666))
	if r, live := Read(dir); !live || r != nil {
		t.Errorf("with a record older than the last save, live is %v, with %+v", live, r)
	}
	for _, text := range []string{"", "{", "{}", `{"heaps": "many"}`} {
		must(t, os.WriteFile(filepath.Join(dir, fileName), []byte(text), 0o666))
		if r, live := Read(dir); !live || r != nil {
			t.Errorf("with %q, live is %v, with %+v", text, live, r)
		}
	}
}

func TestAWriterThatCannotWriteDoesNoHarm(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		must(t, os.MkdirAll(filepath.Join(dir, fileName, "in the way"), 0o777))
		for _, place := range []string{dir, filepath.Join(dir, "missing")} {
			w := Start(place, Terms{}, Work{})
			time.Sleep(3 * time.Second)
			w.Set(Work{Heaps: 1})
			if files, _ := os.ReadDir(dir); len(files) != 1 {
				t.Errorf("it has left %v", files)
			}
			w.Stop()
		}
	})
}
