package phase

import (
	"math"
	"math/bits"
	"testing"
)

func timed(l layout, p pace) timedLayout { return timedLayout{l, p, p} }

// simulate plays a trial over the heaps from n to end, in which a layout's q is its pace and the exact path's is 100.
// It returns the time taken as a multiple of the exact path's, and the q that led last.
func simulate(n, end uint64, paces ...int) (took float64, leader int) {
	var t trial
	var spent, plain float64
	for n < end {
		if n >= t.end {
			t.restart(1 << bits.Len64(n))
			t.rival = 100
		}
		block, rare := int(8*math.Sqrt(float64(n))), int(n/3)
		if t.isDue(n) {
			if !t.learned {
				var layouts []layout
				for _, p := range paces {
					layouts = append(layouts, layout{q: p})
				}
				t.enter(layouts)
			}
			l, most := t.untried[0], min(t.rival, grace*t.leading())
			if t.untried = t.untried[1:]; pace(l.q) < most {
				t.record(timed(l, pace(l.q)))
			}
			// Learning and filing take up to a third as long again, and at worst the block is of no use.
			lost := (min(pace(l.q), most) * 4 / 3).time(block, rare)
			t.charge(lost, n, rare)
			spent += float64(lost)
			continue
		}
		spent += min(t.cost(n), 1) * float64(t.rival.time(block, rare))
		plain += float64(t.rival.time(block, rare))
		n += uint64(block)
	}
	if t.ahead() {
		leader = t.best().q
	}
	return spent / plain, leader
}

func TestAGameThatGainsNothingPaysUnderFivePercent(t *testing.T) {
	for n := Usual.LeastHeaps; n < 1<<26; n *= 2 {
		if took, leader := simulate(n, 2*n, 110, 300, 1400, 101); took > 1.05 || leader != 0 {
			t.Errorf("the doubling from %d takes %.3f times as long, with leader %d", n, took, leader)
		}
	}
}

func TestTheBestLayoutWinsThoughTheFirstIsBad(t *testing.T) {
	if took, leader := simulate(1<<19, 1<<20, 1400, 30, 10, 20); took > 0.2 || leader != 10 {
		t.Errorf("it takes %.3f times as long, with leader %d", took, leader)
	}
}

func TestALayoutThatFallsBehindIsLeft(t *testing.T) {
	tr := trial{rival: 100, learned: true}
	first, second := layout{q: 1}, layout{q: 2}
	tr.record(timed(first, 10))
	tr.record(timed(second, 20))
	if tr.record(timed(first, 1e6)); tr.best().layout != first {
		t.Error("one slow block changed the layout")
	}
	for range 4 {
		tr.record(timed(first, 1000))
	}
	if tr.best().layout != second {
		t.Error("five slow blocks did not")
	}
	for range 30 {
		tr.record(timed(tr.best().layout, 1000))
	}
	if tr.cost(0) < 1 {
		t.Errorf("slow layouts cost %v", tr.cost(0))
	}
}
