package forecast

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/budget"
)

// opening is a game's rare heaps and largest values at each power of two from 2^14 on.
type opening struct {
	code          string
	rare, largest []uint64
}

var (
	grundy    = opening{"grundy", []uint64{1149, 1261, 1272, 1273, 1273}, []uint64{139, 195, 230, 230, 230}}
	game006   = opening{"0.06", []uint64{5333, 11846, 23288, 52923, 98079}, []uint64{307, 513, 775, 1045, 1601}}
	game0143  = opening{"0.143", []uint64{107, 140, 211, 368}, []uint64{16, 16, 16, 16}}
	game0244  = opening{"0.244", []uint64{5954, 12014, 23104, 39500}, []uint64{594, 1024, 1604, 2579}}
	game07246 = opening{"0.7246", []uint64{7566, 15326, 31375}, []uint64{3228, 5917, 10907}}

	known0143 = Known{1 << 29, 9416, 2_561_883, 148}
	known0244 = Known{1 << 28, 65_367, 7_596_617, 7230}
)

// tried is a trial of the opening on a machine where a heap takes so many seconds.
func (o opening) tried(t *testing.T, known Known, cost func(heap float64) float64) *trial {
	t.Helper()
	g := parse(t, o.code)
	tried := &trial{shape: shapeAt(g, checkpoint.Space{}), report: &engine.Report{Game: g}, timings: timings{{}}}
	shapes := map[uint64]shape{}
	for i := range o.rare {
		tried.heaps, tried.rare, tried.largest = 1<<(14+i), o.rare[i], o.largest[i]
		tried.sparse = tried.rare <= tried.heaps/8
		tried.peaks = append(tried.peaks, peak{float64(tried.heaps) * 0.99, float64(tried.largest)}, peak{float64(tried.heaps), float64(tried.largest)})
		shapes[tried.heaps] = tried.shape
	}
	tried.known, tried.rareBefore = known, [2]uint64{o.rare[len(o.rare)-2], o.rare[len(o.rare)-3]}
	const batch = 256
	for heap, seconds := 0.0, 0.0; heap < float64(tried.heaps); heap += batch {
		seconds += batch * cost(heap+batch/2)
		tried.timings = append(tried.timings, timing{heap + batch, seconds})
	}
	tried.takeMeasures(shapes)
	return tried
}

func steady(cost float64) func(float64) float64 { return func(float64) float64 { return cost } }

var oneCore = budget.Share{Memory: 2 << 30, Workers: 1}

// narrowest is just over the span of a range that has no doubt about the game.
const narrowest = 1.02 * leastMargin * leastMargin

func wantWithin(t *testing.T, r Range, truth, widest float64) {
	t.Helper()
	if truth < r.Least || truth > r.Most {
		t.Errorf("%.4g is outside %+v", truth, r)
	}
	if r.Most > widest*r.Least {
		t.Errorf("%+v spans over a factor of %v", r, widest)
	}
}

func TestTheRangeHoldsTheGrowthOfThePhasePathAndNotTheChangeToIt(t *testing.T) {
	t.Parallel()
	for _, power := range []float64{0.6, 0.75, 0.9} {
		// Every split is tried up to heap 2^17, and from there on a heap costs a third of that and grows more slowly.
		tried := game006.tried(t, Known{}, func(heap float64) float64 {
			if heap < 1<<17 {
				return heap / (1 << 17) * 1e-5
			}
			return math.Pow(heap/(1<<17), power) * 1e-5 / 3
		})
		truth := (1 << 17) * 1e-5 * (0.5 + (math.Pow(16, 1+power)-1)/(1+power)/3)
		wantWithin(t, tried.forecast(0, 1<<21, Options{}, oneCore).Seconds, truth, 4)
	}
}

func TestASlowOpeningAndAPauseDoNotCount(t *testing.T) {
	t.Parallel()
	tried := grundy.tried(t, Known{}, func(heap float64) float64 {
		if heap < 20_000 || heap > 200_000 && heap < 200_256 {
			return 1e-4
		}
		return 1e-6
	})
	wantWithin(t, tried.forecast(0, 1e9, Options{}, oneCore).Seconds, 1000, narrowest)
}

func TestRareHeapsThatAreKnownToComeAreCounted(t *testing.T) {
	t.Parallel()
	tried := game0143.tried(t, known0143, steady(1e-7))
	for _, c := range []course{hopeful, fearful} {
		if got := tried.rareAt(1<<29, c); got != 9416 {
			t.Errorf("%v rare heaps are expected", got)
		}
	}
	if got := tried.forecast(0, 1<<29, Options{}, oneCore).Seconds; got.Most < 20*(1<<29)*1e-7 {
		t.Errorf("25 times the taps are to take %+v", got)
	}
}

