package engine

import "nimseq/checkpoint"

// valueBytes is the size of a value in memory.
const valueBytes = 2

func stateMemory(st checkpoint.State) uint64 {
	return uint64(valueBytes*(len(st.Prefix)+len(st.Window)) + 16*len(st.Rare) + 8*(len(st.Counts[0])+len(st.Counts[1])))
}

func statesMemory(states []checkpoint.State) (bytes uint64) {
	for _, st := range states {
		bytes += stateMemory(st)
	}
	return bytes
}

// recordsMemory counts the records, and their copies on the way to a save.
func recordsMemory(segments []checkpoint.Segment) (bytes uint64) {
	for _, s := range segments {
		bytes += uint64(400 + 12*len(s.Counts))
	}
	return bytes
}
