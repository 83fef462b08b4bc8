package sequence

import (
	"context"

	"nimseq/engine"
	"nimseq/engine/game"
)

func findPeriod(context.Context, game.Game, uint64, Options) (preperiod, period uint64, err error) {
	return 0, 0, nil
}

func provedIn(*engine.Report) (preperiod, period uint64) { return 0, 0 }
