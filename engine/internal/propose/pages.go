package propose

import (
	"encoding/binary"
	"unsafe"

	"nimseq/engine/internal/kernel"
	"nimseq/engine/internal/space"
	"nimseq/engine/internal/tape"
)

// mostPages bounds the pages of class bytes.
const mostPages = 8

// classBytes is a ring of class bytes, with a row for each page (tape.Pages).
type classBytes struct {
	*tape.Ring
	tape.Pages
}

// lanes returns one page's bytes of the 64 heaps from this place on.
func (c classBytes) lanes(page, at int) []byte { return c.Bytes[page*c.Stride+at:][:kernel.Lanes] }

// put writes the class of the heap at this place.
func (c classBytes) put(at, class int) {
	for page := range c.Count {
		c.Bytes[page*c.Stride+at] = kernel.None
	}
	c.Bytes[c.Of(class)*c.Stride+at] = c.Byte(class)
}

// class reads the class of the common heap at this place.
func (c classBytes) class(at int) int {
	// Every other page has None, and no branch could guess which does not.
	class, low := 0, kernel.None
	for page := 1; page < c.Count; page++ {
		b := int(c.Bytes[page*c.Stride+at])
		class, low = class+page*(^b&tape.PageClasses), low&b
	}
	return class + low&int(c.Bytes[at])
}

// taps gives these taps the form in which they make the options of one page, from a place in that page's row.
// It leaves out those that would read a page that is not there.
func (c classBytes) taps(taps []space.Tap, page int) (out []kernel.Tap) {
	for _, t := range taps {
		if source := page ^ c.Of(t.Class); source < c.Count {
			out = append(out, kernel.ClassTap(t.Lag+(page-source)*c.Stride, c.Byte(t.Class)))
		}
	}
	return paired(out)
}

// classesOf gives the class of each byte of each page. None stands for a place beyond every class.
var classesOf = func() (classes [mostPages][256]uint16) {
	for page := range classes {
		for b := range kernel.None {
			classes[page][b] = uint16(page*tape.PageClasses + b)
		}
		classes[page][kernel.None] = 1 << 15
	}
	return classes
}()

// mark notes the class of each tap's option for the heap at this place.
func (c classBytes) mark(given *tape.Marks, at int, taps []space.Tap) {
	for page := range c.Count {
		// The ring reaches as far as the taps, so a bounds check would only halve the speed.
		classOf, heap := &classesOf[page], unsafe.Pointer(&c.Bytes[page*c.Stride+at])
		option := func(t *space.Tap) uint16 { return classOf[*(*byte)(unsafe.Add(heap, -t.Lag))] ^ uint16(t.Class) }
		rest := taps
		for ; len(rest) > 8; rest = rest[8:] {
			tape.Mark8(given, option(&rest[0]), option(&rest[1]), option(&rest[2]), option(&rest[3]),
				option(&rest[4]), option(&rest[5]), option(&rest[6]), option(&rest[7]))
		}
		for i := range rest {
			given[option(&rest[i])] = tape.Given
		}
	}
}

// blankLanes writes None to some of 64 class bytes.
func blankLanes(classes []byte, lanes uint64) {
	const each = 0x0101010101010101
	for i := 0; lanes != 0; i, lanes = i+8, lanes>>8 {
		// Each of eight bits goes to a byte of its own, and then fills it.
		spread := (lanes&0xff*each&0x8040201008040201 + 0x7f*each) >> 7 & each
		binary.LittleEndian.PutUint64(classes[i:], binary.LittleEndian.Uint64(classes[i:])|spread*kernel.None)
	}
}
