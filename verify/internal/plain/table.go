package plain

import "nimseq/engine/game"

// table is the set of one heap's options. A value is in it while its entry equals the stamp, so emptying it is free.
type table struct {
	marks [1 << 16]uint16
	stamp uint16
}

func (t *table) reset() {
	t.stamp++
	if t.stamp == 0 {
		clear(t.marks[:])
		t.stamp = 1
	}
}

func (t *table) add(v uint16) { t.marks[v] = t.stamp }

func (t *table) has(v uint16) bool { return t.marks[v] == t.stamp }

// addSplits adds the values of the splits that pair small, read forwards, with large, read backwards.
func (t *table) addSplits(small, large []uint16) { markSplits(t.marks[:], t.stamp, small, large) }

// markSplits is addSplits for the marks of a table or of a valueSet.
func markSplits[M uint8 | uint16](marks []M, mark M, small, large []uint16) {
	marks = marks[:allValues] // so that no value needs a bounds check
	for len(small) >= 4 && len(large) >= 4 {
		s, l := small[:4], large[len(large)-4:]
		marks[s[0]^l[3]] = mark
		marks[s[1]^l[2]] = mark
		marks[s[2]^l[1]] = mark
		marks[s[3]^l[0]] = mark
		small, large = small[4:], large[:len(large)-4]
	}
	for i, v := range small {
		marks[v^large[len(large)-1-i]] = mark
	}
}

// skip returns values from its first one that is not in the table.
func (t *table) skip(values []uint16) []uint16 {
	for i, v := range values {
		if !t.has(v) {
			return values[i:]
		}
	}
	return nil
}

// lastSmallPart is the largest smaller part of a split of heap n by move m, or 0 if there is no such split.
func lastSmallPart(m game.Move, n uint64) uint64 {
	if n <= m.Removed {
		return 0
	}
	if m.Unequal {
		return (n - m.Removed - 1) / 2
	}
	return (n - m.Removed) / 2
}
