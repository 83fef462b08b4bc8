//go:build !purego

package gear

import "golang.org/x/sys/cpu"

// kernels lists those that this machine can use, the best first.
func kernels() []rollFunc {
	switch {
	case cpu.X86.HasAVX512BW:
		return []rollFunc{rollAVX512, rollAVX2, rollPortable}
	case cpu.X86.HasAVX2:
		return []rollFunc{rollAVX2, rollPortable}
	}
	return []rollFunc{rollPortable}
}
