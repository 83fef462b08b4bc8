package sift

import (
	"nimseq/engine/internal/crew"
	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/tape"
)

// piece is the number of runs that stay together when they are scattered.
const piece = 4

// Splits holds the values of some small parts backwards, and those of the newest heaps forwards, so that
// the two parts of a split lie at the same place. The zero Splits is ready for Follow.
type Splits struct {
	// The runs cover the small parts from Low+1 to High.
	Low, High uint64

	small kernel.Keys
	large window
	// runs holds High less the last part of each run. A Ranking's choice comes first, and then some
	// pieces, scattered. No part up to a run is greater than its depth.
	runs          []int32
	depths        []uint64
	first, pieces []int
	loaded        uint64
}

// Follow loads the whole runs among the parts from low to high, and the heaps before n that they leave when a move
// removes up to `removed` counters. The parts up to `varied` come first, and in no order. There is room to Extend up to end.
func (s *Splits) Follow(t *tape.Tape, n, end, removed, low, varied, high uint64) {
	low = tape.RoundUp(low-1, kernel.RunPairs)
	high = max(low, high-high%kernel.RunPairs)
	// Scattering takes a sort, so it waits for a good many more pieces.
	pieces := int(min(max(varied, low), high)-low) / (piece * kernel.RunPairs)
	if known := len(s.pieces); pieces < known || pieces > known+known/16 {
		s.pieces, s.runs = scattered(pieces), nil
	}
	if low != s.Low || high != s.High || s.runs == nil {
		s.Low, s.High = low, high
		s.order()
	}
	if low == high {
		return
	}
	if uint64(len(s.small.Bytes)) < high {
		s.small, s.loaded = kernel.MakeKeys(int(tape.RoundUp(high+high/2, 4096))), 0
	}
	for s.loaded < high {
		values := held(t, s.loaded+1, n)
		for _, v := range values[:min(uint64(len(values)), high-s.loaded)] {
			s.loaded++
			s.small.Set(len(s.small.Bytes)-int(s.loaded), v)
		}
	}
	s.large.place(n, end, high+removed)
	s.Extend(t, n)
}

// Extend loads the heaps up to n as well. It may run beside sifts that read only earlier ones.
func (s *Splits) Extend(t *tape.Tape, n uint64) {
	if s.Low < s.High {
		s.large.extend(crew.Pool{}, t, n, func(v uint16, _ uint64) uint16 { return v })
	}
}

// Forget drops the heaps from n on, which Extend has loaded.
func (s *Splits) Forget(n uint64) { s.large.forget(n) }

func (s *Splits) order() {
	count := int(s.High-s.Low) / kernel.RunPairs
	s.runs, s.depths = make([]int32, 0, count), s.depths[:0]
	listed, depth := make([]bool, count), s.Low
	add := func(run int) {
		if run >= 0 && run < count && !listed[run] {
			listed[run], depth = true, max(depth, s.Low+uint64(run+1)*kernel.RunPairs)
			s.runs, s.depths = append(s.runs, int32((count-1-run)*kernel.RunPairs)), append(s.depths, depth)
		}
	}
	for _, run := range s.first {
		add(run - int(s.Low)/kernel.RunPairs)
	}
	for _, p := range s.pieces {
		for run := range piece {
			add(p*piece + run)
		}
	}
	for run := range count {
		add(run)
	}
}

// Memory is about the number of bytes held.
func (s *Splits) Memory() uint64 { return 2 * uint64(len(s.small.Bytes)+len(s.large.Bytes)) }

// Runs is the number of runs.
func (s *Splits) Runs() int { return len(s.runs) }

// Depth bounds the parts in the first few runs, one or more.
func (s *Splits) Depth(runs int) uint64 { return s.depths[runs-1] }

// Name sets p to the splits of `rest` counters in the runs from..to-1.
func (s *Splits) Name(p *kernel.Pairs, rest uint64, from, to int) {
	s.name(p, rest, s.High, s.runs[from:to])
}

// name counts the runs down from the part `last`.
func (s *Splits) name(p *kernel.Pairs, rest, last uint64, runs []int32) {
	p.A, p.I = &s.small, len(s.small.Bytes)-int(last)
	p.B, p.J = &s.large.Keys, s.large.index(rest-last)
	p.Runs = runs
}
