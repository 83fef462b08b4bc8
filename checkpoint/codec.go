package checkpoint

import (
	"context"
	"runtime"
	"runtime/pprof"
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

	// A thread takes about 4 MiB for its tables and buffers, and the codec may have an eighth of the memory.
	memoryPerThread = 32 << 20
	// mostThreads already pack faster than a disk writes.
	mostThreads = 4
)

// Coders are pooled, so that a process holds as many as it uses at once, however many runs it opens.
var (
	fastest  = newEncoders(zstd.SpeedFastest)
	smaller  = newEncoders(zstd.SpeedDefault)
	smallest = newEncoders(zstd.SpeedBestCompression)
	decoders = sync.Pool{New: func() any {
		return must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(maxIndex)))
	}}
	planeBuffers = sync.Pool{New: func() any { return new([]byte) }}
)

func newEncoders(level zstd.EncoderLevel) *sync.Pool {
	return &sync.Pool{New: func() any {
		// Without the last option zstd leaves bytes that have no repeats as they are.
		return must(zstd.NewWriter(nil, zstd.WithEncoderLevel(level), zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true),
			zstd.WithEncoderCRC(false), zstd.WithWindowSize(blockSize), zstd.WithAllLitEntropyCompression(true)))
	}}
}

// must is for constructors that fail only on a bad constant.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// codec packs and unpacks values, a block on each of its threads.
type codec struct {
	threads  int
	encoders *sync.Pool
}

// serial works on the caller's goroutine.
var serial = codec{1, fastest}

// newCodec keeps to a number of threads, where 0 is all cores, and to a memory budget.
func newCodec(threads int, memory uint64) codec {
	if threads <= 0 {
		threads = runtime.GOMAXPROCS(0)
	}
	return codec{min(threads, int(min(memory/memoryPerThread, mostThreads))), fastest}
}

// thorough packs as tightly as a memory budget allows. zstd's best level has tables of 34 MiB, and gains a few percent on its default.
func (c codec) thorough(memory uint64) codec {
	if memory < 128<<20 {
		return codec{1, smaller}
	}
	return codec{1, smallest}
}

// sideBySide has the profiler's label for work that is shared out, as engine/trace describes it.
var sideBySide = pprof.WithLabels(context.Background(), pprof.Labels("order", "parallel"))

// eachBlock calls do with the places of each block that meets the places from to to-1.
func (c codec) eachBlock(from, to uint64, do func(from, to uint64) error) error {
	var group errgroup.Group
	group.SetLimit(max(c.threads, 1))
	for inline := c.threads <= 1 || to-from <= blockSize; from < to; from = nextEdge(from, blockSize, blockSize) {
		first, end := from, min(to, nextEdge(from, blockSize, blockSize))
		if !inline {
			group.Go(func() error {
				pprof.SetGoroutineLabels(sideBySide)
				return do(first, end)
			})
		} else if err := do(first, end); err != nil {
			return err
		}
	}
	return group.Wait()
}

func (c codec) compress(dst, data []byte) []byte {
	enc := c.encoders.Get().(*zstd.Encoder)
	defer c.encoders.Put(enc)
	return enc.EncodeAll(data, dst)
}

// decompress appends to dst, and fails rather than outgrow its capacity.
func decompress(dst, frames []byte) ([]byte, error) {
	dec := decoders.Get().(*zstd.Decoder)
	defer decoders.Put(dec)
	return dec.DecodeAll(frames, dst)
}

// borrowPlanes returns room for the bytes of some values, which goes back to planeBuffers.
func borrowPlanes(values int) *[]byte {
	// The decoder is faster with a little room to spare.
	buffer, size := planeBuffers.Get().(*[]byte), 2*values+64
	if len(*buffer) < size {
		*buffer = make([]byte, size)
	}
	return buffer
}

// pack compresses values.
func (c codec) pack(values []uint16) []byte {
	packed, _ := c.packFrom(uint64(len(values)), func(from, to uint64) ([]uint16, error) { return values[from:to], nil })
	return packed
}

// packFrom compresses count values, which it asks for a block at a time.
func (c codec) packFrom(count uint64, source func(from, to uint64) ([]uint16, error)) ([]byte, error) {
	blocks := make([][]byte, 1+(count+blockSize-1)/blockSize)
	blocks[0] = appendNumbers(nil, count)
	err := c.eachBlock(0, count, func(from, to uint64) error {
		values, err := source(from, to)
		if err == nil {
			blocks[1+from/blockSize] = c.packBlock(values)
		}
		return err
	})
	return slices.Concat(blocks...), err
}

// cut packs anew the places from to to-1 of count packed values, without unpacking them all at once.
func (c codec) cut(packed []byte, count, from, to uint64) ([]byte, error) {
	return c.packFrom(to-from, func(first, end uint64) ([]uint16, error) {
		values := make([]uint16, end-first)
		return values, serial.unpackPart(values, packed, count, from+first)
	})
}

// packBlock gives the low bytes of even places, those of odd places and the high bytes a frame each,
// since they are spread very differently: where rareness goes by position, even and odd heaps share no value.
func (c codec) packBlock(values []uint16) []byte {
	n := len(values)
	buffer := borrowPlanes(n)
	defer planeBuffers.Put(buffer)
	even, odd, high := (*buffer)[:(n+1)/2], (*buffer)[(n+1)/2:n], (*buffer)[n:2*n]
	all := values[n-1]
	even[len(even)-1] = byte(all) // The loop overwrites it if n is even.
	for i := range odd {
		a, b := values[2*i], values[2*i+1]
		even[i], odd[i] = byte(a), byte(b)
		all |= a | b
	}
	frames := c.compress(c.compress(make([]byte, 0, n), even), odd)
	if all > 0xff {
		for i, v := range values {
			high[i] = byte(v >> 8)
		}
		frames = c.compress(frames, high)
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
func (c codec) unpack(dst []uint16, packed []byte) error {
	return c.unpackPart(dst, packed, uint64(len(dst)), 0)
}

// unpackPart fills dst from place skip on, of count packed values. It decodes only the blocks that hold those.
func (c codec) unpackPart(dst []uint16, packed []byte, count, skip uint64) error {
	blocks, err := splitBlocks(packed, count)
	if err != nil {
		return err
	}
	return c.eachBlock(skip, skip+uint64(len(dst)), func(from, to uint64) error {
		edge := from - from%blockSize
		part, size := dst[from-skip:to-skip], min(blockSize, count-edge)
		if to-from == size {
			return unpackBlock(part, blocks[from/blockSize])
		}
		whole := make([]uint16, size)
		err := unpackBlock(whole, blocks[from/blockSize])
		copy(part, whole[from-edge:])
		return err
	})
}

func unpackBlock(dst []uint16, frames []byte) error {
	n := len(dst)
	buffer := borrowPlanes(n)
	defer planeBuffers.Put(buffer)
	planes, err := decompress((*buffer)[:0], frames)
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
