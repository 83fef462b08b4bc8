package engine

import "nimseq/checkpoint"

// provedPeriod returns the preperiod and the period that a run has proved, or a period of 0.
func provedPeriod(*checkpoint.Snapshot) (start, length uint64, err error) { return 0, 0, nil }
