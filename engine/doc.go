// Package engine computes the Sprague-Grundy values of an octal game until it proves a period or reaches a limit.
// [Run] keeps its work in a directory and resumes it, [Find] stores nothing, and [ReadReport] says what a run has found.
// For the value of one heap, a period or a winning move, package nimseq/engine/sequence is simpler.
//
// Any number of calls may go on side by side, each within its [Tuning]. The package changes nothing that is
// process-wide. So it bounds the memory in use, and not the garbage: a program that must stay within a budget
// also gives three quarters of it to [runtime/debug.SetMemoryLimit].
package engine

// Each file uses only those below it:
//
//	run, find, repair         the calls
//	diskkeeper, mend, cousin  what Run and RepairRun do in a directory
//	driver, directory         the loop that computes; a locked run
//	progress, report          what a caller is told
//	trail, suspect, proof     late rare heaps; the stored proof
//	work                      a solver with its archive, records and watch
//	ledger, schedule, config, errors
