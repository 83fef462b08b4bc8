// Package period notices that a Sprague-Grundy sequence has become periodic, proves it, and until
// then says which periods are ruled out. docs/proofs.md has the theorems.
//
// Fingerprints only nominate a period or rule one out. A Certificate is issued on exact values alone.
//
// Programs get periods from package sequence, or in the report of a run, and need this package only
// for their types: [Certificate], [Status] and [Exceptions]. [Watch], [Audit] and [Source] are exported
// for the engine and the verifier, and are not meant for new programs.
package period
