package game

import (
	"errors"
	"fmt"
	"strings"
)

// maxFamily is the most codes that a pattern may stand for: those of ?.?????.
const maxFamily = 1 << 16

// IsPattern reports whether text is meant as a family of codes, for Family to read.
func IsPattern(text string) bool { return strings.Contains(text, "?") }

// Family returns, in numerical order, the games of a pattern such as 0.1?? or ?.????.
// A ? is any octal digit, or before the point 0 or 4. The code with no move is left out.
func Family(pattern string) ([]Game, error) {
	games, err := family(points.Replace(strings.ToUpper(strings.TrimSpace(pattern))))
	if err != nil {
		return nil, fmt.Errorf("%s is not a family of games: %w", quote(pattern), err)
	}
	return games, nil
}

func family(pattern string) ([]Game, error) {
	lead, _, hasPoint := strings.Cut(pattern, ".")
	if !hasPoint || len(strings.TrimRight(lead, "!")) > 1 {
		return nil, errors.New("write a code with ? for any digit, as in 0.1?? or ?.????")
	}
	codes := []string{pattern}
	for at, c := range pattern {
		if c != '?' {
			continue
		}
		choices := "01234567"
		if at < len(lead) {
			choices = "04"
		}
		if len(codes)*len(choices) > maxFamily {
			return nil, errors.New("it may hold at most 65,536 codes, as ?.????? does; fix some of its digits")
		}
		var filled []string
		for _, code := range codes {
			for _, d := range choices {
				filled = append(filled, code[:at]+string(d)+code[at+1:])
			}
		}
		codes = filled
	}
	var games []Game
	for _, code := range codes {
		g, err := parseCode(code)
		if err != nil {
			return nil, err
		}
		if g.Leaves() != 0 {
			games = append(games, g)
		}
	}
	return games, nil
}
