package table

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// checkParse wants one line of error or tables in order, under any flags.
func checkParse(t *testing.T, data []byte, flags uint8) {
	names := append([]string{""}, Names()...)
	opt := Options{As: names[int(flags%16)%len(names)], Column: int(flags / 16 % 4)}
	if flags >= 128 {
		opt.From = new(uint64(7))
	}
	got, err := Parse("it", data, opt)
	if err == nil {
		_, err = got.Values()
		for _, r := range got.Readings {
			for _, table := range r.Tables {
				for i, row := range table.Rows[1:] {
					if row.Key <= table.Rows[i].Key {
						t.Fatalf("%q: keys do not increase: %s", data, summary(table))
					}
				}
			}
		}
	}
	if err != nil && (strings.Contains(err.Error(), "\n") || strings.Contains(err.Error(), "%!")) {
		t.Fatalf("%q: not one plain line: %q", data, err)
	}
}

func samples() []string {
	files := slices.Collect(maps.Keys(refused))
	for _, more := range readable {
		files = append(files, more...)
	}
	slices.Sort(files)
	return files
}

func TestSplicedFilesReadOrAreRefused(t *testing.T) {
	files, random := samples(), rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var spliced string
		for range 1 + random.IntN(3) {
			file := files[random.IntN(len(files))]
			from := random.IntN(2) * random.IntN(len(file)+1)
			spliced += file[from : len(file)-random.IntN(2)*random.IntN(len(file)-from+1)]
		}
		checkParse(t, []byte(spliced), uint8(random.IntN(2)*random.IntN(256)))
	}
}

func FuzzParse(f *testing.F) {
	for _, file := range samples() {
		f.Add([]byte(file), uint8(0))
	}
	f.Fuzz(checkParse)
}
