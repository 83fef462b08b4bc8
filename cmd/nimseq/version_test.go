package main

import "testing"

func TestArchiveVersion(t *testing.T) {
	const commit = "1700000000 0123456789abcdef0123456789abcdef01234567 "
	for stamp, want := range map[string]string{
		"$Format:%ct %H$":            "",
		commit:                       "v0.0.0-20231114221320-0123456789ab",
		commit + "%(describe:tags)":  "v0.0.0-20231114221320-0123456789ab", // as an old git leaves it
		commit + "v1.2.0":            "v1.2.0",
		commit + "v1.2.0-3-g0123456": "v1.2.0-3-g0123456",
	} {
		if got := archiveVersion(stamp); got != want {
			t.Errorf("%q gives version %q, want %q", stamp, got, want)
		}
	}
}
