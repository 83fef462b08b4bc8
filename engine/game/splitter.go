package game

import (
	"encoding/binary"
	"math/bits"

	"github.com/bits-and-blooms/bitset"
)

// splitter computes a hexadecimal or repeating code that splits, in quadratic time.
//
// The values of the two-part splits of each number of counters are worked out once. A three-part move
// leaves one heap beside such a split, so the splits are kept, and a value is tested against them with one
// look-up for each size of the smallest part. Only values that no other move gives need that test, and only
// for the mex does it run to the end. Moves by repeating digits are kept by residue, as in frontier.
//
// The look-up cannot tell whether the smallest part equals another, so three unequal parts are not for it.
type splitter struct {
	moves     []Move // to the end of the first cycle
	cycleFrom uint64
	values    []uint32
	// pairs is a ring: the values of the splits into two unequal heaps, for the last few numbers of counters.
	pairs []bitset.BitSet
	// far holds what the repeating digits give, by residue, and near is scratch space for the others.
	far  []outcomes
	near outcomes
	// twins holds, for odd and for even heaps, the values of moves that leave two equal heaps beside a third.
	twins [2]bitset.BitSet
	// byWord lists, for each word of 64 values, the first heaps whose values lie in it.
	byWord [][]int
	// besides has a row for each number of counters: its outcomes' beside.
	besides bitTable
	// seen is scratch space: a 0 or a 1 for each value below the first power of two above them all.
	seen []byte
}

// listedByWord is enough heaps to fill a word, if any will. It affects only the speed.
const listedByWord = 512

// outcomes are the values of some moves on one number of counters.
type outcomes struct {
	// options come from the moves that leave at most two heaps.
	options bitset.BitSet
	// beside comes from the moves that leave three: two heaps of these counters, beside a third of others.
	beside bitset.BitSet
}

func newSplitter(g Game) method {
	return &splitter{
		moves: g.ThroughCycle(), cycleFrom: g.places(), seen: make([]byte, 64),
		pairs: make([]bitset.BitSet, int(g.places())+len(g.cycle)), far: make([]outcomes, max(len(g.cycle), 1)),
	}
}

func (s *splitter) next() uint32 {
	n := len(s.values)
	s.splitInTwo(n)
	near, far := &s.near, &s.far[n%len(s.far)]
	near.options.ClearAll()
	near.beside.ClearAll()
	for _, m := range s.moves {
		switch {
		case int(m.Removed) > n:
		case m.Removed < s.cycleFrom:
			s.play(m, n, near)
		default:
			s.play(m, n, far)
		}
	}
	near.options.InPlaceUnion(&far.options)
	near.options.InPlaceUnion(&s.twins[n%2])
	near.beside.InPlaceUnion(&far.beside)
	s.besides.addRow(near.beside.Words())

	mex := firstClear(&near.options, 0)
	if near.beside.Len() > 0 {
		mex = s.mexWithThree(n, near.options.Words())
	}
	if int(mex) >= len(s.seen) {
		s.seen = make([]byte, 1<<bits.Len(mex))
	}
	if int(mex/64) == len(s.byWord) {
		s.byWord = append(s.byWord, nil)
	}
	if heaps := &s.byWord[mex/64]; n > 0 && len(*heaps) < listedByWord {
		*heaps = append(*heaps, n)
	}
	s.values = append(s.values, uint32(mex))
	return uint32(mex)
}

// splitInTwo puts the splits of n counters into the ring.
func (s *splitter) splitInTwo(n int) {
	seen, values := s.seen, s.values
	clear(seen)
	a, b := 1, n-1
	// Six at a time, since on some processors a load waits for the address of every store before it.
	for ; a+10 < b; a, b = a+6, b-6 {
		x, y := (*[6]uint32)(values[a:]), (*[6]uint32)(values[b-5:])
		v0, v1, v2, v3, v4, v5 := x[0]^y[5], x[1]^y[4], x[2]^y[3], x[3]^y[2], x[4]^y[1], x[5]^y[0]
		seen[v0], seen[v1], seen[v2], seen[v3], seen[v4], seen[v5] = 1, 1, 1, 1, 1, 1
	}
	for ; a < b; a, b = a+1, b-1 {
		seen[values[a]^values[b]] = 1
	}
	set := &s.pairs[n%len(s.pairs)]
	words := set.Words()[:0]
	words = append(words, make([]uint64, len(seen)/64)...)
	for i := range uint(len(seen) / 8) {
		// The product gathers the low bits of eight bytes in its top byte.
		words[i/8] |= binary.LittleEndian.Uint64(seen[8*i:]) * 0x0102040810204080 >> 56 << (i % 8 * 8)
	}
	set.SetBitsetFrom(words)
}

