package engine

import (
	"cmp"
	"runtime"
	"strings"
	"time"

	"github.com/klauspost/cpuid/v2"

	"nimseq/checkpoint"
)

// newStretch describes this process and its machine.
func newStretch(r *run, from uint64) checkpoint.Stretch {
	return checkpoint.Stretch{From: from, To: from, Started: r.started.UTC().Truncate(time.Second),
		Version: r.Version, System: runtime.GOOS + "/" + runtime.GOARCH,
		CPU:     cmp.Or(strings.TrimSpace(cpuid.CPU.BrandName), runtime.GOARCH),
		Kernels: r.solver.Kernels(), Threads: r.threads()}
}
