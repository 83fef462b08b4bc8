package page

import (
	"image"
	"image/color"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"nimseq/cmd/nimseq/internal/tabular"
)

func render(t *testing.T, p *Page) string {
	t.Helper()
	var html strings.Builder
	if err := p.Write(&html); err != nil {
		t.Fatal(err)
	}
	return html.String()
}

func TestTextIsEscaped(t *testing.T) {
	const markup = `</title><i>"&`
	html := render(t, &Page{Title: markup, Verdict: markup, Footer: markup, Facts: []Fact{{markup, markup}}})
	if strings.Contains(html, "<i>") || strings.Count(html, "&lt;i&gt;") != 6 {
		t.Errorf("markup got through, or text was lost:\n%s", html)
	}
}

func TestPeriodAndExceptionsAreMarked(t *testing.T) {
	html := render(t, &Page{
		Heaps: 8, Period: &Period{Preperiod: 2, Length: 2}, Exceptions: []uint64{1},
		Opening: Span{Values: []uint32{0, 2, 0, 1, 0, 1, 0, 1}}, Counts: []uint64{4, 3, 1},
	})
	for _, want := range []string{`G(1) = 2" class="exception"`, `G(2) = 0" class="block"`, `G(3) = 1" class="block"`, `G(4) = 0">`} {
		if !strings.Contains(html, want) {
			t.Errorf("no %s", want)
		}
	}
}

func TestOneHeap(t *testing.T) {
	html := render(t, &Page{Heaps: 1, Opening: Span{Values: []uint32{0}}, Counts: []uint64{1}, Records: []Point{{}}})
	if strings.Count(html, "<svg") != 3 || strings.Contains(html, "NaN") {
		t.Errorf("want three sound charts:\n%s", html)
	}
}

// Noise at the limits of every list is the worst case for size.
func TestSizeIsBounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	p := &Page{Heaps: 1 << 62, Sparse: true, Counts: make([]uint64, 1<<16), Later: Span{From: 1 << 61}}
	for i := range uint32(1 << 16) {
		p.Opening.Values = append(p.Opening.Values, random.Uint32N(1<<16))
		p.Records = append(p.Records, Point{uint64(i) << 45, i})
		p.Rare = append(p.Rare, Point{random.Uint64N(1 << (1 + i%61)), random.Uint32N(1 << 16)})
	}
	p.Later.Values = p.Opening.Values
	for power := range 63 {
		for v := range p.Counts {
			p.Counts[v] += random.Uint64N(1 << random.UintN(40))
		}
		p.Totals = append(p.Totals, Total{1 << power, append([]uint64(nil), p.Counts...)})
	}
	html := render(t, p)
	if len(html) >= MaxSize || strings.Count(html, "<svg") != 5 {
		t.Errorf("%d bytes and %d charts", len(html), strings.Count(html, "<svg"))
	}
	for _, outside := range []string{`href="http`, `src=`, `url(`, `<script`, `image/jpg`} {
		if strings.Contains(html, outside) {
			t.Errorf("the page is not self-contained: %s", outside)
		}
	}
}

func TestFiguresAreGreyAndAColumnWide(t *testing.T) {
	p := &Page{
		Heaps: 8, Period: &Period{Preperiod: 2, Length: 2}, Exceptions: []uint64{1}, Records: []Point{{}, {1, 2}},
		Opening: Span{Values: []uint32{0, 2, 0, 1, 0, 1, 0, 1}}, Counts: []uint64{4, 3, 1},
	}
	files, err := p.Figures()
	if err != nil || len(files) != 2*strings.Count(render(t, p), "<svg") {
		t.Fatalf("%d files (%v); want two for each chart of the page", len(files), err)
	}
	for pair := range slices.Chunk(files, 2) {
		svg, pdf := string(pair[0].Data), string(pair[1].Data)
		if !strings.Contains(svg, `width="237.6pt"`) || !strings.Contains(pdf, "/MediaBox [0 0 237.60 ") || !strings.Contains(pdf, "/FontFile") {
			t.Errorf("%s or %s is not 3.3 inches wide, or lacks its font", pair[0].Name, pair[1].Name)
		}
		for _, c := range regexp.MustCompile(`#(\w\w)(\w\w)(\w\w)`).FindAllStringSubmatch(svg, -1) {
			if c[1] != c[2] || c[2] != c[3] {
				t.Errorf("%s has the colour %s", pair[0].Name, c[0])
			}
		}
	}
	if !strings.Contains(string(files[0].Data), ">exception<") {
		t.Errorf("%s has no key", files[0].Name)
	}
}

