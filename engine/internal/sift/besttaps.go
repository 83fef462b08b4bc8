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
	for i := range recent {
		recent[i] = uint16(b.Mask.Class(b.Tape.At(b.Start - uint64(len(recent)-i))))
	}
	spread := min(sampleSpread, len(recent)/4)
	gives, options := make([][]int32, min(b.Taps(), mostRanked)), int32(0)
	for run, hits := 0, 0; run < tapSampleRuns && hits < mostHits; run++ {
		first := len(recent) - TileHeaps - run*spread/tapSampleRuns
		eachOption := func(do func(tap, option int)) {
			for i := range gives {
				if part, lag := b.tap(i); part.Heap >= b.Lag && int(lag) <= first {
					own := uint16(b.Mask.Class(part.Value))
					for heap, class := range recent[first-int(lag):][:TileHeaps] {
						do(i, min(int(class^own), b.Classes)*TileHeaps+heap)
					}
				}
			}
		}
		// Each option has first its count, and then its number if it is scarce.
		table := make([]int32, (b.Classes+1)*TileHeaps)
		eachOption(func(_, option int) { table[option]++ })
		for option, count := range table {
			if table[option] = -1; count < scarceTaps && option < b.Classes*TileHeaps {
				table[option], options = options, options+1
			}
		}
		eachOption(func(tap, option int) {
			if number := table[option]; number >= 0 {
				gives[tap], hits = append(gives[tap], number), hits+1
			}
		})
	}
	return cover(gives, int(options), len(gives))
}
