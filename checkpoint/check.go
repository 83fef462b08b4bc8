package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"slices"
)

// Check reads every file and returns all the damage, that which Open found included.
// Open has checked the chain of records already. Only a replay checks the values themselves.
func (s *Snapshot) Check(ctx context.Context) ([]*Damage, error) { return s.check(ctx, math.MaxUint64) }

// Glance is Check for files that are missing or have the wrong length, and so is quick on any run.
func (s *Snapshot) Glance(ctx context.Context) ([]*Damage, error) { return s.check(ctx, 0) }

// inspected is the bytes that Inspect reads, which is more than a bundle has by default.
const inspected = 8 << 20

// Inspect is Open with all the Damage that shows at once: it reads the first few megabytes of files, and
// glances at the others. Every form of a report starts from it, and so judges a run alike.
func Inspect(ctx context.Context, path string) (*Snapshot, error) {
	s, err := Open(path)
	if err != nil {
		return nil, err
	}
	s.Damage, err = s.check(ctx, inspected)
	return s, err
}

// check reads files as long as they fit in so many bytes, and asks only for the length of the others.
func (s *Snapshot) check(ctx context.Context, bytes uint64) ([]*Damage, error) {
	look := func(kind byte, f File) error {
		if f.Size <= bytes {
			bytes -= f.Size
		} else if info, err := fs.Stat(s.fsys, f.Name); err == nil && s.fits(f, uint64(info.Size())) {
			return nil
		}
		_, err := s.read(kind, f)
		return err
	}
	found := slices.Clone(s.Damage)
	note := func(err error) error {
		if damage, ok := errors.AsType[*Damage](err); ok {
			found = append(found, damage)
		} else if err != nil && !errors.Is(err, ErrThinned) {
			return err
		}
		return ctx.Err()
	}
	for i, f := range slices.Concat(s.Values, s.Points) {
		kind := byte(kindValues)
		if i >= len(s.Values) {
			kind = kindPoint
		}
		if err := note(look(kind, f)); err != nil {
			return found, err
		}
	}
	err := note(s.checkCertificate())
	return found, err
}

// ReadCertificate returns CertificateFile from the disk, as UTF-8. Check holds it against the save's copy.
func (s *Snapshot) ReadCertificate() ([]byte, error) {
	text, err := readText(s.fsys, CertificateFile, maxIndex)
	if isDamage(err) {
		return nil, &Damage{File: CertificateFile, Problem: err.Error()}
	}
	return text, err
}

func (s *Snapshot) checkCertificate() error {
	if len(s.Certificate) == 0 {
		return nil
	}
	text, err := s.ReadCertificate()
	if err == nil && !sameJSON(text, s.Certificate) {
		return &Damage{File: CertificateFile, Problem: "is not the certificate that the run issued"}
	}
	return err
}
