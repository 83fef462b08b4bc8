package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nimseq/checkpoint"
)

func attempt(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = execute(t.Context(), args, &out, &errs)
	return status, out.String(), errs.String()
}

func changeByte(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	data[len(data)/2] ^= 1
	return os.WriteFile(path, data, 0o600)
}

// followAdvice runs the command that a message has in backquotes.
func followAdvice(t *testing.T, message string) {
	t.Helper()
	parts := strings.Split(message, "`")
	if len(parts) < 3 {
		t.Fatalf("no command in %q", message)
	}
	commandIn(t, ".", parts[len(parts)-2])
}

func TestEveryFormOfAReportJudgesARunAlike(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	run, receipts := filepath.Join(top, "run"), filepath.Join(top, "receipts")
	output(t, "run", "0.16", "--dir", run)
	output(t, "verify", run, "--all", "--receipts", receipts)
	forms := [][]string{{}, {"--json"}, {"--claim"}, {"--claim", "--receipts", receipts}, {"--claim", "--json"},
		{"--counts"}, {"--bfile", "zeros"}, {"--row"}, {"--atlas"}, {"--format", "csv"}}
	for file, spoil := range map[string]func(string) error{
		"values": os.RemoveAll, "restart": os.RemoveAll, "restart/pack": changeByte, "certificate.json": os.Remove, "nimseq.json": os.Remove,
	} {
		bundle := filepath.Join(t.TempDir(), "bundle")
		output(t, "export", run, bundle)
		if err := spoil(filepath.Join(bundle, file)); err != nil {
			t.Fatal(err)
		}
		_, _, want := attempt(t, "report", bundle)
		if !strings.Contains(want, file) {
			t.Errorf("the damage to %s is not named in %q", file, want)
		}
		for _, form := range forms {
			status, stdout, stderr := attempt(t, append([]string{"report", bundle}, form...)...)
			if status != exitMismatch {
				t.Errorf("%s, %v: status %d", file, form, status)
			}
			if stderr != want {
				t.Errorf("%s, %v: it says %q, and a plain report %q", file, form, stderr, want)
			}
			if strings.Contains(stdout, "Replayed") {
				t.Errorf("%s, %v: receipts count:\n%s", file, form, stdout)
			}
		}
		followAdvice(t, want)
		output(t, "report", bundle, "--claim")
	}
}

func TestACampaignIsMendedAsItsReportAdvises(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "my games")
	output(t, "run", "0.106", "0.167", "0.6", "0.06", "--dir", dir, "--heaps", "2000")
	// The run of 0.06 is left as by a kill while it wrote its first files.
	for _, name := range []string{"0.106/values", "0.167/save-a", "0.06"} {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	leaveUnstarted(t, filepath.Join(dir, "0.06"), "0.06")
	status, _, advice := attempt(t, "report", dir)
	if status != exitMismatch || !strings.Contains(advice, "2 runs have a problem") {
		t.Fatalf("status %d, and %q", status, advice)
	}
	followAdvice(t, advice)
	leaveUnstarted(t, filepath.Join(dir, "0.06"), "0.06")
	output(t, "report", dir)
	output(t, "verify", dir)
	if said := output(t, "repair", dir); !strings.Contains(said, "mended 0 of 4 runs; 4 had nothing to mend") {
		t.Errorf("a second repair says %q", said)
	}
}

func leaveUnstarted(t *testing.T, dir, game string) {
	t.Helper()
	store, err := checkpoint.Acquire(checkpoint.Dir(dir), checkpoint.Claim{Dir: dir, Game: game})
	if err != nil {
		t.Fatal(err)
	}
	store.Close()
	if err := errors.Join(os.Remove(filepath.Join(dir, "save-b")), os.Remove(filepath.Join(dir, "nimseq.json"))); err != nil {
		t.Fatal(err)
	}
}
