package engine

import (
	"bytes"
	"fmt"

	"nimseq/checkpoint"
	"nimseq/engine/archive"
	"nimseq/engine/budget"
	"nimseq/engine/game"
	"nimseq/engine/period"
)

// savedWatch returns the game and the period watch of a save.
func savedWatch(snap *checkpoint.Snapshot) (game.Game, *period.Watch, error) {
	g, _, err := archive.GameOf(snap)
	if err != nil {
		return g, nil, err
	}
	w, err := period.LoadWatch(g, snap.Watch)
	if err == nil && w.Heaps() != snap.Heaps {
		err = fmt.Errorf("it has seen %d heaps of %d", w.Heaps(), snap.Heaps)
	}
	if err != nil {
		return g, nil, &checkpoint.Damage{File: snap.SaveFile, Problem: fmt.Sprintf("holds a period watch that is unsound (%v)", err)}
	}
	return g, w, nil
}

// checkProof holds the proof in a save, if it has one, against the rest of the save and a sample of the values.
// A checksum cannot do that, since a faulty machine or a careless tool leaves a good one. Only verify checks a proof whole.
// It returns how many pairs of values were compared, or a *SaveError.
func checkProof(snap *checkpoint.Snapshot, status period.Status, share budget.Share) (pairs uint64, err error) {
	c := status.Proved
	if c == nil && len(snap.Certificate) == 0 {
		return 0, nil
	}
	damage := func(format string, args ...any) error {
		return &SaveError{snap.Dir, &checkpoint.Damage{File: snap.SaveFile, Problem: fmt.Sprintf(format, args...)}, true}
	}
	issued, err := period.ParseCertificate(snap.Certificate)
	if err != nil || c == nil || !bytes.Equal(issued.Bytes(), c.Bytes()) {
		return 0, damage("holds a proof and a certificate that disagree")
	}
	pairs, err = status.Try(snap.Heaps, archive.Open(snap, share, archive.IgnoreDamage).Sample)
	if err != nil {
		return 0, damage("holds a proof of period %d from heap %d, but %v", c.Period, c.Preperiod, err)
	}
	return pairs, nil
}
