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

// advised puts the error of a command line into words with the next step. The library knows no flags or commands, so they come in here.
func advised(err error, args []string) string {
	text := withReachAdvice(err).Error()
	if short, ok := errors.AsType[*budget.ShortError](err); ok {
		size := fmt.Sprintf("%dMiB", short.Mebibytes())
		text = strings.Replace(text, short.Error(), fmt.Sprintf("a %s budget of %s is too small for this game", short.Budget, humanize.IBytes(short.Have)), 1)
		return fmt.Sprintf("%s; give --%s %s or more: `%s`", text, short.Budget, size, withFlag(args, short.Budget, size))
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

// withFlag spells a command line for a shell, with a flag set in place of any earlier value.
func withFlag(args []string, name, value string) string {
	words := []string{"nimseq"}
	for len(args) > 0 && args[0] != "--" {
		flag, _, hasValue := strings.Cut(args[0], "=")
		if flag != "--"+name && flag != "-"+name {
			words = append(words, shellQuote(args[0]))
		} else if !hasValue {
			args = args[1:]
		}
		args = args[1:]
	}
	words = append(words, "--"+name, value)
	for _, operand := range args {
		words = append(words, shellQuote(operand))
	}
	return strings.Join(words, " ")
}
