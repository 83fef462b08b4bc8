package game

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	maxDigits  = 256       // after the point, the repeating ones included
	maxMembers = 4096      // of a subtraction set
	maxMember  = 1_000_000 // the largest of them
	maxLeftOut = 4096      // the largest number that an all-but set leaves out
	// A subtraction game with a longer code than this is spelled as a set.
	maxSetAsCode = 16
	maxDirName   = 64
)

const (
	grundyCode = "4!.0"
	hexDigits  = "0123456789ABCDEF"
)

// names holds, for each game that has one, its title and the names that stand for it, the usual one first.
var names = []struct {
	code, title string
	words       []string
}{
	{grundyCode, "Grundy's game", []string{"grundy", "grundys", "grundysgame"}},
	{"0.007", "Treblecross", []string{"treblecross"}},
	{"0.77", "Kayles", []string{"kayles"}},
	{"0.137", "Dawson's Chess", []string{"dawson", "dawsonschess"}},
	{"0.07", "Dawson's Kayles", []string{"dawsons-kayles", "dawsonkayles"}},
	{"0.6", "Officers", []string{"officers"}},
	{"0.[3]", "Nim", []string{"nim"}},
	{"4.[3]", "Lasker's Nim", []string{"lasker", "laskers", "laskersnim"}},
}

// Names lists the usual name of each game that has one, such as kayles.
func Names() (usual []string) {
	for _, name := range names {
		usual = append(usual, name.words[0])
	}
	return usual
}

var points = strings.NewReplacer("·", ".", "⋅", ".", "∙", ".", "•", ".", ",", ".")

// Parse reads a game from any of its spellings: a name, a code such as 0.007, 4!.32, 0.6[1] or
// 0.3F, or a subtraction set such as S(1,3,4), S(all but 1,2) or S(primes).
func Parse(text string) (Game, error) {
	g, err := parse(strings.ToLower(strings.TrimSpace(text)))
	if err != nil {
		return Game{}, fmt.Errorf("%s is not a game: %w", quote(text), err)
	}
	return g, nil
}

func parse(text string) (Game, error) {
	word := squeeze(text)
	for _, name := range names {
		if slices.ContainsFunc(name.words, func(w string) bool { return squeeze(w) == word }) {
			return parseCode(name.code)
		}
	}
	if set, ok := strings.CutPrefix(text, "s"); ok {
		set = strings.TrimSpace(set)
		for _, brackets := range []string{"()", "{}"} {
			if inner, ok := strings.CutPrefix(set, brackets[:1]); ok {
				if inner, ok = strings.CutSuffix(inner, brackets[1:]); !ok {
					return Game{}, fmt.Errorf("the set must end with %q", brackets[1:])
				}
				return parseSet(inner)
			}
		}
	}
	code := points.Replace(text)
	switch {
	case code == "4" || code == "4!":
		return Game{}, fmt.Errorf("without a point it is ambiguous; write 0.%s or %[1]s.0", code)
	case code != "" && len(code) < 20 && strings.Trim(code, "0123456789![]") == "":
		if len(code) > 1 && (code[0] == '0' || code[0] == '4') {
			return Game{}, fmt.Errorf("without a point it is ambiguous; write 0.%s or %c.%s", code, code[0], code[1:])
		}
		return Game{}, fmt.Errorf("without a point it is ambiguous; write 0.%s", code)
	}
	if lead, _, ok := strings.Cut(code, "."); ok && len(strings.TrimRight(lead, "!")) <= 1 {
		return parseCode(strings.ToUpper(code))
	}
	return Game{}, errors.New("write a code such as 0.007, a set such as S(1,3,4), or one of grundy, " +
		"treblecross, kayles, dawson, dawsons-kayles, officers, nim and lasker")
}

