package archive

import (
	"cmp"
	"math"
	"slices"

	"nimseq/checkpoint"
	"nimseq/engine/budget"
)

const (
	valueBytes = 2
	mostStates = 128
)

// stateCache holds states from which a replay may start. When it is full, the state goes that is missed least:
// the one whose loss leaves the shortest gap for its age. So states lie close where the reading is, and far apart elsewhere.
type stateCache struct {
	// entries are in order of heaps.
	entries []cachedState
	// clock counts the states put in.
	clock uint64
	// outgrown, unless 0, is a heap whose state was too large by itself. Later ones will be no smaller.
	outgrown uint64
}

type cachedState struct {
	checkpoint.State
	// used is the clock at its last use.
	used uint64
}

// Remember keeps a solver's state, if there is room and a replay could start from it.
func (a *Archive) Remember(s Solver) {
	fits := a.states.outgrown == 0 || s.Heaps() < a.states.outgrown
	if fits && a.Files().Usable(checkpoint.File{To: s.Heaps(), Trail: s.Trail().Heaps}) {
		a.states.put(s.State(), a.Free().Sub(budget.States).Memory)
	}
}

func (c *stateCache) heaps() (heaps []uint64) {
	for _, e := range c.entries {
		heaps = append(heaps, e.Heaps)
	}
	return heaps
}

func (c *stateCache) find(heap uint64) (place int, found bool) {
	return slices.BinarySearchFunc(c.entries, heap, func(e cachedState, heap uint64) int { return cmp.Compare(e.Heaps, heap) })
}

// get returns a copy, since a solver takes over the slices.
func (c *stateCache) get(heap uint64) (st checkpoint.State, found bool) {
	i, found := c.find(heap)
	if !found {
		return st, false
	}
	c.entries[i].used = c.clock
	st = c.entries[i].State
	st.Prefix, st.Window, st.Rare = slices.Clone(st.Prefix), slices.Clone(st.Window), slices.Clone(st.Rare)
	st.Counts = [2][]uint64{slices.Clone(st.Counts[0]), slices.Clone(st.Counts[1])}
	return st, true
}

func (c *stateCache) put(st checkpoint.State, room uint64) {
	i, found := c.find(st.Heaps)
	if memoryOf(cachedState{State: st}) > room {
		c.outgrown = st.Heaps
	} else if !found {
		c.clock++
		c.entries = slices.Insert(c.entries, i, cachedState{st, c.clock})
	}
	for len(c.entries) > mostStates || memoryOf(c.entries...) > room {
		least := c.leastMissed()
		c.entries = slices.Delete(c.entries, least, least+1)
	}
}

func (c *stateCache) leastMissed() (least int) {
	edges := slices.Concat([]uint64{0}, c.heaps(), c.heaps()[len(c.entries)-1:])
	lowest := math.Inf(1)
	for i, e := range c.entries {
		// The newest has age 0, and so goes last.
		missed := float64(edges[i+2]-edges[i]) / float64(c.clock-e.used)
		if missed < lowest {
			least, lowest = i, missed
		}
	}
	return least
}

func memoryOf(states ...cachedState) (bytes uint64) {
	for _, st := range states {
		bytes += uint64(valueBytes*(len(st.Prefix)+len(st.Window)) + 16*len(st.Rare) + 16*len(st.Counts[0]))
	}
	return bytes
}
