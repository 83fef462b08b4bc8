// Package quantity reads and writes counts, sizes and durations the way people type them.
package quantity

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// maxDigits is the length of the largest count that ParseBig reads.
const maxDigits = 10_000

// Commas must stand between groups of three, or "1,5e9" would silently mean 15e9.
const whole = `(?:\d{1,3}(?:,\d{3})+|\d+(?:_\d+)*)`

var (
	powerForm   = regexp.MustCompile(`^(` + whole + `)\^(\d+)$`)
	decimalForm = regexp.MustCompile(`^(` + whole + `(?:\.\d+)?)(?:[eE](\d+))?$`)
	termForm    = regexp.MustCompile(`^([+-])([^+-]+)`)
	sizeForm    = regexp.MustCompile(`^(` + whole + `(?:\.\d+)?) *([a-zA-Z]*)$`)
	daysForm    = regexp.MustCompile(`^(?:(\d+(?:\.\d+)?)w)?(?:(\d+(?:\.\d+)?)d)?(.*)$`)

	operators  = strings.NewReplacer("**", "^", "e+", "e", "E+", "e")
	separators = strings.NewReplacer(",", "", "_", "")
	tooLarge   = new(big.Int).Exp(big.NewInt(10), big.NewInt(maxDigits), nil)
)

// ParseBig reads a count of any size: 1000000, 1_000_000, 1,000,000, 2^30, 2**30, 1.5e9, or sums,
// differences and products of those, such as 3*2^30+1.
func ParseBig(text string) (*big.Int, error) {
	rest := operators.Replace(strings.TrimSpace(text))
	if !strings.HasPrefix(rest, "-") {
		rest = "+" + rest
	}
	sum := new(big.Int)
	for rest != "" {
		m := termForm.FindStringSubmatch(rest)
		if m == nil {
			return nil, notCount(text)
		}
		rest = rest[len(m[0]):]
		term := big.NewInt(1)
		for factor := range strings.SplitSeq(m[2], "*") {
			n, err := parseFactor(strings.TrimSpace(factor), text)
			if err != nil {
				return nil, err
			}
			if term.Mul(term, n).Cmp(tooLarge) >= 0 {
				return nil, tooLong(text)
			}
		}
		if m[1] == "-" {
			term.Neg(term)
		}
		sum.Add(sum, term)
	}
	if sum.Sign() < 0 {
		return nil, fmt.Errorf("%s is negative; a count is 0 or more", quote(text))
	}
	return sum, nil
}

func parseFactor(factor, text string) (*big.Int, error) {
	if m := powerForm.FindStringSubmatch(factor); m != nil {
		base, _ := new(big.Int).SetString(separators.Replace(m[1]), 10)
		exponent, err := strconv.ParseInt(m[2], 10, 32)
		if err != nil || int64(base.BitLen()-1)*exponent > int64(tooLarge.BitLen()) {
			return nil, tooLong(text)
		}
		return base.Exp(base, big.NewInt(exponent), nil), nil
	}
	m := decimalForm.FindStringSubmatch(factor)
	if m == nil {
		return nil, notCount(text)
	}
	exponent, err := strconv.Atoi("0" + m[2])
	if err != nil || exponent > maxDigits {
		return nil, tooLong(text)
	}
	// 1.000 is a thousand in much of the world, so a point needs an exponent.
	if m[2] == "" && strings.Contains(m[1], ".") {
		return nil, notCount(text)
	}
	r, ok := new(big.Rat).SetString(separators.Replace(m[1]) + "e" + strconv.Itoa(exponent))
	if !ok || !r.IsInt() {
		return nil, fmt.Errorf("%s is not a whole number", quote(text))
	}
	return r.Num(), nil
}

func notCount(text string) error {
	return fmt.Errorf("%s is not a count; write it like 1000000, 1,000,000, 2^30 or 1.5e9", quote(text))
}

func tooLong(text string) error {
	return fmt.Errorf("%s is too large; a count has at most %s digits", quote(text), Count(maxDigits))
}

// quote keeps a message to one short line whatever was typed.
func quote(text string) string {
	if runes := []rune(text); len(runes) > 40 {
		text = string(runes[:40]) + "..."
	}
	return strconv.Quote(text)
}

// ParseCount reads a count below 2^63, in any form that ParseBig takes.
func ParseCount(text string) (uint64, error) {
	n, err := ParseBig(text)
	if err != nil {
		return 0, err
	}
	if !n.IsInt64() {
		return 0, fmt.Errorf("%s is too large; the most is 2^63-1", quote(text))
	}
	return n.Uint64(), nil
}

// ParseSize reads a positive number of bytes, such as 500MB or 20GiB.
func ParseSize(text string) (uint64, error) {
	if m := sizeForm.FindStringSubmatch(strings.TrimSpace(text)); m != nil {
		n, err := humanize.ParseBytes(separators.Replace(m[1]) + m[2])
		if err == nil && n > 0 && n <= math.MaxInt64 {
			return n, nil
		}
	}
	return 0, fmt.Errorf("%s is not a size above 0; write it like 500MB or 20GiB", quote(text))
}

// ParseDuration reads a positive length of time, such as 90s, 8h, 1h30m, 2d or 1w.
func ParseDuration(text string) (time.Duration, error) {
	bad := fmt.Errorf("%s is not a length of time above 0; write it like 90s, 30m, 8h or 2d", quote(text))
	m := daysForm.FindStringSubmatch(strings.ReplaceAll(text, " ", ""))
	if m == nil {
		return 0, bad
	}
	var rest time.Duration
	if m[3] != "" {
		var err error
		if rest, err = time.ParseDuration(m[3]); err != nil || rest < 0 {
			return 0, bad
		}
	}
	// The pattern admits only numbers, and an overflow gives +Inf, which is refused below.
	weeks, _ := strconv.ParseFloat("0"+m[1], 64)
	days, _ := strconv.ParseFloat("0"+m[2], 64)
	long := (7*weeks + days) * float64(day)
	if total := long + float64(rest); total < 1 || total >= math.MaxInt64 {
		return 0, bad
	}
	return time.Duration(long) + rest, nil
}
