package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

// commandIn runs a command line as a user's shell would, in a directory.
func commandIn(t *testing.T, dir, line string) string {
	t.Helper()
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("there is no shell here")
	}
	command := exec.Command(shell, "-c", line)
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

func TestAClaimFitsAScreenAndItsCommandsWorkElsewhere(t *testing.T) {
	t.Parallel()
	for _, game := range []string{"grundy", "4.045", "0.16", "S(1,3,4)"} {
		sender, reader := t.TempDir(), t.TempDir()
		dir := filepath.Join(sender, "my run")
		output(t, "run", game, "--dir", dir, "--heaps", "5000")
		output(t, "verify", dir, "--all", "--receipts", filepath.Join(sender, "receipts"))
		said := commandIn(t, sender, "nimseq report 'my run' --claim --receipts receipts --author 'A. Name'")
		claim, advice, _ := strings.Cut(said, "nimseq: ")
		wantOneScreen(t, claim)
		if strings.Contains(claim, "my run") {
			t.Errorf("the claim names the sender's directory:\n%s", claim)
		}

		commandIn(t, sender, strings.Split(advice, "`")[1])
		zips, _ := filepath.Glob(filepath.Join(sender, "*.zip"))
		if err := os.Rename(zips[0], filepath.Join(reader, filepath.Base(zips[0]))); err != nil {
			t.Fatal(err)
		}
		digest := regexp.MustCompile(`[0-9a-f]{64}`).FindString(claim)
		commands := regexp.MustCompile(`nimseq (run|verify) .*`).FindAllString(claim, -1)
		if len(commands) != 2 {
			t.Errorf("the claim has the commands %q", commands)
		}
		for _, command := range commands {
			if out := commandIn(t, reader, command); !strings.Contains(out, digest) {
				t.Errorf("%s does not give the digest %s:\n%s", command, digest, out)
			}
		}
	}
	wantOneScreen(t, output(t, "report", filepath.Join("..", "..", "docs", "bundles", "0.106"), "--claim", "--author", "A. Name"))
}

func wantOneScreen(t *testing.T, text string) {
	t.Helper()
	if lines := strings.Count(text, "\n"); lines > 24 {
		t.Errorf("%d lines:\n%s", lines, text)
	}
	for line := range strings.SplitSeq(text, "\n") {
		// A version is one word, which cannot be broken.
		if utf8.RuneCountInString(line) > 80 && !strings.HasPrefix(line, "Version") {
			t.Errorf("a line is too wide: %s", line)
		}
	}
}
