package kernel

// A nibble row stands for two planes. A heap's byte in row r holds class%16 in its low nibble, and has its top bit
// set unless class/16 is r. One load and two byte shuffles then give what two loads of planes would.
type nibbleKernels interface {
	// GatherNibbles is Gather from nibble rows. A group's low is below 16, and it writes two planes: the one at its
	// target, and the one a stride further on.
	GatherNibbles(hit []byte, stride int, rows []byte, at int, program []int32, width int)
	// PublishNibbles writes 64 classes into the rows.
	PublishNibbles(rows []byte, stride, count int, classes []byte)
}

func (portable) GatherNibbles(hit []byte, stride int, rows []byte, at int, program []int32, width int) {
	for len(program) > 0 {
		target, low, sources := int(program[1]), byte(program[2]), program[3:3+program[0]]
		program = program[3+len(sources):]
		for _, offset := range sources {
			for i, b := range rows[at+int(offset):][:width] {
				if class := b%16 ^ low; b < 0x80 {
					hit[target+int(class/8)*stride+i] |= 1 << (class % 8)
				}
			}
		}
	}
}

func (portable) PublishNibbles(rows []byte, stride, count int, classes []byte) {
	for row := range count {
		for i, c := range classes[:Lanes] {
			rows[row*stride+i] = 0x70 + min(c-byte(16*row), 0xff-0x70)
		}
	}
}
