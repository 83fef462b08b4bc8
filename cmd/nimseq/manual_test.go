//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const repository = "../.."

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func manualPages(t *testing.T) []string {
	t.Helper()
	pages, err := filepath.Glob(filepath.Join(repository, "docs", "*.md"))
	if err != nil || len(pages) == 0 {
		t.Fatal("no pages in docs:", err)
	}
	return append(pages, filepath.Join(repository, "README.md"))
}

// blocks returns the code blocks of one language.
func blocks(text, language string) (found []string) {
	for _, block := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(text, -1) {
		found = append(found, block[1])
	}
	return found
}

// typeIn runs commands in a new directory that has the docs, and returns their standard output.
func typeIn(t *testing.T, commands string) string {
	t.Helper()
	dir := t.TempDir()
	docs, err := filepath.Abs(filepath.Join(repository, "docs"))
	if err == nil {
		err = os.Symlink(docs, filepath.Join(dir, "docs"))
	}
	if err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	shell := exec.CommandContext(t.Context(), "sh", "-exc", commands)
	shell.Dir, shell.Stderr = dir, &stderr
	stdout, err := shell.Output()
	if err != nil {
		t.Fatalf("%v\n%s%s", err, stdout, &stderr)
	}
	return string(stdout)
}

func TestWalkthroughs(t *testing.T) {
	t.Parallel()
	walkthroughs := map[string]struct{ smaller, want []string }{
		"Set a record": {
			[]string{"plan 0.167", "plan 0.167 --heaps 2^16 --trial 0.1s", "--heaps record", "--heaps 2^18"},
			[]string{"preperiod + period > 262,137", "100% of the heaps", "Your Name"},
		},
		"Hunt for a new period": {
			// Both games settle at once, so the hunt ends by itself.
			[]string{"'0.1?????'", "0.100052 0.100056"},
			[]string{"0.100052", "0.100056"},
		},
		"Check someone else's bundle": {
			[]string{"--all --plain", "--through 2^17 --plain"},
			[]string{"6,792,014", "\nOK: ", "10,000"},
		},
	}
	sections := strings.Split(readPage(t, filepath.Join(repository, "docs", "walkthroughs.md")), "\n## ")[1:]
	if len(sections) != len(walkthroughs) {
		t.Fatalf("the page has %d walkthroughs, and this test %d", len(sections), len(walkthroughs))
	}
	for _, section := range sections {
		title, _, _ := strings.Cut(section, "\n")
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			walkthrough, known := walkthroughs[title]
			if !known {
				t.Fatal("this test has no small size for it")
			}
			commands := strings.Join(blocks(section, "sh"), "")
			for pair := range slices.Chunk(walkthrough.smaller, 2) {
				if !strings.Contains(commands, pair[0]) {
					t.Fatalf("no %q to make smaller", pair[0])
				}
				commands = strings.ReplaceAll(commands, pair[0], pair[1])
			}
			output := typeIn(t, commands)
			for _, want := range walkthrough.want {
				if !strings.Contains(output, want) {
					t.Errorf("no %q in\n%s", want, output)
				}
			}
		})
	}
}

// In a console block, each command is followed by all that it prints, or by the start of that and "...".
func TestTheManualShowsTrueOutput(t *testing.T) {
	t.Parallel()
	for _, page := range manualPages(t) {
		for _, block := range blocks(readPage(t, page), "console") {
			for _, example := range strings.Split("\n"+strings.TrimSuffix(block, "\n"), "\n$ ")[1:] {
				command, shown, _ := strings.Cut(example+"\n", "\n")
				got := typeIn(t, command)
				if start, cutShort := strings.CutSuffix(shown, "...\n"); cutShort && strings.HasPrefix(got, start) {
					continue
				}
				if got != shown {
					t.Errorf("%s: %s prints\n%s", page, command, got)
				}
			}
		}
	}
}

var (
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func anchors(text string) (names []string) {
	for _, title := range heading.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	readme := readPage(t, filepath.Join(repository, "README.md"))
	for _, page := range manualPages(t) {
		if name := filepath.Base(page); name != "README.md" && !strings.Contains(readme, "(docs/"+name+")") {
			t.Errorf("the README does not list %s", name)
		}
		for _, found := range link.FindAllStringSubmatch(readPage(t, page), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(readPage(t, target)), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}
