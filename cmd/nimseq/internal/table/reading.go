package table

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The names of the readings.
const (
	asValues = "values"
	asCounts = "counts"
	asList   = "list"
	asTitled = "titled"
	asRows   = "rows"
	asAcross = "across"
	asDigits = "digits"
	asU16    = "u16"
)

// sequenceNames are the b-files that a report exports.
var sequenceNames = []string{"record-heaps", "zeros", "rare-heaps", "record-values"}

// ValueNames are the readings that give the values of heaps.
func ValueNames() []string {
	return []string{asValues, asList, asTitled, asRows, asAcross, asDigits, asU16}
}

// Names are all the readings.
func Names() []string { return slices.Concat(ValueNames(), []string{asCounts}, sequenceNames) }

// Options are what the user has said about a file.
type Options struct {
	// As, unless empty, is one of Names.
	As string
	// Column, unless 0, holds the values or counts.
	Column int
	// From, unless nil, is the first heap of a list.
	From *uint64
}

// Reading is one way to read a file.
type Reading struct {
	// Name is one of Names, and Words completes "Read as".
	Name, Words string
	// Tables holds one table for each column that the file claims to be right.
	Tables []Table
	// Notes say what holds numbers and is not read, and what else a user should know.
	Notes []string
	// Doubt, unless nil, speaks against the reading, which then counts only if it matches a game.
	Doubt error

	// lasting says that asking for the reading by name does not lift the doubt.
	lasting bool
	// err is why the file, which has the shape for this reading, cannot be read so.
	err error
}

// errUnlikely is the doubt about a reading that is offered beside a likelier one.
var errUnlikely = errors.New("its shape does not say how to read it; add a header such as heap,value")

func newReading(name, words string, t Table, err error) Reading {
	return Reading{Name: name, Words: words, Tables: []Table{t}, err: err}
}

// Kind is that of all the reading's tables.
func (r Reading) Kind() Kind { return r.Tables[0].Kind }

// Label names the reading, with the flags that ask for it.
func (r Reading) Label() string { return r.Words + " (" + r.flags() + ")" }

// flags are those that ask for this reading.
func (r Reading) flags() string {
	if column := r.Tables[0].Column; column > 0 && len(r.Tables) == 1 {
		return fmt.Sprintf("--as %s --column %d", r.Name, column)
	}
	return "--as " + r.Name
}

func (r Reading) doubted(why error) Reading {
	r.Doubt = cmp.Or(r.Doubt, why)
	return r
}

func (r Reading) noted(format string, args ...any) Reading {
	r.Notes = append(slices.Clip(r.Notes), fmt.Sprintf(format, args...))
	return r
}

// as gives the same rows another meaning.
func (r Reading) as(kind Kind, name, words string) Reading {
	r.Name, r.Words, r.Tables = name, words, slices.Clone(r.Tables)
	for i := range r.Tables {
		r.Tables[i].Kind = kind
	}
	return r
}

func withNote(readings []Reading, note string) []Reading {
	for i, r := range readings {
		readings[i] = r.noted("%s", note)
	}
	return readings
}

func withDoubt(readings []Reading, why error) []Reading {
	for i, r := range readings {
		readings[i] = r.doubted(why)
	}
	return readings
}

func those(readings []Reading, wanted func(Reading) bool) []Reading {
	return slices.DeleteFunc(slices.Clone(readings), func(r Reading) bool { return !wanted(r) })
}

// File is the ways to read a file.
type File struct {
	// Readings start with those that are not in doubt.
	Readings []Reading
	// Refusal is set if all are in doubt. It is the answer unless one matches a game.
	Refusal error
	name    string
}

// choose keeps the readings that work and that the options allow.
func choose(name string, readings []Reading, opt Options) (*File, error) {
	readings, err := narrow(readings, opt)
	if err != nil {
		return nil, unusable(name, err)
	}
	likely := those(readings, func(r Reading) bool { return r.err == nil && r.Doubt == nil })
	doubted := those(readings, func(r Reading) bool { return r.err == nil && r.Doubt != nil })
	f := &File{Readings: append(likely, doubted...), name: name}
	if len(likely) == 0 {
		f.Refusal = unusable(name, cmp.Or(readings[0].err, readings[0].Doubt))
	}
	if len(f.Readings) == 0 {
		return nil, f.Refusal
	}
	return f, nil
}

