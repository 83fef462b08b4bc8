package table

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func summary(t Table) string {
	text := []string{"list", "values", "counts"}[t.Kind]
	for _, row := range t.Rows {
		text += fmt.Sprintf(" %d:%d", row.Key, row.Number)
	}
	return text
}

var readable = map[string][]string{
	"values 1:1 2:0 3:12": {
		"1 1\n2 0\n3 12\n",
		"\ufeff# A000000\r\n\r\n1 1\r\n2\t0  # a remark\r\n  3   12",
		"1 1\r2 0\r3 12\r",
		"Values of 0.77, 3 heaps\n\nheap,value\n1,1\n,\n2,0\n3,12\n",
		"sep=;\nMy table;;\nn;G(n);\n1;1,0;\n2;0,0;\n3;12,0;\n",
		"Haufen;Wert\n1;1\n2;0\n3;12\n",
		`"Grundy value","Heap size"` + "\n" + `"1","1"` + "\n0,2\n12,3\n",
		",heap,value,credit\n0,1,1,\"Guy, Smith\"\n1,2,0,\n2,3,12,x\n",
		"Grundy values\n3 12\n2 0\n1 1\n1 1\n",
		"```\nheap,value\n１,１\n2e0,0.00E+00\n3,1.20E+01\n```\n",
		",1,1\n,2,0\n,3,12\n",
	},
	"list 0:0 1:1 2:2 3:3 4:1": {
		"0,1,2,3,1",
		"0, 1, 2,\n3, 1, ...\n",
		"0 1 2 3 1\n",
		"value\n0\n1\n2\n3\n1\n",
		"A002186: 0, 1, 2, 3, 1",
		"g = [0, 1, 2, 3, 1];",
		"{0, 1, 2, 3, 1}",
		"\t0,\u00a01, 2, 3, 1 (list; graph; refs; listen; history)",
		"%I A002186 M0410\n%S A002186 0,1,2,\n%T A002186 3,1\n%N A002186 Kayles\n",
	},
	"counts 0:1 1:1217829 2:10": {
		"0 1\n1 1217829\n2 10\n",
		"value\tcount\tlast_heap\n0\t1\t0\n1\t1,217,829\t9\n2\t10\t5\n",
		"value,heaps\n0,1\n1,\"1,217,829\"\n2,10\n",
		"0;1\n1;1.217.829\n2;10\n",
	},
	"counts 0:1 1:2": {"# value count\n0 1\n1 2\n"},
}

func TestDialectsReadAlike(t *testing.T) {
	for want, files := range readable {
		for _, file := range files {
			forms := []string{file}
			for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
				for _, bom := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
					wide, err := unicode.UTF16(order, bom).NewEncoder().String(file)
					if err != nil {
						t.Fatal(err)
					}
					forms = append(forms, wide)
				}
			}
			for _, form := range forms {
				if got, err := Parse([]byte(form)); err != nil || summary(got) != want {
					t.Errorf("%q: got %s, %v; want %s", form, summary(got), err, want)
				}
			}
		}
	}
}

var refused = map[string]string{
	"":                             "no numbers",
	"heap,value\n":                 "no numbers",
	"0 x\n1 1\n":                   `line 1: "x" is not a whole number`,
	"0,1,O,3\n4,5,6\n":             `line 1: "O"`,
	"heap,value\nNaN,0\n1,1\n":     `line 2: "NaN"`,
	"heap,value\n0,\n1,\n":         "line 2: a number is missing",
	"heap\n0\n1\n":                 "add a column named value",
	"0,0\n#DIV/0!,1\n":             `line 2: "#DIV/0!"`,
	"0 0\n1 -1\n":                  `line 2: "-1"`,
	"0 0\n1 1.5\n":                 `line 2: "1.5"`,
	"0 0\n1\n2 2\n":                "line 2: it has 1 cells",
	"0,1,,3":                       "line 1: a number is missing",
	"heap,value\n0,0\n1,\n":        "line 3: a number is missing",
	"value,count\n0,1\n1,1,217\n":  "line 3: it has 3 cells",
	"0 0\n1 1\nTotal 1\n":          `line 3: "Total"`,
	"0 0\n1 1\n1 2\n":              "lines 2 and 3",
	"0 1.2E+09\n":                  "rounded",
	"0 99999999999999999999\n":     "too large",
	"0 0 0\n1 1 5\n2 2 7\n3 3 9\n": "3 columns and no header",
	"PK\x03\x04":                   "save the table as CSV",
	"\x1f\x8b\x08":                 "compressed",
	"\x00\x00\x01\x00\x02\x00":     "not text",
	"<!DOCTYPE html>\n1 2":         "web page",
	`{"values": [1, 2, 3]}`:        "JSON",
}

func TestRefusalsNameTheCause(t *testing.T) {
	for file, want := range refused {
		if got, err := Parse([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %s, %v; want %q", file, summary(got), err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path); !errors.Is(err, errTooLarge) {
		t.Errorf("a huge file: %v", err)
	}
	if _, err := Parse([]byte(strings.Repeat("1,", MaxRows+1))); !errors.Is(err, errTooMany) {
		t.Errorf("a huge list: %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, files := range readable {
		for _, file := range files {
			f.Add([]byte(file))
		}
	}
	for file := range refused {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := Parse(data)
		if err != nil {
			if strings.Contains(err.Error(), "\n") {
				t.Fatalf("not one line: %q", err)
			}
			return
		}
		for i, row := range got.Rows[1:] {
			if row.Key <= got.Rows[i].Key {
				t.Fatalf("keys do not increase: %s", summary(got))
			}
		}
	})
}
