// Package listing writes the values of a sequence as a b-file, CSV, a list, raw bytes or JSON.
package listing

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"

	"nimseq/engine/sequence"
)

// The formats of Write.
const (
	BFile = "bfile"
	CSV   = "csv"
	List  = "list"
	U16   = "u16"
	JSON  = "json"
)

// Write writes the values of n heaps, starting at heap `from`, as they come.
func Write(ctx context.Context, out io.Writer, s *sequence.Sequence, format string, from *big.Int, n uint64) error {
	w := bufio.NewWriterSize(out, 1<<16)
	e := encoder{format: format, heap: from.Append(nil, 10)}
	end := new(big.Int).Add(from, new(big.Int).SetUint64(n))
	var head, tail string
	switch format {
	case CSV:
		head = "heap,value\n"
	case List:
		tail = "\n"
	case JSON:
		// A game's spelling is plain ASCII, which Go and JSON quote alike.
		head = fmt.Sprintf(`{"game":%q,"from":%d,"heaps":%d,"values":[`, s.Game(), from, end)
		tail = "]}\n"
	}
	w.WriteString(head)
	err := s.Each(ctx, from, n, func(values []uint32) error {
		text, err := e.encode(values)
		if err != nil {
			return err
		}
		w.Write(text)
		return w.Flush()
	})
	if errors.Is(err, sequence.ErrWideValue) {
		err = e.writeWide(ctx, w, s, new(big.Int).Add(from, new(big.Int).SetUint64(e.done)), end)
	}
	if err != nil {
		return err
	}
	w.WriteString(tail)
	return w.Flush()
}

type encoder struct {
	format string
	// heap is the next heap in decimal, so that its size does not matter.
	heap []byte
	// done is the number of values encoded.
	done uint64
	text []byte
}

func tooWide(value *big.Int) error {
	return fmt.Errorf("the value %d does not fit in 16 bits; use another --format", value)
}

func (e *encoder) encode(values []uint32) ([]byte, error) {
	text := e.text[:0]
	switch e.format {
	case U16:
		for _, v := range values {
			if v > math.MaxUint16 {
				return nil, tooWide(big.NewInt(int64(v)))
			}
			text = binary.LittleEndian.AppendUint16(text, uint16(v))
		}
	case List, JSON:
		for i, v := range values {
			if i > 0 || e.done > 0 {
				text = append(text, ',')
			}
			text = strconv.AppendUint(text, uint64(v), 10)
		}
	default:
		separator := e.separator()
		for _, v := range values {
			text = append(append(text, e.heap...), separator)
			text = append(strconv.AppendUint(text, uint64(v), 10), '\n')
			e.heap = increment(e.heap)
		}
	}
	e.text, e.done = text, e.done+uint64(len(values))
	return text, nil
}

func (e *encoder) separator() byte {
	if e.format == CSV {
		return ','
	}
	return ' '
}

// writeWide goes on heap by heap, once the values have outgrown 32 bits.
func (e *encoder) writeWide(ctx context.Context, w io.Writer, s *sequence.Sequence, heap, end *big.Int) error {
	for one := big.NewInt(1); heap.Cmp(end) < 0; e.done++ {
		value, err := s.Value(ctx, heap)
		switch {
		case err != nil:
		case e.format == U16:
			err = tooWide(value)
		case e.format == BFile || e.format == CSV:
			_, err = fmt.Fprintf(w, "%d%c%d\n", heap, e.separator(), value)
		case e.done > 0:
			_, err = fmt.Fprintf(w, ",%d", value)
		default:
			_, err = fmt.Fprint(w, value)
		}
		if err != nil {
			return err
		}
		heap.Add(heap, one)
	}
	return nil
}

func increment(decimal []byte) []byte {
	for i := len(decimal) - 1; i >= 0; i-- {
		if decimal[i] < '9' {
			decimal[i]++
			return decimal
		}
		decimal[i] = '0'
	}
	return append([]byte{'1'}, decimal...)
}
