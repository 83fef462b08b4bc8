package table

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func summary(t Table) string {
	text := []string{"list", "values", "counts", "terms"}[t.Kind]
	for _, row := range t.Rows {
		text += fmt.Sprintf(" %d:%d", row.Key, row.Number)
	}
	return text
}

// only returns what a file says, if one reading of the wanted kind is likely and no other.
func only(file string, counts bool) (Reading, error) {
	f, err := Parse("it", []byte(file), Options{})
	if err != nil {
		return Reading{}, err
	}
	if i := slices.IndexFunc(f.Readings, func(r Reading) bool { return r.Kind() == Counts && r.Doubt == nil }); counts && i >= 0 {
		return f.Readings[i], nil
	}
	return f.Values()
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
		"BM's table\n1 1\n2 0\n3 12\n\x1a",
		"<b>Values</b>\n1 1\n2 0\n3 12\n",
		"# up to heap 3 largest value 12\n1 1\n2 0\n3 12\n",
		"Grundy value by heap\n1 1\n2 0\n3 12\n",
		"3\n1 1\n2 0\n3 12\n",
		",0\n1,1\n2,0\n3,12\n",
		"12:30\nn,value\n1,1\n2,0\n3,12\n",
		"heap size | 1 2 3\nGrundy value | 1 0 12\n",
		"1: 1\n2: 0\n3: 12\n",
		"G(1) = 1\nG(2) = 0\n...\nG(3) = 12\n",
		"G(  1)=  1  G(  2)=  0\nG(  3)= 12\n",
		"g[1] = *1; g[2] = 0; g[3] = *12;",
		"g = {1: 1, 2: 0,\n 3: 12}",
		"<|1 -> 1, 2 -> 0, 3 -> 12|>",
		"[1, 1]\n[2, 0]\n[3, 12]\n",
		"[(1, 1), (2, 0), (3, 12)]",
		"Out[3]= {{1, 1}, {2,\n 0}, {3, 12}}",
		"[\n [\n  1,\n  1\n ],\n [2, 0],\n [3, 12]\n]",
		"%2 = [1, 1; 2, 0; 3, 12]",
		"n 1 2 3\nG(n) 1 0 12\n",
		"heap,1,2\nvalue,1,0\n\nheap,3,3\nvalue,12,12\n",
		"n = [1, 2, 3]\ng = [1, 0, 12]\n",
		"n,G(n),n,G(n)\n1,1,3,12\n2,0\n",
		"n,value,value\n1,1,1\n2,0,0\n3,12,12\n",
		"index,heap,value\n0,1,1\n1,2,0\n2,3,12\n",
		"heap value\n0 1 1\n1 2 0\n2 3 12\n",
		"heap,value\n1,1\n2,0\nheap,value\n3,12\nTotal,13\n",
		"| n | G(n) |\n|---|---|\n| 1 | 1 |\n| 2 | 0 |\n| 3 | 12 |\n",
		"n & G(n) \\\\\n\\hline\n1 & 1 \\\\\n2 & 0 \\\\\n3 & 12 \\\\\n",
		"%S A000000 1,0,\n%T A000000 12\n%O A000000 1,3\n",
		"1: 1 0\n3: 12\n",
		"1;1,000\n2;0,000\n3;12,000\n",
		`{"game":"0.77","from":1,"heaps":4,"values":[1,0,12]}`,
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
		"G = [0,\n 1,\n 2,\n 3,\n 1\n]\n",
		"[0, 1,\n2, 3,\n1]",
		"? vector(5, n, g(n-1))\n%1 = [0, 1, 2, 3, 1]\n",
		"array([0, 1, 2,\n       3, 1], dtype=int64)",
		"A002186 ,0,1,2,3,1,\n",
		"0, *, *2, *3, *1",
		"01231\n",
		"012 31\n",
		"0.77\n0\n1\n2\n3\n1\n",
		"4.045\n0\n1\n2\n3\n1\n",
		"S(1,3,4,7,9)\n0 1 2 3 1\n",
		"0.77: 0 1 2 3 1\n",
		"5\n0 1 2 3 1\n",
		" [1] 0 1 2\n [4] 3 1\n",
		"000+ 0 1 2\n003+ 3 1\n",
		"0+ 0123\n4+ 1\n",
		"nim <- c(0,\n1,\n2,\n3,\n1)\n",
		"nim <- c(0, 1, 2, 3, 1)\n",
		"g := []int{0,\n1, 2,\n3, 1}\n",
		"let g: Vec<u8> = vec![0, 1,\n2, 3, 1];\n",
		"static const int g[5] = {0,\n1, 2, 3, 1};\n",
		"print(np.array([0,\n1, 2, 3, 1]))\n",
		"Table 1\n0\n1\n2\n3\n1\n",
		"Kayles, heaps 0 to 4\nExported 2024-03-05 12:30\n0\n1\n2\n3\n1\n",
		"Values of S(1,3,4)\nN = 5\n0 1 2 3 1\n",
		"Run 2\nvalue\n0\n1\n2\n3\n1\n",
	},
	"counts 0:1 1:1217829 2:10": {
		"0 1\n1 1217829\n2 10\n",
		"value\tcount\tlast_heap\n0\t1\t0\n1\t1,217,829\t9\n2\t10\t5\n",
		"value,heaps\n0,1\n1,\"1,217,829\"\n2,10\n",
		"0;1\n1;1.217.829\n2;10\n",
		"0 1\n1 1,217,829\n2 10\nTotal 1,217,840\n",
		"0:1 1:1217829 2:10",
		"value 0 1 2\ncount 1 1217829 10\n",
		`{"heaps":1217840,"counts":[1,1217829,10]}`,
	},
	"values 999:1 1000:2 1001:3":      {"999;1\n1.000;2\n1.001;3\n", "999\t1\n1,000\t2\n1,001\t3\n"},
	"values 20:0 21:1 22:2 23:3 24:1": {"020+ 0 1 2\n023+ 3 1\n", "20-22: 0, 1, 2\n23-24: 3, 1\n", "   0 1 2\n20+ 0 1 2\n23+ 3 1\n"},
	"counts 0:1 1:2":                  {"# value count\n0 1\n1 2\n"},
}

