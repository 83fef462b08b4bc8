package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"nimseq/checkpoint"
	"nimseq/engine"
	"nimseq/engine/budget"
)

// advised puts an error into words with the next step. The library knows no flags or commands, so they come in here.
func advised(err error) string {
	text := withReachAdvice(err).Error()
	if short, ok := errors.AsType[*budget.ShortError](err); ok {
		return strings.Replace(text, short.Error(), fmt.Sprintf("a %s budget of %s is too small for this game; give --%[1]s %[3]dMiB or more",
			short.Budget, humanize.IBytes(short.Have), short.Mebibytes()), 1)
	}
	if damaged, ok := errors.AsType[*engine.SaveError](err); ok && damaged.FalseProof {
		return fmt.Sprintf("%s; `nimseq repair %s` drops the proof, and `nimseq verify %[2]s --all` checks the values", text, shellQuote(damaged.Dir))
	} else if ok {
		return fmt.Sprintf("%s; restore a copy, or see what nimseq repair %s can recover", text, shellQuote(damaged.Dir))
	}
	switch {
	case errors.Is(err, engine.ErrUnsupportedGame):
		return text + "; use nimseq values, period or move for it"
	case errors.Is(err, checkpoint.ErrNoLocks):
		return text + " and give --no-lock"
	}
	return text
}
