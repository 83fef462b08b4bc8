// Package period notices that a Sprague-Grundy sequence has become periodic, proves it, and until
// then says which periods are ruled out. docs/proofs.md has the theorems.
//
// Fingerprints only nominate a period or rule one out. A Certificate is issued on exact values alone.
// The detectors lie behind a [Watch], which takes a run's values and tells only a [Status]: a certificate or a bound.
//
// In the opening, of up to 2^22 heaps or fewer under a small memory budget, one pass of the Z algorithm gives the
// preperiod of every p at once. The least number of heaps that any of them needs is where the watch looks next. After
// that, anchors stand in for the values, and a period is nominated in four ways:
//
//   - At a segment's edge, the newest anchors of a level repeat.
//   - There has been no anchor for 2^16 heaps, and the last 2^16 values repeat.
//   - There has been none, and a marked window comes back. The mark moves each time that wait doubles.
//   - The bound is below half the heaps, and the last half of the values occurs earlier (lasthalf.go). This is tried
//     each time the heaps grow by an eighth.
//
// A nominee is tried on the newest values. Its last mismatch is then located, by fingerprints and at last by exact
// values, which makes it a candidate. Once there are enough heaps it is proved: the window, the mismatch before it,
// and the divisors. One that fails at any step is dropped. The steps save their progress, so a series of short
// resumes finishes them.
package period
