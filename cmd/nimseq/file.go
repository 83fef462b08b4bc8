package main

import (
	"fmt"
	"math"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/report"
	"nimseq/cmd/nimseq/internal/table"
)

func asFlag(readings []string) cli.Flag {
	return choiceFlag("as", "", "take only this `READING` of a file", readings...)
}

func columnFlag() cli.Flag {
	return positiveFlag("column", "of several columns in a file, read column `C`, counting from 1")
}

func saysHowToRead(c *cli.Context) bool {
	return c.IsSet("as") || c.IsSet("from") || c.IsSet("column")
}

func errNotAFile(t target) error {
	return fmt.Errorf("--as, --from and --column say how to read a file, which %s is not; leave them out", t)
}

// readFile returns the readings of a file that --as, --from and --column allow.
func readFile(c *cli.Context, file target) (*table.File, error) {
	column := int(min(flagValue[uint64](c, "column"), math.MaxInt32))
	return table.ReadFile(file.path, table.Options{As: flagValue[string](c, "as"), Column: column, From: countIfSet(c, "from")})
}

// periodOfFile says on standard error what it leaves out of the file, so that JSON stays one object.
func periodOfFile(c *cli.Context, file target) (*report.Report, error) {
	f, err := readFile(c, file)
	if err != nil {
		return nil, err
	}
	reading, err := f.Values()
	if err != nil {
		return nil, err
	}
	t, err := reading.Tables[0].Below(flagValue[uint64](c, "heaps"))
	if err != nil {
		return nil, err
	}
	r, err := report.FromList(t, file.String())
	if err != nil {
		return nil, err
	}
	for _, note := range f.Account(reading, false) {
		say(c.App.ErrWriter, fmt.Sprintf("%s: %s", file, note))
	}
	return r, nil
}
