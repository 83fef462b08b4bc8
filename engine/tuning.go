package engine

import (
	"slices"
	"strings"

	"nimseq/engine/budget"
	"nimseq/engine/internal/solver"
)

// Tuning says how to compute: with how many threads, which kernels and how much memory. Nothing in it changes a value.
type Tuning = budget.Request

// Kernels names the instruction sets that this machine can use, the best first.
func Kernels() []string { return solver.Kernels() }

func checkTuning(t Tuning) error {
	if t.Kernels != "" && !slices.Contains(Kernels(), t.Kernels) {
		return wrongCall("this machine has no %q kernels; it has %s", t.Kernels, strings.Join(Kernels(), ", "))
	}
	return t.Check()
}
