package propose

import (
	"encoding/binary"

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

// mark notes the class of each tap's option for the heap at this place. A rare heap marks a place beyond every class.
func (c classBytes) mark(given *tape.Marks, at int, taps []space.Tap) {
	for page := range c.Count {
		var classOf [256]uint16
		for b := range classOf {
			classOf[b] = uint16(page*c.Size() + b)
		}
		classOf[kernel.None] = 1 << 15
		row := c.Bytes[page*c.Stride:][:at]
		option := func(t *space.Tap) uint16 { return classOf[row[at-t.Lag]] ^ uint16(t.Class) }
		rest := taps
		// On many virtual machines a load may not pass an earlier store, so four loads come first.
		for ; len(rest) > 4; rest = rest[4:] {
			a, b, c, d := option(&rest[0]), option(&rest[1]), option(&rest[2]), option(&rest[3])
			given[a], given[b], given[c], given[d] = tape.Given, tape.Given, tape.Given, tape.Given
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
