package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Bundle says what Export wrote.
type Bundle struct {
	// Size is the bytes of all its files, or of the zip file.
	Size   uint64 `json:"size"`
	Files  int    `json:"files"`
	Points int    `json:"restart_points"`
}

// Attachment is a file that goes into a bundle as it is, and that its save does not list.
type Attachment struct {
	Name string
	Data []byte
}

// Export writes a bundle: a run directory of a few files with the records, the newest state, the certificate, and
// as many evenly spread restart points as fit in limit bytes. It fails with a *FullError if the limit is too small
// for the rest. The path is that of a new or empty directory or, if it ends in .zip, of a new zip file.
func (s *Snapshot) Export(ctx context.Context, path string, limit uint64, attached ...Attachment) (Bundle, error) {
	e := &export{run: s, out: s.Save, to: newDestination(path), attached: attached, cache: map[File][]byte{}, room: s.memory() / 16}
	e.out.alone, e.out.Values, e.out.Points = true, nil, nil
	if err := e.to.checkFree(); err != nil {
		return Bundle{}, err
	}
	if err := e.choose(ctx, limit); err != nil {
		return Bundle{}, err
	}
	size, err := e.to.write(func(add addFile) error {
		e.add = func(name string, fill func(io.Writer) error) error {
			e.bundle.Files++
			return add(name, fill)
		}
		return e.writeFiles(ctx)
	})
	if err != nil {
		return Bundle{}, fmt.Errorf("cannot write the bundle %s: %w", path, err)
	}
	e.bundle.Size = size
	return e.bundle, nil
}

// export makes each file of a bundle once to learn its size, and again to write it unless the cache had room.
// So a bundle may be far larger than the memory.
type export struct {
	run      *Snapshot
	out      Save
	to       destination
	add      addFile
	attached []Attachment
	// cache holds files by their entries in out, and has room for so many bytes more.
	cache map[File][]byte
	room  uint64

	bundle Bundle
}

