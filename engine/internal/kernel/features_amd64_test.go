//go:build !purego

package kernel

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var kernelHead = regexp.MustCompile(`(?m)^(?:// Requires: (.*)\n)?TEXT ·(\w+)\(SB\)`)

// A processor that has every feature but one that a kernel requires must not be given a set that runs the kernel.
func TestEachSetChecksWhatItsAssemblyRequires(t *testing.T) {
	t.Parallel()
	if sets := allBut("").sets(); len(sets) != 2 {
		t.Fatalf("a processor with every feature gets the sets %v", sets)
	}
	files, err := filepath.Glob("*_amd64.s")
	if err != nil || len(files) == 0 {
		t.Fatalf("no assembly: %v", err)
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		heads := kernelHead.FindAllStringSubmatch(string(text), -1)
		if len(heads) != strings.Count(string(text), "\nTEXT ") {
			t.Errorf("%s: only %d of its kernels are recognised", file, len(heads))
		}
		for _, head := range heads {
			checkRequirements(t, head[2], head[1])
		}
	}
}

func checkRequirements(t *testing.T, kernel, requires string) {
	t.Helper()
	users := []Set{avx512{}, avx2{}}
	if strings.HasSuffix(kernel, "AVX512") {
		users = users[:1]
	}
	for feature := range strings.FieldsSeq(strings.ReplaceAll(requires, ",", "")) {
		for _, set := range allBut(feature).sets() {
			if slices.Contains(users, set) {
				t.Errorf("%s requires %s, but the set %s is offered without it", kernel, feature, set.Name())
			}
		}
	}
}

func allBut(missing string) features {
	f := thisProcessor()
	for name := range f {
		f[name] = name != missing
	}
	return f
}
