package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/engine/period"
	"nimseq/engine/sequence"
)

// largestCertificate is well above the size of any certificate file.
const largestCertificate = 1 << 20

// checkCertificateFlag refuses, before the work, a --certificate that could not be written after it.
func checkCertificateFlag(c *cli.Context, t target) error {
	path := c.String("certificate")
	isOfGame := func(text []byte) bool {
		old, err := period.ParseCertificate(text)
		return err == nil && old.Game == t.game.String()
	}
	switch {
	case path == "":
		return nil
	case t.path != "":
		return errors.New("--certificate needs a game: values without a rule prove no period")
	case holdsOtherData(path, largestCertificate, isOfGame):
		return fmt.Errorf("%s exists and is no certificate of %s, so it is left alone; choose another name", path, t)
	}
	if err := canWrite(path); err != nil {
		return fmt.Errorf("cannot write the certificate: %w", err)
	}
	return nil
}

// writeCertificate writes the file of --certificate, or says that there is no proof to write.
func writeCertificate(c *cli.Context, proof *sequence.Proof) error {
	path := c.String("certificate")
	switch {
	case path == "":
	case proof == nil:
		say(c.App.ErrWriter, fmt.Sprintf("no period is proved, so %s is not written", path))
	default:
		if err := checkpoint.WriteFile(path, proof.Certificate); err != nil {
			return fmt.Errorf("cannot write the certificate: %w", err)
		}
	}
	return nil
}