// play adds what one digit gives at heap n.
func (s *splitter) play(m Move, n int, to *outcomes) {
	rest := n - int(m.Removed)
	addSplits := func(set *bitset.BitSet) {
		set.InPlaceUnion(&s.pairs[rest%len(s.pairs)])
		if rest > 0 && rest%2 == 0 && !m.Unequal {
			set.Set(0)
		}
	}
	if m.Leaves&LeaveNone != 0 && rest == 0 {
		to.options.Set(0)
	}
	if m.Leaves&LeaveOne != 0 && rest > 0 {
		to.options.Set(uint(s.values[rest]))
	}
	if m.Leaves&LeaveTwo != 0 {
		addSplits(&to.options)
	}
	if m.Leaves&LeaveThree != 0 {
		addSplits(&to.beside)
		if rest > 2 {
			s.twins[n%2].Set(uint(s.values[rest-2]))
		}
	}
}

// mexWithThree returns the least value that is neither among these options nor given by a move to three heaps.
func (s *splitter) mexWithThree(n int, options []uint64) uint {
	for w := 0; ; w++ {
		missing := ^uint64(0)
		if w < len(options) {
			missing = ^options[w]
		}
		// Where values grow, most are given by one heap of nearly that value and two that nearly cancel.
		for i := 0; missing != 0 && w < len(s.byWord) && i < len(s.byWord[w]); i++ {
			a := s.byWord[w][i]
			missing &^= xorEach(s.besides.word(uint(n-a), 0), s.values[a])
		}
		for ; missing != 0; missing &= missing - 1 {
			if v := 64*w + bits.TrailingZeros64(missing); !s.inThree(n, uint32(v)) {
				return uint(v)
			}
		}
	}
}

// xorEach takes a set of values below 64, and xors each with the low six bits of x.
func xorEach(set uint64, x uint32) uint64 {
	swap := func(set, low uint64, by uint32) uint64 { return set&low<<by | set&^low>>by }
	set = swap(set, 0x5555555555555555, x&1)
	set = swap(set, 0x3333333333333333, x&2)
	set = swap(set, 0x0f0f0f0f0f0f0f0f, x&4)
	set = swap(set, 0x00ff00ff00ff00ff, x&8)
	set = swap(set, 0x0000ffff0000ffff, x&16)
	return bits.RotateLeft64(set, int(x&32))
}

// inThree reports whether heap n has a move to three heaps that are worth v.
func (s *splitter) inThree(n int, v uint32) bool {
	for a := 1; a <= n/3; a++ {
		if x := uint(v ^ s.values[a]); s.besides.word(uint(n-a), x/64)>>(x%64)&1 != 0 {
			return true
		}
	}
	return false
}

// pageRows is how many rows of a bitTable lie together.
const pageRows = 256

// bitTable is a list of bitsets. A page holds word 0 of each of its rows, then word 1 and so on, so that
// a scan over the rows for similar values stays within a few cache lines.
type bitTable struct {
	pages [][]uint64
	rows  int
}

func (t *bitTable) addRow(words []uint64) {
	for len(words) > 0 && words[len(words)-1] == 0 {
		words = words[:len(words)-1]
	}
	if t.rows%pageRows == 0 {
		t.pages = append(t.pages, nil)
	}
	page := &t.pages[t.rows/pageRows]
	if size := len(words) * pageRows; size > len(*page) {
		*page = append(make([]uint64, 0, size), *page...)[:size]
	}
	for w, word := range words {
		(*page)[w*pageRows+t.rows%pageRows] = word
	}
	t.rows++
}

func (t *bitTable) word(row, w uint) uint64 {
	if page, at := t.pages[row/pageRows], w*pageRows+row%pageRows; at < uint(len(page)) {
		return page[at]
	}
	return 0
}
