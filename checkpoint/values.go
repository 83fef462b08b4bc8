package checkpoint

import (
	"errors"
	"fmt"
)

// ReadValues reads one of Values: heaps f.From to f.To-1.
func (s *Snapshot) ReadValues(f File) ([]uint16, error) {
	values := make([]uint16, f.To-f.From)
	if err := s.ReadValuesAt(f, f.From, values); err != nil {
		return nil, err
	}
	return values, nil
}

// ReadValuesAt fills dst with the values from a heap on, which must all lie in f, one of Values.
func (s *Snapshot) ReadValuesAt(f File, from uint64, dst []uint16) error {
	packed, count, err := s.packedValues(f, from, from+uint64(len(dst)))
	if err == nil && s.codec().unpackPart(dst, packed, count, from-f.From) != nil {
		return f.damage(errMalformed)
	}
	return err
}

// ReadNewest fills dst with the values from a heap on, and reports whether the save itself holds them all.
func (s *Snapshot) ReadNewest(from uint64, dst []uint16) bool {
	held := s.state.tailLength()
	first := s.Heaps - held
	return from >= first && from+uint64(len(dst)) <= s.Heaps && serial.unpackPart(dst, s.state.tail, held, from-first) == nil
}

// StreamValues hands sink the values of heaps from to to-1, which must all lie in f, one of Values.
// It unpacks a megabyte at a time. The slice is valid only during the call.
func (s *Snapshot) StreamValues(f File, from, to uint64, sink func(from uint64, values []uint16) error) error {
	packed, count, err := s.packedValues(f, from, to)
	if err != nil {
		return err
	}
	buffer := make([]uint16, min(blockSize, to-from))
	return serial.eachBlock(from-f.From, to-f.From, func(first, end uint64) error {
		if serial.unpackPart(buffer[:end-first], packed, count, first) != nil {
			return f.damage(errMalformed)
		}
		return sink(f.From+first, buffer[:end-first])
	})
}

// packedValues reads f for the sake of heaps from to to-1. It returns count values from f.From on, which may be more than f has.
func (s *Snapshot) packedValues(f File, from, to uint64) (packed []byte, count uint64, err error) {
	if from < f.From || from > to || to > f.To {
		return nil, 0, fmt.Errorf("%s does not hold heaps %d to %d", f.Name, from, to-1)
	}
	sections, err := s.read(kindValues, f)
	if errors.Is(err, ErrThinned) {
		// A run replaces its last file by a longer one, and this may be part of the prefix.
		if now, opening := OpenFS(s.fsys, s.Dir); opening == nil && now.ID == s.ID {
			if longer, ok := now.ValuesAt(f.To - 1); ok {
				return now.packedValues(longer, from, to)
			}
		}
	}
	if err != nil {
		return nil, 0, err
	}
	if r := (reader{data: sections["FROM"]}); r.number() != f.From || r.bad {
		return nil, 0, f.damage(errMalformed)
	}
	return sections["VALS"], f.To - f.From, nil
}