func TestTheSearchesForNewRareHeapsEndWithThem(t *testing.T) {
	t.Parallel()
	const calm = 1e-7
	for _, lastRare := range []float64{160_000, 260_000} {
		o := opening{"0.143", []uint64{107, 140, 211, 368, 9416}, []uint64{16, 16, 16, 16, 90}}
		tried := o.tried(t, Known{1 << 29, 9416, uint64(lastRare), 148}, func(heap float64) float64 {
			if heap < lastRare {
				return 10 * calm
			}
			return calm
		})
		tried.lastRare = uint64(lastRare)
		tried.takeMeasures(nil)
		widest := narrowest
		if lastRare > 200_000 {
			widest = 60 // The trial has seen nothing of the calm.
		}
		wantWithin(t, tried.forecast(0, 1<<29, Options{}, oneCore).Seconds, (1<<29)*calm, widest)
	}
}

func TestOutlooks(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		opening
		known Known
		goal  uint64
		want  Outlook
		words string
	}{
		"a game that is known to settle":      {game0244, known0244, 1 << 28, InReach, ""},
		"that game, if nothing were known":    {game0244, Known{}, 1 << 28, Unknown, "may outgrow"},
		"values that are near the limit":      {game07246, Known{}, 1 << 22, OutOfReach, "on course to outgrow"},
		"a goal before that limit":            {game07246, Known{}, 1 << 17, InReach, ""},
		"thousands of years":                  {grundy, Known{}, 1 << 62, OutOfReach, "two years"},
		"rare heaps whose end is not in view": {game0143, Known{}, 1 << 32, Unknown, ""},
	} {
		// The same holds on a machine that is several times slower.
		for _, cost := range []float64{1e-6, 5e-6} {
			f := c.tried(t, c.known, steady(cost)).forecast(0, c.goal, Options{}, oneCore)
			said := f.Obstacle + strings.Join(f.Warnings, "\n")
			if f.Outlook != c.want || (f.Obstacle != "") != (c.want == OutOfReach) {
				t.Errorf("%s is %s: %s", name, f.Outlook, said)
			}
			if !strings.Contains(said, c.words) || c.want == InReach && said != "" || c.want != InReach && said == "" {
				t.Errorf("of %s it says %q", name, said)
			}
		}
	}
}

func TestThereIsOneFigureForTheMemory(t *testing.T) {
	t.Parallel()
	tried := game006.tried(t, Known{}, steady(1e-5))
	for _, memory := range []uint64{1 << 30, 5 << 30} {
		f := tried.forecast(0, 1<<27+1, Options{}, budget.Share{Memory: memory, Workers: 1})
		i := slices.IndexFunc(f.Warnings, func(w string) bool { return strings.Contains(w, "memory budget") })
		if i < 0 || !strings.HasSuffix(f.Warnings[i], " "+humanize.IBytes(f.Memory)) {
			t.Errorf("it needs %s, and warns %q", humanize.IBytes(f.Memory), f.Warnings)
		}
	}
}

func TestALateRareHeapTakesDiskAndIsNoObstacle(t *testing.T) {
	t.Parallel()
	const memory, goal = 128 << 20, 1 << 27
	o, share := Options{Tuning: engine.Tuning{Memory: memory}}, budget.Share{Memory: memory, Workers: 1}
	without := grundy.tried(t, Known{}, steady(1e-8)).forecast(0, goal, o, share)
	with := grundy.tried(t, Known{1 << 39, 1286, 48_399_022, 297}, steady(1e-8)).forecast(0, goal, o, share)
	if with.Outlook != InReach {
		t.Errorf("it is %s: %s", with.Outlook, with.Obstacle)
	}
	if with.Disk <= without.Disk || with.Memory <= without.Memory {
		t.Errorf("it needs %+v, and without the late rare heap %+v", with, without)
	}
}

func TestATimeGivesHeapsAndARunGoesOn(t *testing.T) {
	t.Parallel()
	const week, cost, from = 7 * 24 * time.Hour, 1e-6, 1 << 39
	tried := grundy.tried(t, Known{}, steady(cost))
	f := tried.forecast(from, 0, Options{For: week}, oneCore)
	wantWithin(t, Range{f.Heaps.Least - from, f.Heaps.Most - from}, week.Seconds()/cost, narrowest)

	f = tried.forecast(from, from+1e9, Options{}, budget.Share{Memory: 2 << 30, Workers: 2})
	wantWithin(t, f.Seconds, 1e9*cost/2, narrowest)
	wantWithin(t, f.Replay, (from+1e9)*cost, narrowest)

	f = game07246.tried(t, Known{}, steady(cost)).forecast(0, 0, Options{For: week}, oneCore)
	if f.Heaps.Most > 1<<21 {
		t.Errorf("its values end the run near 2^19, but a week is to give %+v", f.Heaps)
	}
}

func TestThePaceOfALiveRunSlowsOnlyWithoutASparseSpace(t *testing.T) {
	t.Parallel()
	p := Pace{Heaps: 1000, Rate: 10}
	if got := p.SecondsTo(4000); got != 300 {
		t.Errorf("3,000 heaps at 10 a second take %v", got)
	}
	p.Slowing = true
	if got := p.SecondsTo(4000); got < 500 || got > 750 {
		t.Errorf("at a cost that grows nearly as the heap, they take %v", got)
	}
}