// wantTexts checks that each SVG file holds its texts.
func wantTexts(t *testing.T, files []File, want map[string][]string) {
	t.Helper()
	for name, texts := range want {
		at := slices.IndexFunc(files, func(f File) bool { return f.Name == name })
		if at < 0 {
			t.Errorf("no %s", name)
			continue
		}
		for _, text := range texts {
			if !strings.Contains(string(files[at].Data), ">"+text+"<") {
				t.Errorf("%s does not say %q", name, text)
			}
		}
		if power := regexp.MustCompile(`>(1e|10\^)\d+<`).Find(files[at].Data); power != nil {
			t.Errorf("%s has the label %s, with no raised exponent", name, power)
		}
	}
}

func TestFiguresShowTheResult(t *testing.T) {
	t.Parallel()
	const preperiod, period, heaps = 12_000_000_000, 69_000_000_000, 82_000_000_000
	p := &Page{
		Heaps: heaps, Period: &Period{Preperiod: preperiod, Length: period},
		Opening: Span{Values: slices.Repeat([]uint32{0, 1, 2, 1}, 1<<14)},
		Later:   Span{From: preperiod - 2, Values: []uint32{1, 2, 2, 1}}, Repeat: []uint32{1, 1, 2, 1},
		Counts: []uint64{1, heaps - 2, 1}, Totals: []Total{{4, []uint64{1, 2, 1}}, {heaps, []uint64{1, heaps - 2, 1}}},
		Sparse: true, Rare: []Point{{2, 2}}, Records: []Point{{}, {1, 1}, {2, 2}},
	}
	files, err := p.Figures()
	if err != nil {
		t.Fatal(err)
	}
	result := []string{"preperiod 12,000,000,000", "+ period 69,000,000,000"}
	wantTexts(t, files, map[string][]string{
		"period.svg":    {result[0], "G(n + 69,000,000,000)", "G(n) differs"},
		"values.svg":    {"rare", "300"},
		"doublings.svg": append(result, "share:"), "rare-heaps.svg": result, "records.svg": result,
	})

	p.Period, p.Bound = nil, 80_000_000_000
	if files, err = p.Figures(); err != nil {
		t.Fatal(err)
	}
	wantTexts(t, files, map[string][]string{"doublings.svg": {"preperiod + period &gt; 80,000,000,000"}})
}

func TestIndexIsSortedAndCharted(t *testing.T) {
	t.Parallel()
	x := &Index{Games: []Game{
		{Name: "dense", Sequence: "a", Bound: 900},
		{Name: "short", Sequence: "b", Period: &Period{Length: 2}},
		{Name: "waiting", Sequence: "c"},
		{Name: "sparse", Sequence: "d", Bound: 800, RareHeaps: new(7), PublishedHeaps: 1 << 30},
		{Name: "<long>", Sequence: "e", Period: &Period{Preperiod: 71, Length: 12}},
		{Name: "cousin", Sequence: "e", Period: &Period{Preperiod: 70, Length: 12}},
	}}
	x.Table = tabular.Shown{Titles: []string{"game", "unused"}, Figures: []bool{false, false}, Notes: []string{"6 games"}}
	for _, g := range x.Games {
		x.Table.Rows = append(x.Table.Rows, []string{g.Name, tabular.EmptyCell})
	}
	for keepOrder, want := range map[bool]string{
		false: "&lt;long&gt; cousin short sparse dense waiting",
		true:  "short &lt;long&gt; cousin dense sparse waiting",
	} {
		x.KeepOrder = keepOrder
		var html strings.Builder
		if err := x.Write(&html); err != nil {
			t.Fatal(err)
		}
		var cells []string
		for _, cell := range regexp.MustCompile(`<td>(.*?)</td>`).FindAllStringSubmatch(html.String(), -1) {
			cells = append(cells, cell[1])
		}
		if got := strings.Join(cells, " "); got != want {
			t.Errorf("with KeepOrder %t the cells are %s, want %s", keepOrder, got, want)
		}
	}
	files, err := x.Figures()
	if err != nil {
		t.Fatal(err)
	}
	wantTexts(t, files, map[string][]string{"games.svg": {"&lt;long&gt;", "sparse", "published search"}, "periods.svg": {"preperiod"}})
	if strings.Contains(string(files[0].Data), "cousin") {
		t.Error("one sequence is charted twice")
	}
}

func TestImagesAreTurnedForThePDF(t *testing.T) {
	img := image.NewPaletted(image.Rect(0, 0, 1, 3), shades(color.Black, 0, 150))
	img.SetColorIndex(0, 0, 1)
	if turned := flipped(img); turned.NRGBAAt(0, 0).A != 0 || turned.NRGBAAt(0, 2).A != 150 {
		t.Errorf("got the pixels %v", turned.Pix)
	}
}
