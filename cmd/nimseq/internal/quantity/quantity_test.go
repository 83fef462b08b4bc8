package quantity

import (
	"strings"
	"testing"
	"time"
)

func TestCounts(t *testing.T) {
	for text, want := range map[string]uint64{
		"0": 0, "010": 10, "1000000": 1e6, "1_000_000": 1e6, "1,000,000": 1e6, "2^30": 1 << 30, "2**30": 1 << 30,
		"1e9": 1e9, "1.5e9": 15e8, "1E+09": 1e9, "010e1": 100, "2^30+1": 1<<30 + 1, "2^63-1": 1<<63 - 1, "3*2^10 + 5": 3077,
		"9007199254740993e0": 9007199254740993,
	} {
		if got, err := ParseCount(text); err != nil || got != want {
			t.Errorf("ParseCount(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{
		"", " ", "-1", "1-2", "1.5", "1.000", "1,5e9", "1,00", "1__0", "0x10", "1e-3", "1.25e1", "2^", "^2", "2^63", "2^2^2",
		"1+", "1++1", "1 000", "ten", "9^999999999", "1e99999999999999999999", "2^99999999999999999999", "NaN",
	} {
		if got, err := ParseCount(text); err == nil {
			t.Errorf("ParseCount(%q) = %d, want an error", text, got)
		}
	}
}

func TestBigCounts(t *testing.T) {
	n, err := ParseBig("10^30+7")
	if err != nil || Big(n) != "1"+strings.Repeat(",000", 9)+",007" {
		t.Errorf("got %v, %v", n, err)
	}
	if _, err := ParseBig("10^10000"); err == nil {
		t.Error("a count of 10,001 digits was taken")
	}
}

func TestSizes(t *testing.T) {
	for text, want := range map[string]uint64{"500MB": 5e8, "20GiB": 20 << 30, "1.5 gib": 3 << 29, "4096": 4096, "1,000kB": 1e6} {
		if got, err := ParseSize(text); err != nil || got != want {
			t.Errorf("ParseSize(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{"", "0", "-1GB", "1,5GB", "GB", "5 apples", "99999EB"} {
		if got, err := ParseSize(text); err == nil {
			t.Errorf("ParseSize(%q) = %d, want an error", text, got)
		}
	}
}

func TestDurations(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"8h": 8 * time.Hour, "1h 30m": 90 * time.Minute, "1.5d": 36 * time.Hour, "1w1d1h": 193 * time.Hour, "50ms": 50 * time.Millisecond,
	} {
		if got, err := ParseDuration(text); err != nil || got != want {
			t.Errorf("ParseDuration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "8", "0s", "-1h", "1d-1h", "d", "9999999w", "1h\n2h"} {
		if got, err := ParseDuration(text); err == nil {
			t.Errorf("ParseDuration(%q) = %v, want an error", text, got)
		}
	}
}

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Count(uint64(1<<64 - 1)), "18,446,744,073,709,551,615"},
		{Count(-1200), "-1,200"},
		{Plural(1, "heap"), "1 heap"},
		{Plural(2000, "heap"), "2,000 heaps"},
		{Heaps(1 << 20), "1,048,576 (2^20)"},
		{Heaps(64), "64"},
		{Short(21_540_000), "21.5M"},
		{Short(999_900), "1M"},
		{Short(12.345), "12.3"},
		{Size(3 << 29), "1.5GiB"},
		{Seconds(2.5), "2.5s"},
		{Seconds(59.9), "1m 0s"},
		{Seconds(103 * 3600), "4d 7h"},
		{Seconds(1e11), "3,168 years"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestRangesOfTime(t *testing.T) {
	for want, seconds := range map[string][2]float64{
		"under a second": {0.2, 0.412}, "0.62 to 1.3 seconds": {0.623, 1.26}, "50 to 120 seconds": {50, 123}, "14 to 45 hours": {14 * 3600, 45 * 3600},
		"0 seconds": {0, 0}, "32,000 to 63,000 years": {1e12, 2e12},
	} {
		if got := Between(seconds[0], seconds[1]); got != want {
			t.Errorf("Between(%v) = %q, want %q", seconds, got, want)
		}
	}
}
