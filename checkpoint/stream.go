package checkpoint

import "errors"

// StreamValues hands sink the values of heaps from to to-1, which one of Values must hold. Unlike ReadValues it
// unpacks only the blocks that hold them, a megabyte at a time. The slice is valid only during the call.
func (s *Snapshot) StreamValues(f File, from, to uint64, sink func(from uint64, values []uint16) error) error {
	sections, err := s.read(kindValues, f)
	if errors.Is(err, ErrThinned) {
		// A run replaces its last file by a longer one.
		if now, opening := OpenFS(s.fsys, s.Dir); opening == nil && now.ID == s.ID {
			if longer, ok := now.ValuesAt(f.To - 1); ok {
				return now.StreamValues(longer, from, to, sink)
			}
		}
	}
	if err != nil {
		return err
	}
	r := reader{data: sections["FROM"]}
	blocks, err := splitBlocks(sections["VALS"], f.To-f.From)
	if err != nil || r.number() != f.From || r.bad {
		return f.damage(errMalformed)
	}
	buffer := make([]uint16, min(blockSize, f.To-f.From))
	for from < to {
		block := (from - f.From) / blockSize
		edge := f.From + block*blockSize
		values := buffer[:min(blockSize, f.To-edge)]
		if fastest(1).eachBlock(1, func(c *coder, _ int) error { return c.unpackBlock(values, blocks[block]) }) != nil {
			return f.damage(errMalformed)
		}
		end := min(to, edge+uint64(len(values)))
		if err := sink(from, values[from-edge:end-edge]); err != nil {
			return err
		}
		from = end
	}
	return nil
}
