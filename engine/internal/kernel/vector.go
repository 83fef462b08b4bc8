//go:build (amd64 || arm64) && !purego

package kernel

import "unsafe"

// first is the address of a list that may be empty.
func first[T int32 | byte](list []T) *T { return unsafe.SliceData(list) }

// raw is the address of a list of structs whose layout the assembly knows.
func raw[T Tap | KeyTap | stepTap | flip](list []T) *byte {
	return (*byte)(unsafe.Pointer(unsafe.SliceData(list)))
}

// flip moves bit b of a byte to bit b^low: as two nibble shuffles, and as a matrix over GF(2).
type flip struct {
	low, high [16]byte
	matrix    [8]byte
	_         [24]byte
}

var flips = func() (flips [8]flip) {
	for low := range flips {
		for i := range 16 {
			flips[low].low[i] = byte(flipBits(uint64(i), int32(low)))
			flips[low].high[i] = byte(flipBits(uint64(i<<4), int32(low)))
		}
		for bit := range 8 {
			flips[low].matrix[7-bit] = 1 << (bit ^ low)
		}
	}
	return flips
}()

// scanTurns is the longest call of a scan kernel. Assembly is never preempted, so calls stay short.
const scanTurns = 1 << 14

// scanWith lets a kernel skip the splits that miss, and finds the place with the portable twin.
func scanWith(scan func(low, high *uint16, turns int, target uint64) int, low, high []uint16, target uint16) int {
	const fewTurns = 16
	done, turns := 0, len(low)/Lanes
	if turns > fewTurns {
		turns = 1
	}
	for ; turns > 0 && len(low) >= Lanes; turns = min((len(low)-done)/Lanes, scanTurns) {
		clean := scan(&low[done], &high[len(low)-1-done], turns, uint64(target))
		if done += clean; clean < Lanes*turns || done == len(low) {
			break
		}
		// Stepping back to a cache line tries a few splits twice, and speeds the rest.
		done -= int(uintptr(unsafe.Pointer(&low[done-1]))+2) % 64 / 2
	}
	// So does one last turn, in place of a ragged end.
	last := len(low) - Lanes
	if last >= 0 && done > last && (done == len(low) || scan(&low[last], &high[Lanes-1], 1, uint64(target)) == Lanes) {
		return -1
	}
	if i := (portable{}).Scan(low[done:], high, target); i >= 0 {
		return done + i
	}
	return -1
}
