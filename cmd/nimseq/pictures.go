package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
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
	isPage := func(old []byte) bool { return bytes.HasPrefix(old, []byte("<!DOCTYPE html>")) }
	if !strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".htm") && holdsOtherData(path, page.MaxSize, isPage) {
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
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err) // The name of the trial would mean nothing to the user.
	}
	return os.Remove(trial)
}

// holdsOtherData keeps a slip such as --html runs/grundy/save-a from destroying a file. One that may be
// replaced has at most `largest` bytes, and passes isOurs.
func holdsOtherData(path string, largest int64, isOurs func([]byte) bool) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return false
	}
	if info.Size() > largest {
		return true
	}
	old, err := os.ReadFile(path)
	return err != nil || !isOurs(old)
}

// readStrips fetches the values that the page shows.
func readStrips(c *cli.Context, snap *checkpoint.Snapshot, r *report.Report) error {
	slow := time.AfterFunc(3*time.Second, func() {
		say(c.App.ErrWriter, "fetching the values that the page shows; dropped ones are computed again")
	})
	defer slow.Stop()
	warn := func(d *checkpoint.Damage) { say(c.App.ErrWriter, d.Error()+"; computing its values again") }
	return r.Fetch(func(heaps report.Range) ([]uint32, error) {
		// The newest values lie in the save's window, which spares a replay from the last restart point.
		newest := make([]uint16, heaps.To-heaps.From)
		if heaps.From > 0 && snap.ReadNewest(heaps.From, newest) {
			return report.Widen(nil, newest), nil
		}
		var wide []uint32
		err := archive.Open(snap, tuningOf(c).Resolve(snap.Memory), warn).Each(c.Context, heaps.From, heaps.To, func(_ uint64, values []uint16) error {
			wide = report.Widen(wide, values)
			return nil
		})
		return wide, err
	})
}

func writePictures(c *cli.Context, r *report.Report) error {
	if err := checkOutputs(c); err != nil || !wantsPictures(c) {
		return err
	}
	return writePicturesTo(c.String("html"), c.String("figures"), r.Page(release()))
}

// pictures are those of one game, or those across many.
type pictures interface {
	Write(io.Writer) error
	Figures() ([]page.File, error)
}

// writePicturesTo writes a page and its figures, each unless its path is empty.
func writePicturesTo(pagePath, figuresDir string, p pictures) error {
	if pagePath != "" {
		var html bytes.Buffer
		if err := p.Write(&html); err != nil {
			return err
		}
		if err := checkpoint.WriteFile(pagePath, html.Bytes()); err != nil {
			return fmt.Errorf("cannot write the page: %w", err)
		}
	}
	if figuresDir == "" {
		return nil
	}
	files, err := p.Figures()
	if err == nil {
		err = os.MkdirAll(figuresDir, 0o777)
	}
	for _, f := range files {
		if err == nil {
			err = checkpoint.WriteFile(filepath.Join(figuresDir, f.Name), f.Data)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot write the figures: %w", err)
	}
	return nil
}
