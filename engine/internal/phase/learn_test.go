package phase

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestARotationAndItsBandsAreLearned(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 7))
	var planted labelling
	planted.set([5]uint16{3, 4, 8, 17, 32})
	for _, alpha := range []float64{0.0674, 0.15743, 0.38197, 0.46033} {
		values := make([]uint16, 1<<15)
		for n := range values {
			_, phase := math.Modf(float64(n)*alpha + r.Float64()/10)
			values[n] = planted.value[int(phase*8)*bandLabels+r.IntN(bandLabels)]
		}
		l := learnLayouts(values, mostLayouts)[0]
		if drift := lanes * math.Abs(float64(l.q)*alpha-float64(l.p)); drift > costlyDrift || gcd(l.p, l.q) != 1 {
			t.Errorf("alpha %v gave %d/%d, whose rows drift by %.2f turns", alpha, l.p, l.q, drift)
		}
		if basis := learnBasis(values, l.q); slices.ContainsFunc(basis[:], func(v uint16) bool { return planted.label[v] >= bandLabels }) {
			t.Errorf("alpha %v gave the basis %v", alpha, basis)
		}
	}
}

func TestValuesWithoutARotationGiveSoundLayoutsOrNone(t *testing.T) {
	r := rand.New(rand.NewPCG(15, 8))
	for _, value := range []func(n int) int{
		func(int) int { return 0 }, func(n int) int { return n % 2 }, func(n int) int { return n % 3 * 1000 },
		func(n int) int { return n }, func(int) int { return r.IntN(allLabels) }, func(int) int { return r.IntN(5) },
	} {
		for _, heaps := range []int{256, 5000} {
			values := make([]uint16, heaps)
			for n := range values {
				values[n] = uint16(value(n))
			}
			for _, l := range learnLayouts(values, mostLayouts) {
				var labels labelling
				labels.set(learnBasis(values, l.q))
				for v, label := range labels.label {
					if int(labels.value[label]) != v || gcd(l.p, l.q) != 1 || 4*l.span() > heaps {
						t.Fatalf("%v... gave %+v, in which %d has label %d", values[:4], l, v, label)
					}
				}
			}
		}
	}
}