func narrow(readings []Reading, opt Options) ([]Reading, error) {
	first := readings[0]
	if opt.As != "" {
		if readings = named(readings, opt.As); len(readings) == 0 {
			return nil, cmp.Or(first.err, fmt.Errorf("it does not have the shape for --as %s, but reads as %s; leave --as out", opt.As, first.Words))
		}
	}
	if opt.Column > 0 {
		if readings = inColumn(readings, opt.Column); len(readings) == 0 {
			return nil, cmp.Or(first.err, fmt.Errorf("it has no choice of columns with values or counts in column %d; columns are numbered from 1", opt.Column))
		}
	}
	if opt.From == nil {
		return readings, nil
	}
	if *opt.From >= farHeap {
		return nil, errors.New("--from must be below 2^62")
	}
	if readings = those(readings, func(r Reading) bool { return r.Kind() == List }); len(readings) == 0 {
		return nil, cmp.Or(first.err, errors.New("--from is for a bare list of values, which it is not; leave it out"))
	}
	for i, r := range readings {
		readings[i] = r.from(*opt.From)
	}
	return readings, nil
}

// from numbers a list, whose rows must be its own.
func (r Reading) from(heap uint64) Reading {
	for i := range r.Tables[0].Rows {
		r.Tables[0].Rows[i].Key += heap
	}
	return r.as(Values, r.Name, r.Words)
}

// named returns the readings that --as asks for. Values and counts overrule a header too.
func named(readings []Reading, name string) []Reading {
	asked := those(readings, func(r Reading) bool { return r.Name == name })
	switch first := readings[0]; {
	case len(asked) > 0:
	case name == asCounts:
		return []Reading{first.as(Counts, name, countsWords)}
	case name == asValues && first.Kind() == Counts:
		return []Reading{first.as(Values, name, valuesWords)}
	case name == asValues:
		return readings
	}
	if slices.ContainsFunc(asked, func(r Reading) bool { return r.Doubt == nil }) {
		return asked
	}
	for i, r := range asked {
		if !r.lasting {
			asked[i].Doubt = nil
		}
	}
	return asked
}

func inColumn(readings []Reading, column int) (kept []Reading) {
	for _, r := range readings {
		if i := slices.IndexFunc(r.Tables, func(t Table) bool { return t.Column == column }); i >= 0 {
			if r.Tables = r.Tables[i : i+1]; !r.lasting {
				r.Doubt = nil
			}
			kept = append(kept, r)
		}
	}
	return kept
}

// Values returns the one likely reading that gives the values of heaps, with one table, for a
// caller that has no game to try them against. If two differ, the error names both.
func (f *File) Values() (Reading, error) {
	if f.Refusal != nil {
		return Reading{}, f.Refusal
	}
	var found []Reading
	for _, r := range f.Readings {
		for _, t := range r.Tables {
			same := func(other Reading) bool { return sameEntries(other.Tables[0], t) }
			if r.Doubt == nil && (t.Kind == List || t.Kind == Values) && !slices.ContainsFunc(found, same) {
				one := r
				one.Tables = []Table{t}
				found = append(found, one)
			}
		}
	}
	switch len(found) {
	case 0:
		return Reading{}, fmt.Errorf("%s is %s, which has no period; give a b-file or a list of values", f.name, f.Readings[0].Words)
	case 1:
		return found[0], nil
	}
	var ways []string
	for _, r := range found[:min(len(found), 4)] {
		ways = append(ways, "as "+r.Label())
	}
	return Reading{}, unusable(f.name, fmt.Errorf("it reads %s, and nothing decides; say which", strings.Join(ways, " or ")))
}

func sameEntries(a, b Table) bool {
	return slices.EqualFunc(a.Rows, b.Rows, func(x, y Row) bool { return x.Key == y.Key && x.Number == y.Number })
}

// Account returns the sentences that say how the file was read. A plain list or b-file goes without
// saying, unless it was tried among others.
func (f *File) Account(r Reading, tried bool) []string {
	if plain := r.Words == listWords || r.Words == valuesWords || r.Words == countsWords; plain && (!tried || len(f.Readings) == 1 && r.Doubt == nil) {
		return r.Notes
	}
	return append([]string{"Read as " + r.Words + "."}, r.Notes...)
}
