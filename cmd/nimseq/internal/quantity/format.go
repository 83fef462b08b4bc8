package quantity

import (
	"fmt"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const day = 24 * time.Hour

// Integer is any type that counts things.
type Integer interface {
	~int | ~int64 | ~uint16 | ~uint32 | ~uint64
}

// Count writes n with commas: 1,048,576.
func Count[T Integer](n T) string {
	if n < 0 {
		return humanize.Comma(int64(n))
	}
	return Big(new(big.Int).SetUint64(uint64(n)))
}

// Big writes n with commas.
func Big(n *big.Int) string { return humanize.BigComma(new(big.Int).Set(n)) }

// Plural writes a count with its regular noun: "1 heap", "2,000 heaps".
func Plural[T Integer](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Power writes a large power of two as 2^30, and any other count with commas.
func Power(n uint64) string {
	if n > 1024 && bits.OnesCount64(n) == 1 {
		return "2^" + strconv.Itoa(bits.TrailingZeros64(n))
	}
	return Count(n)
}

// Heaps writes a count with commas, and a large power of two both ways: 1,048,576 (2^20).
func Heaps(n uint64) string {
	if power := Power(n); power != Count(n) {
		return Count(n) + " (" + power + ")"
	}
	return Count(n)
}

// Short writes x to three figures with an SI prefix: 21.5M.
func Short(x float64) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 3, 64), 64)
	if x < 1000 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	scaled, prefix := humanize.ComputeSI(x)
	return strconv.FormatFloat(scaled, 'g', 3, 64) + prefix
}

// Size writes bytes in a form that ParseSize reads: 1.5GiB.
func Size(bytes uint64) string {
	return strings.NewReplacer(".0 ", "", " ", "").Replace(humanize.IBytes(bytes))
}

// Seconds writes a time in its two largest units: 2.5s, 3m 20s, 4d 7h. An estimate may pass the 292 years of a time.Duration.
func Seconds(s float64) string {
	const minute, hour, day, year = 60, 3600, 86400, 365.25 * 86400
	n := int64(s + 0.5)
	switch {
	case s >= 100*year:
		return humanize.CommafWithDigits(s/year, 0) + " years"
	case s >= 2*year:
		return fmt.Sprintf("%.1f years", s/year)
	case n >= day:
		return fmt.Sprintf("%dd %dh", n/day, n%day/hour)
	case n >= hour:
		return fmt.Sprintf("%dh %dm", n/hour, n%hour/minute)
	case n >= minute:
		return fmt.Sprintf("%dm %ds", n/minute, n%minute)
	case n >= 10:
		return fmt.Sprintf("%ds", n)
	case s >= 1:
		return fmt.Sprintf("%.1fs", s)
	}
	return fmt.Sprintf("%.2fs", s)
}

// Between writes a range of seconds to two figures, in the unit that suits its start: 14 to 45 hours.
func Between(least, most float64) string {
	if most > 0 && most < 1 {
		return "under a second"
	}
	units := []struct {
		name    string
		seconds float64
	}{{"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}, {"years", 365.25 * 86400}}
	unit := units[0]
	for _, larger := range units {
		if least >= larger.seconds {
			unit = larger
		}
	}
	figure := func(seconds float64) string {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(seconds/unit.seconds, 'g', 2, 64), 64)
		return humanize.Commaf(rounded)
	}
	if figure(least) == figure(most) {
		return figure(most) + " " + unit.name
	}
	return figure(least) + " to " + figure(most) + " " + unit.name
}
