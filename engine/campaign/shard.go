package campaign

import (
	"slices"
)

// deal keeps the goals of one shard, and returns the reduced forms that were dealt for the first time.
//
// The forms go round the shards like cards, in sorted order, so that the order of the arguments does not
// matter and cousins stay together. Earlier deals stand and new forms follow them, so that adding games
// moves none to another machine.
func deal(goals []Goal, shard, shards int, entries []entry) (mine []Goal, fresh []string) {
	places := map[string]int{}
	place := func(forms []string) {
		for _, name := range forms {
			if _, dealt := places[name]; !dealt {
				places[name] = len(places)
			}
		}
	}
	for _, e := range entries {
		if e.Shards == shards {
			place(e.Dealt)
		}
	}
	forms := make([]string, len(goals))
	for i, goal := range goals {
		// A journal may have dealt the standard form, whose run must stay where it is.
		form, _ := goal.Game.Standard()
		if _, dealt := places[form.String()]; !dealt {
			form, _ = form.Reduced()
		}
		forms[i] = form.String()
		if _, dealt := places[forms[i]]; !dealt {
			fresh = append(fresh, forms[i])
		}
	}
	slices.Sort(fresh)
	fresh = slices.Compact(fresh)
	place(fresh)
	for i, goal := range goals {
		if places[forms[i]]%shards == shard-1 {
			mine = append(mine, goal)
		}
	}
	return mine, fresh
}