func parseCode(code string) (Game, error) {
	lead, rest, _ := strings.Cut(code, ".")
	if lead == "" {
		lead = "0"
	}
	if !strings.ContainsAny(lead[:1], "048C") {
		return Game{}, errors.New("the digit before the point must be 0 or 4 (or 8 or C in a hexadecimal code)")
	}
	if rest == "" && lead == "0" {
		return Game{}, errors.New("digits must follow the point, as in 0.007")
	}
	rest, repeating, repeats := strings.Cut(rest, "[")
	repeating, closed := strings.CutSuffix(repeating, "]")
	if repeats && (!closed || repeating == "") {
		return Game{}, errors.New("digits that repeat for ever stand last, in brackets, as in 0.6[1]")
	}
	var parts [3][]digit
	for i, text := range []string{lead, rest, repeating} {
		var err error
		if parts[i], err = parseDigits(text); err != nil {
			return Game{}, err
		}
	}
	if len(parts[1])+len(parts[2]) > maxDigits {
		return Game{}, fmt.Errorf("a code may have at most %d digits after the point", maxDigits)
	}
	return fromDigits(slices.Concat(parts[0], parts[1]), parts[2]), nil
}

func parseDigits(text string) ([]digit, error) {
	var digits []digit
	for i, c := range text {
		switch d := strings.IndexRune(hexDigits, c); {
		case d >= 0:
			digits = append(digits, digit{leaves: uint8(d)})
		case c == '!' && i > 0 && text[i-1] != '!':
			last := &digits[len(digits)-1]
			last.unequal = last.splits()
		case c == '!':
			return nil, errors.New("each ! must follow the digit whose parts it makes unequal, as in 4!.0")
		case c == '.':
			return nil, errors.New("a code has one point; write a subtraction set as in S(1,3,4)")
		default:
			return nil, fmt.Errorf("%q is not a digit; a code has 0 to 7, or up to F if it is hexadecimal", c)
		}
	}
	return digits, nil
}

// squeeze drops what people put between the words of a name.
func squeeze(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsSpace(c) || strings.ContainsRune("-_'’", c) {
			return -1
		}
		return c
	}, text)
}

// quote keeps a message to one short line, whatever was typed.
func quote(text string) string {
	if runes := []rune(text); len(runes) > 40 {
		text = string(runes[:37]) + "..."
	}
	return strconv.Quote(text)
}

// String is the canonical spelling: grundy for Grundy's game, the set for a subtraction game
// whose code would be long or endless, and otherwise the shortest code.
func (g Game) String() string {
	if set := g.setSpelling(); set != "" && (g.set != nil || g.places() > 1+maxSetAsCode) {
		return set
	}
	if code := g.code(); code != grundyCode {
		return code
	}
	return "grundy"
}

// Name is what people call the game beside its String, such as Kayles or S(1,3,4), or else "".
func (g Game) Name() string {
	if g.set != nil || g.places() > 1+maxSetAsCode {
		return ""
	}
	code := g.code()
	for _, name := range names {
		if name.code == code {
			return name.title
		}
	}
	return g.setSpelling()
}

// DirName is a name for the game's directory that every file system takes, and that no other
// game has. It is String, unless that is very long.
func (g Game) DirName() string {
	name := g.String()
	if len(name) <= maxDirName {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name[:maxDirName-17], sum[:8])
}

// places counts the digits before the cycle, the one before the point included.
func (g Game) places() uint64 {
	if len(g.moves) == 0 {
		return max(g.cycleFrom, 1)
	}
	return max(g.cycleFrom, g.moves[len(g.moves)-1].Removed+1)
}

func (g Game) code() string {
	head := make([]digit, g.places())
	for _, m := range g.moves {
		head[m.Removed] = m.digit()
	}
	code := spell(head[:1]) + "." + spell(head[1:])
	switch {
	case len(g.cycle) > 0:
		return code + "[" + spell(g.cycle) + "]"
	case len(head) == 1:
		return code + "0"
	}
	return code
}

func spell(digits []digit) string {
	var text []byte
	for _, d := range digits {
		if text = append(text, hexDigits[d.leaves]); d.unequal {
			text = append(text, '!')
		}
	}
	return string(text)
}

// Bits is the size of the game's shortest code: three bits for each digit after the point, or four
// in a hexadecimal code, and one for each ! and for a digit before the point other than 0.
// It reports false for a set that no code spells.
func (g Game) Bits() (uint64, bool) {
	perDigit := uint64(3)
	if g.Leaves()&LeaveThree != 0 {
		perDigit = 4
	}
	digits := g.places() - 1 + uint64(len(g.cycle))
	size := digits * perDigit
	if g.set != nil {
		return 0, false
	}
	for m := range g.Moves(digits) {
		if m.Removed == 0 {
			size++
		}
		if m.Unequal {
			size++
		}
	}
	return size, true
}
