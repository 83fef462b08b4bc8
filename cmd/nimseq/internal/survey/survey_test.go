package survey

import (
	"errors"
	"testing"

	"nimseq/engine"
	"nimseq/engine/budget"
	"nimseq/engine/game"
)

func TestGamesShareOneBudget(t *testing.T) {
	const heaps = 1 << 20
	var games []game.Game
	for _, name := range []string{"kayles", "S(powers of two)", "0.137"} {
		g, err := game.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		games = append(games, g)
	}
	_, err := Run(t.Context(), games, heaps, engine.Tuning{Memory: budget.MinMemory}, func(uint64) {})
	short, ok := errors.AsType[*budget.ShortError](err)
	if !ok || short.Have != budget.MinMemory {
		t.Fatalf("with the least memory: %v", err)
	}
	s, err := Run(t.Context(), games, heaps, engine.Tuning{Memory: short.Need}, func(uint64) {})
	if err != nil || s.Totals.All.Games != 3 || s.Rows[1].Heaps != heaps {
		t.Errorf("with the %d bytes that it asked for: %v", short.Need, err)
	}
}

func TestRowsCountAgainstTheBudget(t *testing.T) {
	games, err := game.Family("?.???")
	if err != nil {
		t.Fatal(err)
	}
	_, err = Run(t.Context(), games, 100, engine.Tuning{Memory: budget.MinMemory}, func(uint64) { t.Error("a game was examined") })
	if short, ok := errors.AsType[*budget.ShortError](err); !ok || short.Need <= budget.MinMemory {
		t.Errorf("got %v", err)
	}
}
