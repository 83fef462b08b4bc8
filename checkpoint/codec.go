package checkpoint

import (
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"
)

const (
	// blockSize is the number of values that are compressed together.
	blockSize = 1 << 19
	// maxPacked is the most values that a window or a prefix may have.
	maxPacked = 1 << 32
)

// coders is the number of blocks in hand at once: a few, so that their buffers stay small.
var coders = min(runtime.GOMAXPROCS(0), 4)

var (
	fastest  = newEncoder(zstd.SpeedFastest, coders)
	smallest = newEncoder(zstd.SpeedBestCompression, 1)
	decoder  = sync.OnceValue(func() *zstd.Decoder {
		return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(coders), zstd.WithDecodeAllCapLimit(true),
			zstd.WithDecoderMaxMemory(maxIndex)))
	})
	planeBuffers = sync.Pool{New: func() any { return new([2 * blockSize]byte) }}
)

func newEncoder(level zstd.EncoderLevel, concurrency int) func() *zstd.Encoder {
	return sync.OnceValue(func() *zstd.Encoder {
		// Without the last option zstd leaves bytes that have no repeats as they are.
		return must(zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(concurrency),
			zstd.WithEncoderCRC(false), zstd.WithWindowSize(blockSize), zstd.WithAllLitEntropyCompression(true)))
	})
}

// must is for constructors that fail only on a bad constant.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// pack compresses values.
func pack(enc *zstd.Encoder, values []uint16) []byte {
	blocks := make([][]byte, 1+(len(values)+blockSize-1)/blockSize)
	blocks[0] = appendNumbers(nil, uint64(len(values)))
	var group errgroup.Group
	group.SetLimit(coders)
	for i := range blocks[1:] {
		group.Go(func() error {
			blocks[i+1] = packBlock(enc, values[i*blockSize:min((i+1)*blockSize, len(values))])
			return nil
		})
	}
	_ = group.Wait() // No block can fail.
	return slices.Concat(blocks...)
}

// packBlock gives the low bytes of even places, those of odd places and the high bytes a frame each,
// since they are spread very differently: where rareness goes by position, even and odd heaps share no value.
func packBlock(enc *zstd.Encoder, values []uint16) []byte {
	buffer := planeBuffers.Get().(*[2 * blockSize]byte)
	defer planeBuffers.Put(buffer)
	n := len(values)
	even, odd, high := buffer[:(n+1)/2], buffer[(n+1)/2:n], buffer[n:2*n]
	all := values[n-1]
	even[len(even)-1] = byte(all) // The loop overwrites it if n is even.
	for i := range odd {
		a, b := values[2*i], values[2*i+1]
		even[i], odd[i] = byte(a), byte(b)
		all |= a | b
	}
	frames := enc.EncodeAll(odd, enc.EncodeAll(even, make([]byte, 0, n)))
	if all > 0xff {
		for i, v := range values {
			high[i] = byte(v >> 8)
		}
		frames = enc.EncodeAll(high, frames)
	}
	return appendBytes(nil, frames)
}

// splitBlocks returns the blocks of packed values, of which there must be exactly count.
func splitBlocks(packed []byte, count uint64) ([][]byte, error) {
	r := reader{data: packed}
	r.bad = r.atMost(maxPacked) != count || r.bad
	var blocks [][]byte
	for done := uint64(0); done < count && !r.bad; done += blockSize {
		blocks = append(blocks, r.bytes(r.number()))
	}
	r.bad = r.bad || len(r.data) > 0
	return blocks, r.err()
}

// unpack decodes packed values, which must exactly fill dst.
func unpack(dst []uint16, packed []byte) error {
	blocks, err := splitBlocks(packed, uint64(len(dst)))
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(coders)
	for i, frames := range blocks {
		group.Go(func() error { return unpackBlock(dst[i*blockSize:min((i+1)*blockSize, len(dst))], frames) })
	}
	return group.Wait()
}

func unpackBlock(dst []uint16, frames []byte) error {
	buffer := planeBuffers.Get().(*[2 * blockSize]byte)
	defer planeBuffers.Put(buffer)
	n := len(dst)
	planes, err := decoder().DecodeAll(frames, buffer[:0])
	if err != nil || len(planes) != n && len(planes) != 2*n {
		return errMalformed
	}
	even, odd := planes[:(n+1)/2], planes[(n+1)/2:n]
	dst[n-1] = uint16(even[len(even)-1]) // The loop overwrites it if n is even.
	for i, b := range odd {
		dst[2*i], dst[2*i+1] = uint16(even[i]), uint16(b)
	}
	for i, b := range planes[n:] {
		dst[i] |= uint16(b) << 8
	}
	return nil
}
