package hunt

import (
	"context"
	"errors"
	"fmt"

	"nimseq/engine"
	"nimseq/engine/campaign"
	"nimseq/engine/game"
	"nimseq/verify"
)

// replaySeconds is the longest that an announcement waits for its replay.
const replaySeconds = 60

// ErrRefuted says that a replay did not bear a period out.
var ErrRefuted = errors.New("its replay does not bear the period out")

// Replay checks a period from heap 0 if that takes under a minute: by the plain method if it can, and else by the engine.
func Replay(ctx context.Context, proof campaign.Proof, tuning engine.Tuning) (method string, err error) {
	g, err := game.Parse(proof.Game)
	if err != nil {
		return "", err
	}
	rule, _ := g.Octal()
	plain := verify.PlainSeconds(rule, proof.Heaps, proof.RareHeaps) <= replaySeconds
	if !plain && proof.Seconds > replaySeconds {
		return "", nil
	}
	result, err := verify.Proof(ctx, proof.Game, proof.Certificate, verify.Options{Plain: plain, Threads: tuning.Threads, Memory: tuning.Memory})
	if err != nil {
		return "", fmt.Errorf("cannot replay its period: %w", err)
	}
	if len(result.Faults) > 0 {
		return "", fmt.Errorf("%w: the certificate %s; hunt it again in a new directory, on another machine if you can", ErrRefuted, result.Faults[0].Problem)
	}
	return string(result.Method), nil
}
