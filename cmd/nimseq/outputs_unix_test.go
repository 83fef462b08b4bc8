//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A limit on the size of files stands in for a full disk: a file can be made, and takes no bytes.
func TestAFullDiskCostsNoResultAndNoFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	commandIn(t, dir, "nimseq run kayles && nimseq verify kayles --receipts receipts && mkdir out && cd out && "+
		"nimseq period kayles --certificate old.json --html old.html && nimseq pack ../receipts old.jsonl && mkdir figures")
	out := filepath.Join(dir, "out")
	before := contentsOf(t, out)
	for line, result := range map[string]string{
		"period kayles --certificate new.json":          "Period 12",
		"period kayles --certificate old.json":          "Period 12",
		"period kayles --html old.html":                 "Period 12",
		"report ../runs/0.77 --html new.html":           "Period 12",
		"report ../runs/0.77 --figures figures":         "Period 12",
		"report ../runs --html old.html":                "0.77",
		"export ../runs/0.77 new.zip":                   "",
		"export ../runs/0.77 new":                       "",
		"pack ../receipts old.jsonl":                    "",
		"verify ../runs/0.77 --plain --receipts others": "",
	} {
		command := exec.Command("sh", "-c", "ulimit -f 0; exec nimseq "+line)
		command.Dir = out
		said, _ := command.CombinedOutput()
		if status := command.ProcessState.ExitCode(); status != exitMachine {
			t.Errorf("%s: status %d, after %s", line, status, said)
		}
		if !strings.Contains(string(said), result) {
			t.Errorf("%s: no result in %s", line, said)
		}
		if contentsOf(t, out) != before {
			t.Fatalf("%s has changed the files", line)
		}
	}
}

// contentsOf runs together the names and the bytes of all the files in a directory.
func contentsOf(t *testing.T, dir string) string {
	var all strings.Builder
	err := filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		all.WriteString(path + string(data))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all.String()
}
