package game

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// namedSet is an infinite subtraction set.
type namedSet struct {
	// names holds the canonical one first.
	names []string
	// after returns the next member after k, which is 0 or a member.
	after func(k uint64) uint64
	plan  plan
}

var namedSets = []*namedSet{
	{
		names: []string{"powers of two", "powers of 2", "pow2", "2^n", "2^k"},
		after: func(k uint64) uint64 {
			if k == 0 {
				return 1
			}
			return 2 * k
		},
		plan: plan{newDefinition, linearHeaps, "nearly linear"},
	},
	{
		names: []string{"squares", "square", "n^2", "k^2"},
		after: func(k uint64) uint64 { return k + 2*uint64(math.Round(math.Sqrt(float64(k)))) + 1 },
		plan:  plan{newDefinition, squaresHeaps, "more than linear"},
	},
	{
		names: []string{"primes", "prime"},
		after: primeAfter,
		plan:  plan{newDenseSet, denseSetHeaps, "quadratic"},
	},
}

// primeAfter tests by trial division, which for any heap that can be computed is far quicker than big.Int's test.
func primeAfter(k uint64) uint64 {
	if k < 3 {
		return max(k+1, 2)
	}
	k += 2
	for d := uint64(3); d*d <= k; d += 2 {
		if k%d == 0 {
			k, d = k+2, 1
		}
	}
	return k
}

// parseSet reads what stands between the brackets of S(...), in lower case.
func parseSet(text string) (Game, error) {
	for _, set := range namedSets {
		if slices.ContainsFunc(set.names, func(name string) bool { return squeeze(name) == squeeze(text) }) {
			return Game{set: set}, nil
		}
	}
	if squeeze(text) == "all" {
		return fromDigits([]digit{{}}, []digit{subtract}), nil
	}
	text = strings.TrimSpace(text)
	listed, others, cycle := subtract, digit{}, []digit(nil)
	if strings.HasPrefix(squeeze(text), "allbut") {
		_, text, _ = strings.Cut(text, "t")
		text = strings.TrimLeft(text, " :")
		listed, others, cycle = others, listed, []digit{subtract}
	}
	members, err := parseMembers(text)
	if err != nil {
		return Game{}, err
	}
	largest := slices.Max(members)
	if cycle != nil && largest > maxLeftOut {
		return Game{}, fmt.Errorf("a number left out of S(all but ...) may be at most %d", maxLeftOut)
	}
	head := slices.Repeat([]digit{others}, largest+1)
	head[0] = digit{}
	for _, k := range members {
		head[k] = listed
	}
	return fromDigits(head, cycle), nil
}

func parseMembers(text string) ([]int, error) {
	var members []int
	for _, field := range strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(", ;", c) }) {
		first, last, isRange := strings.Cut(field, "..")
		if !isRange {
			last = first
		}
		from, err := parseMember(first, field)
		if err != nil {
			return nil, err
		}
		to, err := parseMember(last, field)
		if err != nil {
			return nil, err
		}
		if to < from {
			return nil, fmt.Errorf("the range %d..%d is empty; write %d..%d", from, to, to, from)
		}
		if len(members)+to-from >= maxMembers {
			return nil, fmt.Errorf("a subtraction set may list at most %d numbers", maxMembers)
		}
		for k := from; k <= to; k++ {
			members = append(members, k)
		}
	}
	if len(members) == 0 {
		return nil, errors.New("the set lists no number; write it as in S(1,3,4) or S(all but 1,2)")
	}
	return members, nil
}

func parseMember(text, field string) (int, error) {
	k, err := strconv.ParseUint(text, 10, 32)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, fmt.Errorf("%s is not a number of counters; write a set as in S(1,3,4), S(1..5), "+
			"S(all but 1,2), S(powers of two), S(primes) or S(squares)", quote(field))
	case err != nil || k > maxMember:
		return 0, fmt.Errorf("a member of a subtraction set may be at most %d", maxMember)
	case k == 0:
		return 0, errors.New("a move must remove a counter, so leave 0 out of the set")
	case text[0] == '0':
		// S(1,000) is more likely a thousand than a set.
		return 0, fmt.Errorf("%s starts with 0; write numbers without leading zeros or thousands separators", quote(text))
	}
	return int(k), nil
}

// setSpelling returns the game as S(...), or "" if it is no subtraction game.
func (g Game) setSpelling() string {
	if g.set != nil {
		return "S(" + g.set.names[0] + ")"
	}
	var members []string
	next := uint64(1)
	leaveOut := func(end uint64) {
		for ; next < end; next++ {
			members = append(members, strconv.FormatUint(next, 10))
		}
		next++
	}
	allBut := slices.Equal(g.cycle, []digit{subtract})
	for _, m := range g.moves {
		switch {
		case m.digit() != subtract:
			return ""
		case allBut:
			leaveOut(m.Removed)
		default:
			members = append(members, strconv.FormatUint(m.Removed, 10))
		}
	}
	switch {
	case allBut && g.cycleFrom == 1:
		return "S(all)"
	case allBut:
		leaveOut(g.cycleFrom)
		return "S(all but " + strings.Join(members, ",") + ")"
	case len(g.cycle) == 0 && len(members) > 0:
		return "S(" + strings.Join(members, ",") + ")"
	}
	return ""
}
