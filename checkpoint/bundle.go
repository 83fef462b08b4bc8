package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
)

// Bundle says what Export wrote.
type Bundle struct {
	// Size is the bytes of all its files.
	Size   uint64 `json:"size"`
	Files  int    `json:"files"`
	Points int    `json:"restart_points"`
}

// Export writes a bundle into a new or empty directory: a run directory of a few files with the records,
// the newest state, the certificate, and as many evenly spread restart points as fit in limit bytes.
// It fails with a *FullError if the limit is too small for the rest.
func (s *Snapshot) Export(ctx context.Context, dir string, limit uint64) (Bundle, error) {
	fsys := Dir(dir)
	if isRun, err := survey(fsys, dir); err != nil {
		return Bundle{}, err
	} else if isRun {
		return Bundle{}, &Refusal{dir, "already holds a run; choose a new directory"}
	}
	files, points, err := s.bundle(ctx, limit)
	if err != nil {
		return Bundle{}, err
	}
	b := Bundle{Files: len(files), Points: points}
	for _, f := range files {
		b.Size += uint64(len(f.data))
	}
	if err := writeAll(fsys, files); err != nil {
		for _, f := range slices.Backward(files) {
			_ = fsys.Remove(f.name) // The error that counts is the first.
			_ = fsys.Remove(path.Dir(f.name))
		}
		return Bundle{}, fmt.Errorf("cannot write the bundle %s: %w", dir, err)
	}
	return b, nil
}

type namedFile struct {
	name string
	data []byte
}

func writeAll(fsys FS, files []namedFile) error {
	for _, f := range files {
		if err := fsys.Mkdir(path.Dir(f.name)); err != nil {
			return err
		}
		if err := writeFile(fsys, f.name, f.data); err != nil {
			return err
		}
		if err := fsys.SyncDir(path.Dir(f.name)); err != nil {
			return err
		}
	}
	return nil
}

// bundle returns the files of a bundle in the order to write them, and its number of restart points.
func (s *Snapshot) bundle(ctx context.Context, limit uint64) ([]namedFile, int, error) {
	out := s.Save
	out.alone, out.Points = true, nil
	files, err := s.bundlePrefix(&out)
	if err != nil {
		return nil, 0, err
	}
	if len(out.Certificate) > 0 {
		files = append(files, namedFile{CertificateFile, out.Certificate})
	}
	save, err := out.encode()
	if err != nil {
		return nil, 0, err
	}
	fixed := uint64(len(save)+len(out.identity())) + totalSize(out.Values) + uint64(len(out.Certificate))
	if fixed > limit {
		return nil, 0, &FullError{Need: fixed}
	}
	var pack []byte
	if out.Points, pack, err = s.bundlePoints(ctx, limit-fixed); err != nil {
		return nil, 0, err
	}
	if len(pack) > 0 {
		files = append(files, namedFile{packFile, pack})
	}
	if save, err = out.encode(); err != nil {
		return nil, 0, err
	}
	return append(files, namedFile{saveFiles[0], save}, namedFile{identityFile, out.identity()}), len(out.Points), nil
}

// bundlePrefix returns the files of just the values that the save and its restart points stand on.
func (s *Snapshot) bundlePrefix(out *Save) ([]namedFile, error) {
	var files []namedFile
	needed := s.prefixNeeded()
	stored, _ := s.prefixFiles(needed)
	out.Values = nil
	for _, f := range stored {
		values, err := s.ReadValues(f)
		if err != nil {
			return nil, err
		}
		values = values[:min(f.To, needed)-f.From]
		entry, data := sealValues(s.ID, f.From, pack(fastest(s.Threads), values), uint64(len(values)))
		out.Values, files = append(out.Values, entry), append(files, namedFile{entry.Name, data})
	}
	return files, nil
}

// windowMargin is what a bundle keeps of a window beyond the last rare heap and the deepest witness.
const windowMargin = 4096

// bundlePoints packs as many restart points as fit. Their windows are cut to what the whole run turned out to need.
func (s *Snapshot) bundlePoints(ctx context.Context, room uint64) (points []File, pack []byte, err error) {
	keep := uint64(maxPacked)
	if s.Sparse {
		keep = min(s.Depth, keep) + windowMargin
	}
	// A first choice goes by a low estimate of the sizes, so that few are read in vain.
	points = slices.Clone(s.Points)
	for i, f := range points {
		points[i].Size = uint64(0.9 * float64(f.Size) * min(1, float64(keep)/float64(max(f.To-f.From, 1))))
	}
	var cut []File
	files := map[uint64][]byte{}
	for _, f := range fitPoints(points, s.Heaps, room) {
		packed, err := s.cutPoint(s.Points[slices.IndexFunc(s.Points, func(p File) bool { return p.To == f.To })], keep)
		if errors.Is(err, ErrThinned) {
			continue
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, nil, err
		}
		f, files[f.To] = sealPoint(s.ID, packed)
		cut = append(cut, f)
	}
	points = fitPoints(cut, s.Heaps, room)
	for i, f := range points {
		points[i].Name, points[i].Offset = packFile, uint64(len(pack))
		pack = append(pack, files[f.To]...)
	}
	return points, pack, nil
}

// fitPoints thins restart points evenly until they fit, with their entries in the save.
func fitPoints(points []File, end, room uint64) []File {
	for totalSize(points)+entryBound*uint64(len(points)) > room {
		i := leastMissed(points, end)
		points = slices.Delete(points, i, i+1)
	}
	return points
}

// cutPoint reads a restart point and shortens its window, though not to less than its rare heaps need.
func (s *Snapshot) cutPoint(f File, keep uint64) (packedState, error) {
	p, err := s.packedPoint(f)
	if err != nil || !p.Sparse {
		return p, err
	}
	if len(p.Rare) > 0 {
		keep = max(keep, p.Rare[len(p.Rare)-1].Heap+windowMargin)
	}
	tail := make([]uint16, p.tailLength())
	if err := unpack(tail, p.tail, s.Threads); err != nil {
		return p, f.damage(err)
	}
	enc := fastest(s.Threads)
	if p.window = min(p.window, max(keep, p.Depth+windowMargin)); p.window <= 1<<17 {
		enc = smallest()
	}
	p.tail = pack(enc, tail[uint64(len(tail))-p.tailLength():])
	return p, nil
}