func TestDialectsReadAlike(t *testing.T) {
	encodings := []encoding.Encoding{
		encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	for want, files := range readable {
		for _, file := range files {
			for _, e := range encodings {
				form, err := e.NewEncoder().String(file)
				if err != nil {
					t.Fatal(err)
				}
				got, err := only(form, strings.HasPrefix(want, "counts"))
				if err != nil {
					t.Errorf("%q: %v; want %s", form, err, want)
					break
				} else if summary(got.Tables[0]) != want {
					t.Errorf("%q: got %s; want %s", form, summary(got.Tables[0]), want)
					break
				}
			}
		}
	}
}

func TestOtherEncodingsAreRefusedWithTheCause(t *testing.T) {
	t.Parallel()
	for _, e := range []encoding.Encoding{
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		for _, file := range slices.Concat(slices.Collect(maps.Values(readable))...) {
			form, err := e.NewEncoder().String(strings.TrimPrefix(file, "\ufeff"))
			if err != nil {
				t.Fatal(err)
			}
			if _, err := only(form, false); !errors.Is(err, errNotText) {
				t.Errorf("%q in %v: got %v; want %v", file, e, err, errNotText)
			}
		}
	}
}

func TestWhatIsLeftOutIsNamed(t *testing.T) {
	for file, want := range map[string]string{
		"Kayles to 100\n# 2 rows\n0 0\n1 1\n": "titles or comments: lines 1 and 2",
		"Run 2\n0 0\n1 1\n2 2\n":              "titles or comments: line 1",
		"0.77\n0\n1\n":                        "titles or comments: line 1",
		"4\n0 1 2 3\n":                        "the 4 on line 1",
		"n,value,time\n0,0,1.5\n1,1,2\n":      "column 3",
		"0 0\n1 1\nTotal 1\n":                 "total: line 3",
		"value,count\n0,1\n1,2\nTotal,4\n":    "differs from the sum of the counts, 3",
		"0\n0\n1\n2\n":                        "--as titled",
		"0\n1\n\n2\n":                         "Line 3 is empty",
		"from heap 5: 4, 3, 2, 1":             "before the list on line 1",
		",1,2,3":                              "starts with an empty cell",
		"[0, 1, 2, 3":                         "cut short",
	} {
		got, err := only(file, strings.HasPrefix(file, "value,count"))
		if notes := strings.Join(got.Notes, " "); err != nil || !strings.Contains(notes, want) {
			t.Errorf("%q: notes %q, %v; want %q", file, notes, err, want)
		}
	}
}

// Each file is refused for want of a game, and each flag that the refusal names settles it.
func TestTwoReadingsAreBothNamed(t *testing.T) {
	for file, readings := range map[string]map[Options]string{
		"0 1 2 3\n5 6 5 6\n":     {{As: asAcross}: "values 0:5 1:6 2:5 3:6", {As: asList}: "list 0:0 1:1 2:2 3:3 4:5 5:6 6:5 7:6"},
		"0 7 8 7\n3 8 7 8\n":     {{As: asRows}: "values 0:7 1:8 2:7 3:8 4:7 5:8", {As: asList}: "list 0:0 1:7 2:8 3:7 4:3 5:8 6:7 7:8"},
		"3\n0\n1\n2\n":           {{As: asTitled}: "list 0:0 1:1 2:2", {As: asList}: "list 0:3 1:0 2:1 3:2"},
		"137\n0\n1\n":            {{As: asTitled}: "list 0:0 1:1", {As: asList}: "list 0:137 1:0 2:1"},
		"0\n0, 1, 2\n":           {{As: asTitled}: "list 0:0 1:1 2:2", {As: asList}: "list 0:0 1:0 2:1 3:2"},
		"001\n002\n":             {{As: asDigits}: "list 0:0 1:0 2:1 3:0 4:0 5:2", {As: asList}: "list 0:1 1:2"},
		"1120\n3110\n":           {{As: asDigits}: "list 0:1 1:1 2:2 3:0 4:3 5:1 6:1 7:0", {As: asList}: "list 0:1120 1:3110"},
		"n,value,value\n0,0,5\n": {{As: asValues, Column: 2}: "values 0:0", {As: asValues, Column: 3}: "values 0:5"},
		"0 0 0\n1 1 5\n2 2 7\n3 3 9\n": {
			{As: asValues, Column: 2}: "values 0:0 1:1 2:2 3:3", {As: asValues, Column: 3}: "values 0:0 1:5 2:7 3:9"},
	} {
		_, refusal := only(file, false)
		for opt, want := range readings {
			f, err := Parse("it", []byte(file), opt)
			if err != nil {
				t.Fatalf("%q, %+v: %v", file, opt, err)
			}
			got, err := f.Values()
			if err != nil || summary(got.Tables[0]) != want {
				t.Errorf("%q, %+v: got %+v, %v; want %s", file, opt, got, err, want)
			} else if refusal == nil || !strings.Contains(refusal.Error(), got.flags()) {
				t.Errorf("%q: want a refusal that names %s, got %v", file, got.flags(), refusal)
			}
		}
	}
}

var refused = map[string]string{
	"\"\"\n1\n2\n":                        "line 1: a number is missing",
	"value\n0\n\"\"\n2\n":                 "line 3: a number is missing",
	"x 0\n1 1\n2 2\n":                     `line 1: "x 0" may be a title or hold a value`,
	"1\n2 0\n3 12\n":                      `line 1: "1" may be a title`,
	"nim: 0\n1\n2\n":                      `line 1: "nim: 0" may be`,
	"G(0) = 0\n1\n2\n":                    `line 1: "G(0) = 0" may be`,
	"0 (no move)\n1\n2\n":                 `line 1: "0 (no move)" may be`,
	"Kayles\nvalues 0\n1\n2\n":            `line 2: "values 0" may be`,
	"the list is 900,\n1,\n2\n":           `line 1: "the list is 900," may be`,
	"It starts 0, 1 and goes on\n2\n3\n":  `line 1: "It starts 0, 1 and goes on" may be`,
	"S = {1, 3, 4}\n0 1 0 1 2 3 2\n":      "line 2: more numbers follow a list in brackets",
	"#DIV/0!,1\n1,2\n":                    `line 1: "#DIV/0!"`,
	",1\n1,2\n2,3\n":                      "line 1: it has 1 cell",
	"<!DOCTYPE html>\n<pre>\n1 2\n</pre>": "web page",
	`{"heaps": [1, 2, 3]}`:                "JSON without values",
	`{"values": [1, 2`:                    "cut short",
	`[{"values": 1}]`:                     "JSON of another form",
	"The value of heap 5 is 4":            `line 1, the first with a digit, reads "The value`,
	"# 0 1 2":                             "only numbers are in comments",
	"game,preperiod,period\n0.77,71,12\n": "table of games",
	"1.000\n2.000\n3.000\n":               `line 1: "1.000" may be 1 or 1000`,
	"0;5\n1;2,000\n":                      `line 2: "2,000" may be 2 or 2000`,
	"0, 1, 2, ..., 4, 3":                  `line 1: "..." leaves out`,
	"0, 1, 2, ...\n4, 3, 1":               `line 1: "..." leaves out`,
	"0\n1\n…\n4\n":                        `line 3: "..." leaves out`,
	"[0, 1, ..., 4]":                      `line 1: "..." leaves out`,
	"..., 4, 3, 1":                        `line 1: "..." leaves out`,
	"[0, 1, , 4]":                         "a number is missing",
	"NaN\n1\n2\n":                         `line 1: "NaN"`,
	"0 0 7\n1 1\n2 2\n":                   "line 1: it has 3 cells",
	"0 0\nTotal 0\n1 1\n":                 "line 2: more rows follow",
	"0+ 0 1 2\n4+ 3 1 4\n":                "line 2: its label is 4",
	"0 1 2 1\n3 2 1 2\n6 1 2\n9 2 1 2\n":  "line 4: its label is 9",
	"0 1 2 3 4 5 6 7\n0 1 0 1 0 1 0\n":    "line 2 has 7 numbers for the 8",
	"A000001 ,0,1,2,\nA000002 ,0,1,1,\n":  "line 2: a second list",
	"G(0)=0 G(1)=1 G(2)=x\nG(3)=3\n":      `line 1: "G(2)=x"`,
	"value,count\n0,1\n":                  "a table of counts, which has no period",
	"":                                    "no numbers",
	"heap,value\n":                        "no numbers",
	"0 x\n1 1\n":                          `line 1: "x" is not a whole number`,
	"0,1,O,3\n4,5,6\n":                    `line 1: "O"`,
	"heap,value\nNaN,0\n1,1\n":            `line 2: "NaN"`,
	"heap,value\n0,\n1,\n":                "line 2: a number is missing",
	"heap\n0\n1\n":                        "add a column named value",
	"0,0\n#DIV/0!,1\n":                    `line 2: "#DIV/0!"`,
	"0 0\n1 -1\n":                         `line 2: "-1"`,
	"0 0\n1 1.5\n":                        `line 2: "1.5"`,
	"0 0\n1\n2 2\n":                       "line 2: it has 1 cell where",
	"0,1,,3":                              "line 1: a number is missing",
	"heap,value\n0,0\n1,\n":               "line 3: a number is missing",
	"value,count\n0,1\n1,1,217\n":         "line 3: it has 3 cells",
	"0 0\n1 1\n1 2\n":                     "lines 2 and 3",
	"0 1.2E+09\n":                         "rounded",
	"0 99999999999999999999\n":            "too large",
	"PK\x03\x04":                          "save the table as CSV",
	"\x1f\x8b\x08":                        "compressed",
	"\x00\x00\x01\x00\x02\x00":            "not text",
}

func TestRefusalsNameTheCause(t *testing.T) {
	for file, want := range refused {
		if got, err := only(file, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %+v, %v; want %q", file, got, err, want)
		}
	}
}

func TestLimits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, maxBytes+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := ReadFile(path, Options{}); !errors.Is(err, errTooLarge) {
		t.Errorf("a huge file: %v", err)
	}
	if _, err := Parse("it", []byte(strings.Repeat("1,", maxRows+1)), Options{}); !errors.Is(err, errTooMany) {
		t.Errorf("a huge list: %v", err)
	}
}
