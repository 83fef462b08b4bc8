package arithmetic

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"nimseq/engine/game"
	"nimseq/engine/internal/periodic"
)

// Few false periods last through Austin's window, so values alone hardly test its other conditions.
// Here they are held against their wording in docs/proofs.md, option by option.
func TestAustinsConditionsAreThoseOfTheTheorem(t *testing.T) {
	games := slices.Concat(spellAll("0.???", hexadecimal), spellAll("0.?[?]", hexadecimal), spellAll("4.?[??]", octal),
		spellAll("0.?[?]", marked), spellAll("4!.?[?]", marked), spellAll("0.??", marked))
	if !*wide {
		rand.New(rand.NewPCG(16, 4)).Shuffle(len(games), func(i, j int) { games[i], games[j] = games[j], games[i] })
		games = games[:300]
	}
	outcomes := map[[2]bool]int{}
	for _, text := range append(games, "0.3F", "0.209", "0.[4!]", "0.FF") {
		g := mustParse(t, text)
		if !Covers(g) || !g.Splits() {
			continue
		}
		values := g.Values(90)
		p, _ := periodic.Observe(values)
		for times := 1; times <= 2 && p.Saltus > 0; times++ {
			from, length, _ := g.Cycle()
			c := claim{moves: g.ThroughCycle(), cycleFrom: int(from), cycle: int(length),
				values: values, start: max(int(p.Preperiod), 1), period: times * int(p.Period), saltus: times * int(p.Saltus)}
			w := window{claim: &c, heaps: 3*c.start + 7*c.period + c.cycleFrom, block: uint(c.saltus & -c.saltus)}
			if w.heaps > len(values) {
				continue
			}
			got := [2]bool{w.hasWitnesses(t.Context()), w.hasNoRival(t.Context())}
			want := [2]bool{witnessesByOptions(g, w), noRivalByOptions(mustParse(t, strings.ReplaceAll(text, "!", "")), w)}
			if outcomes[got]++; got != want {
				t.Errorf("%s with %d periods: witnesses and no rival are %v, want %v", text, times, got, want)
			}
		}
	}
	if t.Log(outcomes); outcomes[[2]bool{true, false}] == 0 || outcomes[[2]bool{false, true}] == 0 {
		t.Errorf("each condition should fail alone in some game: %v", outcomes)
	}
}

func witnessesByOptions(g game.Game, w window) bool {
	for n := w.heaps - 2*w.period; n < w.heaps; n++ {
		unequal := map[int]bool{}
		for m := range g.Moves(uint64(n)) {
			unequal[int(m.Removed)] = m.Unequal
		}
		witnessed := map[uint32]bool{}
		for parts := range g.Options(uint64(n)) {
			removed, v := n, uint32(0)
			for _, part := range parts {
				removed, v = removed-int(part), v^w.values[part]
			}
			// The light set is all the parts but one, or all of them.
			for other := range len(parts) + 1 {
				light, xor := slices.Clone(parts), v
				if other < len(parts) {
					light, xor = slices.Delete(light, other, other+1), v^w.values[parts[other]]
				}
				lasting := removed >= w.cycleFrom || len(light) == 2 && int(light[0]) >= w.start
				if len(light) <= 2 && uint(xor) < w.block && (len(parts) < 3 || !unequal[removed]) && (lasting || int(v) >= 2*w.saltus) {
					witnessed[v] = true
				}
			}
		}
		for v := range max(w.values[n], uint32(2*w.saltus)) {
			if !witnessed[v] {
				return false
			}
		}
	}
	return true
}

func noRivalByOptions(unmarked game.Game, w window) bool {
	block := uint32(w.block)
	inFirstPeriod := func(part uint64) bool { return w.start <= int(part) && int(part) < w.start+w.period }
	for n := range w.heaps {
		for parts := range unmarked.Options(uint64(n)) {
			var high, low uint32
			for _, part := range parts {
				high, low = high+w.values[part]/block, low^w.values[part]%block
			}
			if sum := high*block + low; sum >= w.values[n] && (sum-w.values[n])%(2*block) == 0 && slices.ContainsFunc(parts, inFirstPeriod) {
				return false
			}
		}
	}
	return true
}
