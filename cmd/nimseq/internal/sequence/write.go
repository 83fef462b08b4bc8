package sequence

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/big"
	"strconv"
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
func (s *Sequence) Write(ctx context.Context, out io.Writer, format string, from *big.Int, n uint64) error {
	w := bufio.NewWriterSize(out, 1<<16)
	e := encoder{format: format, heap: from.Append(nil, 10)}
	var head, tail string
	switch format {
	case CSV:
		head = "heap,value\n"
	case List:
		tail = "\n"
	case JSON:
		// A game's spelling is plain ASCII, which Go and JSON quote alike.
		head = fmt.Sprintf(`{"game":%q,"from":%d,"heaps":%d,"values":[`,
			s.Game, from, new(big.Int).Add(from, new(big.Int).SetUint64(n)))
		tail = "]}\n"
	}
	w.WriteString(head)
	err := s.Each(ctx, from, n, func(values []uint32) error {
		text, err := e.encode(values)
		if err != nil {
			return err
		}
		if _, err = w.Write(text); err != nil {
			return err
		}
		return w.Flush()
	})
	if err != nil {
		return err
	}
	w.WriteString(tail)
	return w.Flush()
}

type encoder struct {
	format string
	// heap is the next heap in decimal, so that its size does not matter.
	heap    []byte
	started bool
	text    []byte
}

func (e *encoder) encode(values []uint32) ([]byte, error) {
	text := e.text[:0]
	switch e.format {
	case U16:
		for _, v := range values {
			if v > math.MaxUint16 {
				return nil, fmt.Errorf("the value %d does not fit in 16 bits; use another --format", v)
			}
			text = binary.LittleEndian.AppendUint16(text, uint16(v))
		}
	case List, JSON:
		for _, v := range values {
			if e.started {
				text = append(text, ',')
			}
			text, e.started = strconv.AppendUint(text, uint64(v), 10), true
		}
	default:
		separator := byte(' ')
		if e.format == CSV {
			separator = ','
		}
		for _, v := range values {
			text = append(append(text, e.heap...), separator)
			text = append(strconv.AppendUint(text, uint64(v), 10), '\n')
			e.heap = increment(e.heap)
		}
	}
	e.text = text
	return text, nil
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
