//go:build !purego

package kernel

import (
	"slices"

	"golang.org/x/sys/cpu"
)

// features says which extensions this processor has, by their names in the "Requires" lines of the assembly.
type features map[string]bool

func thisProcessor() features {
	x := &cpu.X86
	return features{
		"CMOV": true, "MMX+": true, // part of amd64
		"AVX": x.HasAVX, "AVX2": x.HasAVX2, "BMI": x.HasBMI1, "BMI2": x.HasBMI2, "POPCNT": x.HasPOPCNT,
		"AVX512F": x.HasAVX512F, "AVX512BW": x.HasAVX512BW, "AVX512DQ": x.HasAVX512DQ, "AVX512VL": x.HasAVX512VL,
		"AVX512VBMI": x.HasAVX512VBMI, "AVX512BITALG": x.HasAVX512BITALG, "AVX512VPOPCNTDQ": x.HasAVX512VPOPCNTDQ, "GFNI": x.HasAVX512GFNI,
	}
}

func (f features) hasAll(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !f[name] })
}

// sets returns the sets that a processor can run, the fastest first. avx512 falls back on some kernels of avx2.
func (f features) sets() []Set {
	switch {
	case !f.hasAll("CMOV", "MMX+", "AVX", "AVX2", "BMI", "BMI2", "POPCNT"):
		return nil
	case !f.hasAll("AVX512F", "AVX512BW", "AVX512DQ", "AVX512VL", "AVX512VBMI", "AVX512BITALG", "AVX512VPOPCNTDQ", "GFNI"):
		return []Set{avx2{}}
	}
	return []Set{avx512{}, avx2{}}
}

var processor = thisProcessor()

func accelerated() []Set { return processor.sets() }
