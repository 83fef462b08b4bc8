package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/cmd/nimseq/internal/page"
	"nimseq/cmd/nimseq/internal/report"
	"nimseq/engine/archive"
)

func htmlFlag() cli.Flag {
	return &cli.StringFlag{Name: "html", Usage: "also write a page with pictures to `FILE`"}
}

func figuresFlag() cli.Flag {
	return &cli.StringFlag{Name: "figures", Usage: "also write each chart as SVG and PDF, for print, into `DIR`"}
}

// wantsPictures reports whether the result needs the values that a page or a figure shows.
func wantsPictures(c *cli.Context) bool { return c.IsSet("html") || c.IsSet("figures") }

// checkOutputs refuses, before the work, an --html or --figures that could not be written after it.
func checkOutputs(c *cli.Context) error {
	if c.IsSet("figures") {
		if err := canMakeDir(c.String("figures")); err != nil {
			return fmt.Errorf("cannot write the figures into %s: %w", c.String("figures"), err)
		}
	}
	if !c.IsSet("html") {
		return nil
	}
	path := c.String("html")
	if holdsOtherData(path) {
		return fmt.Errorf("%s exists and is not a page, so it is left alone; choose a name that ends in .html", path)
	}
	if err := canWrite(path); err != nil {
		return fmt.Errorf("cannot write the page: %w", err)
	}
	return nil
}

// canWrite tries a file, and leaves it as it was.
func canWrite(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil // To open a pipe and close it would end its reader.
	}
	isNew := err != nil
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil || !isNew {
		return err
	}
	// The path may be a link that led nowhere, which is to stay.
	made, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return os.Remove(made)
}

// canMakeDir tries a directory, or the nearest one above it that exists, and leaves it as it was.
func canMakeDir(dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return canMakeDir(filepath.Dir(dir))
	}
	trial, err := os.MkdirTemp(dir, ".nimseq")
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	} else if err != nil {
		return err
	}
	return os.Remove(trial)
}

// holdsOtherData keeps a slip such as --html runs/grundy/save-a from destroying a file.
func holdsOtherData(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".htm") {
		return false
	}
	if info.Size() > page.MaxSize {
		return true
	}
	old, err := os.ReadFile(path)
	return err != nil || !bytes.HasPrefix(old, []byte("<!DOCTYPE html>"))
}

// readStrips fetches the values that the page shows.
func readStrips(c *cli.Context, snap *checkpoint.Snapshot, r *report.Report) error {
	slow := time.AfterFunc(3*time.Second, func() {
		say(c.App.ErrWriter, "fetching the values that the page shows; dropped ones are computed again")
	})
	defer slow.Stop()
	add := func(s *page.Span, values []uint16) {
		for _, v := range values {
			s.Values = append(s.Values, uint32(v))
		}
	}
	read := func(s *page.Span, heaps report.Range) error {
		s.From = heaps.From
		warn := func(d *checkpoint.Damage) { say(c.App.ErrWriter, d.Error()+"; computing its values again") }
		return archive.Open(snap, tuningOf(c).Resolve(snap.Memory), warn).Each(c.Context, heaps.From, heaps.To, func(_ uint64, values []uint16) error {
			add(s, values)
			return nil
		})
	}
	if err := read(&r.Opening, report.Range{To: min(r.Heaps, report.OpeningShown)}); err != nil {
		return err
	}
	if r.Period != nil {
		if err := read(&r.Repeat, r.RepeatRange()); err != nil {
			return err
		}
	}
	later := r.LaterRange()
	// The newest values lie in the save's window, which spares a replay from the last restart point.
	newest := make([]uint16, later.To-later.From)
	if snap.ReadNewest(later.From, newest) {
		r.Later.From = later.From
		add(&r.Later, newest)
		return nil
	}
	return read(&r.Later, later)
}

// printReport gives the result of run or period as --html, --figures and --json ask. The result
// is printed even if its pictures cannot be written.
func printReport(c *cli.Context, r *report.Report) error {
	return cmp.Or(writePictures(c, r), printResult(c, r))
}

func writePictures(c *cli.Context, r *report.Report) error {
	if err := checkOutputs(c); err != nil {
		return err
	}
	return writePicturesTo(c.String("html"), c.String("figures"), r)
}

// writePicturesTo writes a report's page and its figures, each unless its path is empty.
func writePicturesTo(pagePath, figuresDir string, r *report.Report) error {
	if pagePath != "" {
		var html bytes.Buffer
		if err := r.WriteHTML(&html, release()); err != nil {
			return err
		}
		if err := checkpoint.WriteFile(pagePath, html.Bytes()); err != nil {
			return fmt.Errorf("cannot write the page: %w", err)
		}
	}
	if figuresDir == "" {
		return nil
	}
	return writeFigures(figuresDir, r.Figures)
}

func writeFigures(dir string, draw func() ([]page.File, error)) error {
	files, err := draw()
	if err == nil {
		err = os.MkdirAll(dir, 0o777)
	}
	for _, f := range files {
		if err == nil {
			err = checkpoint.WriteFile(filepath.Join(dir, f.Name), f.Data)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot write the figures: %w", err)
	}
	return nil
}
