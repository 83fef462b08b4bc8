//go:build !purego

package gear

import "golang.org/x/sys/cpu"

func fastest() rollFunc {
	if cpu.X86.HasAVX2 {
		return rollAVX2
	}
	return rollPortable
}
