package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"testing"

	"nimseq/checkpoint"
	"nimseq/engine/period"
)

// forgeProof puts a proof into a save, with good checksums, and with its certificate if that is not nil.
func forgeProof(t *testing.T, dir string, proof, certificate *period.Certificate) {
	t.Helper()
	store, err := checkpoint.Acquire(checkpoint.Dir(dir), checkpoint.Claim{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	ledger := store.Snapshot().Clone()
	line, rest, _ := bytes.Cut(ledger.Watch, []byte("\n"))
	var notes map[string]json.RawMessage
	if err := json.Unmarshal(line, &notes); err != nil {
		t.Fatal(err)
	}
	notes["proof"], _ = json.Marshal(proof)
	line, _ = json.Marshal(notes)
	ledger.Watch = append(append(line, '\n'), rest...)
	if certificate != nil {
		ledger.Certificate = certificate.Bytes()
	}
	if err := store.Amend(ledger); err != nil {
		t.Fatal(err)
	}
}

func guySmith(code string, preperiod, p uint64) *period.Certificate {
	end := 2*preperiod + p + uint64(len(code)-len("0."))
	return &period.Certificate{Game: code, Preperiod: preperiod, Period: p, Kind: period.GuySmith, Start: preperiod, End: end, Heaps: end + p}
}

func TestFalseProofIsNotBelieved(t *testing.T) {
	for name, c := range map[string]struct {
		heaps       uint64
		proof       *period.Certificate
		certificate bool
		words       string
	}{
		"in the watch alone":  {5000, guySmith("0.16", 100, 7), false, "disagree"},
		"on stored values":    {5000, guySmith("0.16", 100, 7), true, "period 7 from heap 100, but"},
		"on dropped values":   {300_000, guySmith("0.106", 140_000, 8), true, "period 8 from heap 140000, but"},
		"too early a start":   {1000, guySmith("0.77", 70, 12), true, "period 12 from heap 70, but"},
		"in place of another": {1000, guySmith("0.77", 71, 6), false, "disagree"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := configFor(t, c.proof.Game, c.heaps)
			if c.heaps > 1<<16 {
				cfg.pace = storingNothing
			}
			honest := mustRun(t, cfg)
			if (honest.Proved != nil) != (honest.ProofSample > 0) {
				t.Errorf("%d pairs were compared for %+v", honest.ProofSample, honest.Proved)
			}
			certificate := c.proof
			if !c.certificate {
				certificate = nil
			}
			forgeProof(t, cfg.Dir, c.proof, certificate)

			_, reading := ReadReport(cfg.Dir)
			_, running := cfg.run(t.Context())
			for _, err := range []error{reading, running} {
				if bad, ok := errors.AsType[*SaveError](err); !ok || !bad.FalseProof {
					t.Fatalf("got %v", err)
				}
				mustBlame(t, err, CauseDamage, c.words)
			}
			if mended, err := RepairRun(t.Context(), cfg.Config); err != nil || len(mended.Mended) == 0 {
				t.Fatalf("mended %v, %v", mended, err)
			}
			if again := mustRun(t, cfg); again.Totals.Digest != honest.Totals.Digest || !reflect.DeepEqual(again.Proved, honest.Proved) {
				t.Errorf("after a repair the run finds %+v", again.Proved)
			}
		})
	}
}
