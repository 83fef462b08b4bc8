package checkpoint

import (
	"cmp"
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

// mostThreads is the most blocks that one call has in hand, since each takes some megabytes.
const mostThreads = 4

// codec says how to compress, and on how many threads; 0 is as many as help.
type codec struct {
	coders  *coderPool
	threads int
}

var fastCoders, smallCoders = coderPool{level: zstd.SpeedFastest}, coderPool{level: zstd.SpeedBestCompression}

func fastest(threads int) codec { return codec{&fastCoders, threads} }

// smallest is for one block, and takes smallestMemory bytes.
func smallest() codec { return codec{&smallCoders, 1} }

const smallestMemory = 48 << 20

// coder is what one thread needs for one block.
type coder struct {
	encoder        *zstd.Encoder
	decoder        *zstd.Decoder
	planes, frames []byte
}

// coderPool never holds more coders than were at work at one time, which a sync.Pool does not promise.
type coderPool struct {
	level zstd.EncoderLevel
	mu    sync.Mutex
	idle  []*coder
}

func (p *coderPool) get() *coder {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		c := p.idle[last]
		p.idle = p.idle[:last]
		return c
	}
	return &coder{
		// Without the last option zstd leaves bytes that have no repeats as they are.
		encoder: must(zstd.NewWriter(nil, zstd.WithEncoderLevel(p.level), zstd.WithEncoderConcurrency(1),
			zstd.WithEncoderCRC(false), zstd.WithWindowSize(blockSize), zstd.WithAllLitEntropyCompression(true))),
		decoder: must(zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true),
			zstd.WithDecoderMaxMemory(maxIndex))),
	}
}

func (p *coderPool) put(c *coder) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, c)
}

// eachBlock calls work for blocks 0 to count-1, side by side.
func (c codec) eachBlock(count int, work func(c *coder, block int) error) error {
	var group errgroup.Group
	group.SetLimit(min(cmp.Or(max(c.threads, 0), mostThreads), mostThreads, runtime.GOMAXPROCS(0)))
	for block := range count {
		group.Go(func() error {
			coder := c.coders.get()
			defer c.coders.put(coder)
			return work(coder, block)
		})
	}
	return group.Wait()
}

// compress appends text to dst as one frame.
func compress(dst, text []byte) []byte {
	c := fastCoders.get()
	defer fastCoders.put(c)
	return c.encoder.EncodeAll(text, dst)
}

// decompress decodes frames of at most size bytes.
func decompress(frames []byte, size uint64) ([]byte, error) {
	c := fastCoders.get()
	defer fastCoders.put(c)
	return c.decoder.DecodeAll(frames, make([]byte, 0, size))
}

// must is for constructors that fail only on a bad constant.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// pack compresses values.
func pack(c codec, values []uint16) []byte {
	blocks := make([][]byte, 1+(len(values)+blockSize-1)/blockSize)
	blocks[0] = appendNumbers(nil, uint64(len(values)))
	_ = c.eachBlock(len(blocks)-1, func(c *coder, i int) error { // No block can fail.
		blocks[i+1] = c.packBlock(values[i*blockSize : min((i+1)*blockSize, len(values))])
		return nil
	})
	return slices.Concat(blocks...)
}

// packBlock gives the low bytes of even places, those of odd places and the high bytes a frame each,
// since they are spread very differently: where rareness goes by position, even and odd heaps share no value.
func (c *coder) packBlock(values []uint16) []byte {
	n := len(values)
	c.planes = slices.Grow(c.planes[:0], 2*n)
	buffer := c.planes[:2*n]
	even, odd, high := buffer[:(n+1)/2], buffer[(n+1)/2:n], buffer[n:2*n]
	all := values[n-1]
	even[len(even)-1] = byte(all) // The loop overwrites it if n is even.
	for i := range odd {
		a, b := values[2*i], values[2*i+1]
		even[i], odd[i] = byte(a), byte(b)
		all |= a | b
	}
	c.frames = c.encoder.EncodeAll(odd, c.encoder.EncodeAll(even, slices.Grow(c.frames[:0], n)))
	if all > 0xff {
		for i, v := range values {
			high[i] = byte(v >> 8)
		}
		c.frames = c.encoder.EncodeAll(high, c.frames)
	}
	return appendBytes(nil, c.frames)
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
func unpack(dst []uint16, packed []byte, threads int) error {
	blocks, err := splitBlocks(packed, uint64(len(dst)))
	if err != nil {
		return err
	}
	return fastest(threads).eachBlock(len(blocks), func(c *coder, i int) error {
		return c.unpackBlock(dst[i*blockSize:min((i+1)*blockSize, len(dst))], blocks[i])
	})
}

func (c *coder) unpackBlock(dst []uint16, frames []byte) error {
	n := len(dst)
	c.planes = slices.Grow(c.planes[:0], 2*n)
	planes, err := c.decoder.DecodeAll(frames, c.planes)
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
