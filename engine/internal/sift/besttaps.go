package sift

const (
	// A sample is tapSampleRuns runs of TileHeaps heaps, from among the last sampleSpread.
	tapSampleRuns, sampleSpread = 12, 1 << 16
	// Only the first mostRanked taps are ranked, if their lags are at most longestLag.
	mostRanked, longestLag = 1 << 16, 1 << 19
	// An option is scarce if fewer taps than this give it.
	scarceTaps = 30
)

// RankingMemory is about the most bytes that Taps.Rank needs for a while.
const RankingMemory = 8 << 20

// bestTaps tries the taps on some heaps before the block, and returns the numbers of those that best cover
// their scarce options.
func bestTaps(b *Block) []int {
	recent := make([]uint16, min(b.Start-b.Tape.Start(b.Start), longestLag+sampleSpread))
	const piece = 1 << 14
	b.Pool.Each("rank", (len(recent)+piece-1)/piece, func(_, p int) {
		for i := p * piece; i < min((p+1)*piece, len(recent)); i++ {
			recent[i] = uint16(b.Mask.Class(b.Tape.At(b.Start - uint64(len(recent)-i))))
		}
	})
	spread, taps := min(sampleSpread, len(recent)/4), min(b.Taps(), mostRanked)
	sample := func(run int) tapSample {
		return sampleTaps(b, taps, recent[:len(recent)-run*spread/tapSampleRuns])
	}
	// The first run shows how many fit the memory.
	first := sample(0)
	samples := make([]tapSample, min(mostHits/(len(first.options)+1)+1, tapSampleRuns))
	samples[0] = first
	b.Pool.Each("rank", len(samples)-1, func(_, run int) { samples[1+run] = sample(1 + run) })

	hits, options := 0, 0
	for _, s := range samples {
		hits, options = hits+len(s.options), options+int(s.scarce)
	}
	gives, all := make([][]int32, taps), make([]int32, 0, hits)
	for tap := range gives {
		start, before := len(all), int32(0)
		for i := range samples {
			s := &samples[i]
			for _, option := range s.options[:s.counts[tap]] {
				all = append(all, before+option)
			}
			s.options, before = s.options[s.counts[tap]:], before+s.scarce
		}
		gives[tap] = all[start:]
	}
	return cover(gives, options, taps)
}

// tapSample lists, tap by tap, the scarce options that the taps give a run of heaps. They are numbered below `scarce`.
type tapSample struct {
	counts  []uint8
	options []int32
	scarce  int32
}

// sampleTaps tries the first few taps on the last TileHeaps of some heaps, given by their classes.
func sampleTaps(b *Block, taps int, classes []uint16) tapSample {
	first := len(classes) - TileHeaps
	eachOption := func(do func(tap, option int)) {
		for i := range taps {
			if part, lag := b.tap(i); part.Heap >= b.Lag && int(lag) <= first {
				own := uint16(b.Mask.Class(part.Value))
				for heap, class := range classes[first-int(lag):][:TileHeaps] {
					do(i, min(int(class^own), b.Classes)*TileHeaps+heap)
				}
			}
		}
	}
	s := tapSample{counts: make([]uint8, taps)}
	// Each option has first its count, and then its number if it is scarce.
	table, hits := make([]int32, (b.Classes+1)*TileHeaps), int32(0)
	eachOption(func(_, option int) { table[option]++ })
	for option, count := range table {
		table[option] = -1
		if count < scarceTaps && option < b.Classes*TileHeaps {
			table[option], s.scarce, hits = s.scarce, s.scarce+1, hits+count
		}
	}
	s.options = make([]int32, 0, hits)
	eachOption(func(tap, option int) {
		if number := table[option]; number >= 0 {
			s.options = append(s.options, number)
			s.counts[tap]++
		}
	})
	return s
}
