package report

// Published is how far somebody has searched a game without finding a period. These figures are
// only ever printed beside a run's own; the engine never sees them.
type Published struct {
	Heaps  uint64 `json:"heaps"`
	Source string `json:"source"`
	// Date is that of the publication, or when a table that keeps changing was read.
	Date string `json:"date"`
	Note string `json:"note,omitempty"`
}

// flammenkamp is a row of the tables at wwwhomes.uni-bielefeld.de/achim/octal.html and grundy.html.
func flammenkamp(power int) Published {
	return Published{Heaps: 1 << power, Source: "Achim Flammenkamp's table", Date: "2026-10"}
}

// published is keyed by the canonical spelling.
var published = map[string][]Published{
	"grundy": {flammenkamp(39), {
		Heaps: 36_285_802_857_633, Source: "Tomas Rokicki, OEIS A180120 and A180121", Date: "2020-11",
		Note: "implied by his record value 310; he does not say whether rare values were checked that far",
	}},
	"0.6":    {{Heaps: 140e12, Source: "J. P. Grossman, Searching for periodicity in Officers", Date: "2019"}},
	"0.007":  {flammenkamp(34)},
	"0.6[1]": {flammenkamp(43)},
	"0.167":  {flammenkamp(43)},
	"0.174":  {flammenkamp(43)},
	"0.205":  {flammenkamp(43)},
	"4.045":  {flammenkamp(43)},
	"0.015":  {flammenkamp(42)},
	"0.245":  {flammenkamp(42)},
	"0.324":  {flammenkamp(42)},
	"4.367":  {flammenkamp(42)},
	"0.06":   {flammenkamp(27)},
	"0.125":  {flammenkamp(27)},
}

// Bound is a published search held against this one.
type Bound struct {
	Published
	Passed bool `json:"passed"`
	// SecondsToPass is at the present rate, which falls as the heaps grow where there is no sparse space.
	// It is null once passed, or where no rate is known.
	SecondsToPass *float64 `json:"seconds_to_pass"`
}

func bounds(game string, heaps uint64, rate float64, sparse bool) []Bound {
	list := []Bound{}
	for _, p := range published[game] {
		b := Bound{Published: p, Passed: heaps > p.Heaps}
		if !b.Passed && rate > 0 {
			b.SecondsToPass = new(float64(p.Heaps+1-heaps) / rate)
			if !sparse {
				// Each heap then costs in proportion to its size.
				*b.SecondsToPass *= float64(p.Heaps+1+heaps) / float64(2*max(heaps, 1))
			}
		}
		list = append(list, b)
	}
	return list
}
