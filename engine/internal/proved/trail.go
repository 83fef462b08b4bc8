package proved

import "nimseq/checkpoint"

// Trail is the newest values, as far back as the far taps read. The window holds it where the budget allows,
// at two to four bytes a heap.
type Trail struct {
	// Heaps is the length of the trail that a run must store. It is 0 without far taps, or where a Save has the trail in its window.
	Heaps uint64
	// Streamed says that the window cannot hold it, so that the far taps read History all the time.
	Streamed bool
	// Held says that it is in memory now.
	Held bool
}

// Trail describes the trail as it stands.
func (s *State) Trail() Trail {
	v, length := &s.view, s.trailWindow()
	if length == 0 || s.trailInSave() {
		return Trail{}
	}
	length = min(length-1, v.Heaps)
	return Trail{Heaps: length, Streamed: !s.trailFits(), Held: v.Tape.Whole(v.Heaps) || v.Tape.Start(v.Heaps) <= v.Heaps-length}
}

// trailWindow is the length of a window that holds the trail, or 0 without far taps.
func (s *State) trailWindow() uint64 {
	if s.view.LastRare() <= s.horizon() {
		return 0
	}
	return s.view.LastRare() + s.setting.Rule.Reach() + 1
}

// trailPlaces is the size of a window that holds the trail.
func (s *State) trailPlaces() uint64 {
	return max(PowerOfTwo(s.trailWindow()+s.room()), s.view.Tape.Size())
}

// trailFits reports whether the window can hold the trail.
func (s *State) trailFits() bool {
	v, memory := &s.view, s.setting.Budget.Memory
	if s.trailPlaces() > LargestWindow || s.trailWindow() > s.setting.Limits.Window {
		return false
	}
	window := valueBytes * s.trailPlaces()
	if s.trailPlaces() > v.Tape.Size() {
		window += valueBytes * v.Tape.Size() // While it grows, the old one is there too.
	}
	paths := memory / 3
	return window+s.besideTrail()+bytesPerRare*uint64(len(v.Rare))+paths <= memory
}

// besideTrail is the memory of the prefix and of a Save, while the window holds the trail.
func (s *State) besideTrail() uint64 {
	values := uint64(cap(s.view.Tape.Prefix)) + 2*s.savedWindow()
	if s.lacksSlack() {
		values += s.trailWindow()
	}
	return valueBytes * values
}

// lacksSlack reports whether a window that holds the trail may have dropped the values just before it.
// The files of a trail start at an edge, which in a long run lies far back.
func (s *State) lacksSlack() bool {
	keep := min(s.trailPlaces()-s.room(), s.setting.Limits.Window)
	return keep < s.trailWindow()+checkpoint.TrailStep(s.view.Heaps)
}

// trailInSave reports whether a Save takes the trail into its window, and so needs no files for it.
func (s *State) trailInSave() bool { return s.lacksSlack() && s.trailFits() }