// choose lists in the bundle's save the values that it stands on, and as many restart points as fit.
func (e *export) choose(ctx context.Context, limit uint64) error {
	needed := e.run.prefixNeeded()
	stored, _ := e.run.prefixFiles(needed)
	for _, f := range stored {
		f.To = min(f.To, needed)
		entry, data, err := e.cutValues(f)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		e.out.Values = append(e.out.Values, e.remember(entry, data))
	}
	save, err := e.out.encode()
	if err != nil {
		return err
	}
	fixed := uint64(len(save)+len(e.out.identity())+len(e.out.Certificate)) + totalSize(e.out.Values)
	const smallFiles = 5 // the save, the identity, the certificate, the restart points' pack, and a zip's end
	fixed += e.to.wrapping() * uint64(smallFiles+len(e.out.Values)+len(e.attached))
	for _, a := range e.attached {
		fixed += uint64(len(a.Data))
	}
	if fixed > limit {
		return &FullError{Need: fixed}
	}

	room := limit - fixed
	// Without its trail the bundle is still whole, but going on from it starts with computing that again.
	if newest := (File{To: e.run.Heaps, Trail: e.run.state.trail}); e.run.Usable(newest) && e.weight(newest) <= room {
		room -= e.weight(newest)
		e.addTrail(newest)
	}

	// A first choice goes by a low estimate of the sizes, so that few are read in vain.
	guessed := slices.DeleteFunc(slices.Clone(e.run.Points), func(p File) bool { return !e.run.Usable(p) })
	for i, f := range guessed {
		guessed[i].Size = uint64(0.9 * float64(f.Size) * min(1, float64(e.windowKept())/float64(max(f.To-f.From, 1))))
	}
	for _, f := range e.fitPoints(guessed, room) {
		entry, data, err := e.cutPoint(f)
		if errors.Is(err, ErrThinned) {
			continue
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		e.out.Points = append(e.out.Points, e.remember(entry, data))
	}
	e.out.Points = e.fitPoints(e.out.Points, room)
	for _, p := range e.out.Points {
		e.addTrail(p)
	}
	return nil
}

func (e *export) addTrail(point File) {
	for _, f := range e.run.trailFiles(point.To, point.Trail) {
		e.out.Values = withValues(e.out.Values, f)
	}
}

func (e *export) remember(f File, data []byte) File {
	if f.Size <= e.room {
		e.cache[f], e.room = data, e.room-f.Size
	}
	return f
}

// recall returns a file that choose has listed.
func (e *export) recall(f File, cut func(File) (File, []byte, error)) (File, []byte, error) {
	if data, ok := e.cache[f]; ok {
		return f, data, nil
	}
	return cut(f)
}

func (e *export) writeFiles(ctx context.Context) error {
	for i, f := range e.out.Values {
		entry, data, err := e.recall(f, e.cutValues)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		e.out.Values[i] = entry
		if err := e.add(f.Name, writing(data)); err != nil {
			return err
		}
	}
	if len(e.out.Points) > 0 {
		if err := e.add(packFile, func(w io.Writer) error { return e.packPoints(ctx, w) }); err != nil {
			return err
		}
	}
	for _, a := range e.attached {
		if err := e.add(a.Name, writing(a.Data)); err != nil {
			return err
		}
	}
	if len(e.out.Certificate) > 0 {
		if err := e.add(CertificateFile, writing(e.out.Certificate)); err != nil {
			return err
		}
	}
	save, err := e.out.encode()
	if err != nil {
		return err
	}
	if err := e.add(saveFiles[0], writing(save)); err != nil {
		return err
	}
	return e.add(identityFile, writing(e.out.identity()))
}

// packPoints writes the restart points one after another, and lists where each lies.
func (e *export) packPoints(ctx context.Context, w io.Writer) error {
	var packed []File
	offset := uint64(0)
	for _, f := range e.out.Points {
		f, data, err := e.recall(f, e.cutPoint)
		if errors.Is(err, ErrThinned) {
			continue
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
		f.Name, f.Offset = packFile, offset
		packed, offset = append(packed, f), offset+f.Size
	}
	e.out.Points, e.bundle.Points = packed, len(packed)
	return nil
}

// cutValues makes a file of the heaps of f, from the run's file that starts with them.
func (e *export) cutValues(f File) (File, []byte, error) {
	source, _ := e.run.ValuesAt(f.From)
	packed, count, err := e.run.packedValues(source, f.From, f.To)
	if err != nil {
		return File{}, nil, err
	}
	if packed, err = e.run.codec().cut(packed, count, 0, f.To-f.From); err != nil {
		return File{}, nil, source.damage(err)
	}
	entry, data := sealValues(e.run.ID, f.From, packed, f.To-f.From)
	return entry, data, nil
}

// windowMargin is what a bundle keeps of a window beyond the last rare heap and the deepest witness.
const windowMargin = 4096

// windowKept is the length of window that the whole run turned out to need.
func (e *export) windowKept() uint64 {
	if e.run.Sparse {
		return min(e.run.Depth, maxPacked) + windowMargin
	}
	return maxPacked
}

// cutPoint makes the restart point at f.To with a shorter window, though not shorter than its rare heaps need.
func (e *export) cutPoint(f File) (File, []byte, error) {
	source := e.run.Points[slices.IndexFunc(e.run.Points, func(p File) bool { return p.To == f.To })]
	p, err := e.run.packedPoint(source)
	if err != nil {
		return File{}, nil, err
	}
	if p.Sparse {
		keep, stored, c := max(e.windowKept(), p.Depth+windowMargin), p.tailLength(), e.run.codec()
		if len(p.Rare) > 0 {
			keep = max(keep, p.Rare[len(p.Rare)-1].Heap+windowMargin)
		}
		if p.window = min(p.window, keep); p.window <= 1<<17 {
			c = c.thorough(e.run.memory())
		}
		if p.tail, err = c.cut(p.tail, stored, stored-p.tailLength(), stored); err != nil {
			return File{}, nil, source.damage(err)
		}
	}
	entry, data := sealPoint(e.run.ID, p)
	return entry, data, nil
}

// weight is the bytes that a restart point adds to the bundle, with its trail and their entries in the save.
func (e *export) weight(point File) uint64 {
	trail := e.run.trailFiles(point.To, point.Trail)
	return point.Size + totalSize(trail) + entryBound + (entryBound+e.to.wrapping())*uint64(len(trail))
}

// fitPoints thins restart points evenly until they fit. Those with a trail cost far more, so they go first.
func (e *export) fitPoints(points []File, room uint64) []File {
	total := uint64(0)
	for _, p := range points {
		total += e.weight(p)
	}
	for total > room {
		first := max(slices.IndexFunc(points, func(p File) bool { return p.Trail > 0 }), 0)
		i := first + leastMissed(points[first:], e.run.Heaps)
		total -= e.weight(points[i])
		points = slices.Delete(points, i, i+1)
	}
	return points
}
