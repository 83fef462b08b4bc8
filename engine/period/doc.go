// Package period notices that a Sprague-Grundy sequence has become periodic, proves it, and until
// then says which periods are ruled out. docs/proofs.md has the theorems.
//
// Fingerprints only nominate a period or rule one out. A Certificate is issued on exact values alone.
// The detectors lie behind a [Watch], which takes a run's values and tells only a [Status]: a certificate or a bound.
package period
