package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"nimseq/cmd/nimseq/internal/quantity"
)

// parsed is the value of a flag with a parser of ours. cli's integer flags would read 010 as 8.
type parsed[T any] struct {
	parse func(string) (T, error)
	text  string
	value T
	// choices are all the values that parse takes, where they are few.
	choices []string
}

func (p *parsed[T]) Set(text string) (err error) {
	p.text = text
	p.value, err = p.parse(text)
	return err
}

func (p *parsed[T]) String() string { return p.text }

// parsedFlag makes a flag whose default, unless empty, is spelled as a user would type it.
// A word in `backquotes` in usage names the value.
func parsedFlag[T any](name, preset, usage string, parse func(string) (T, error)) cli.Flag {
	p := &parsed[T]{parse: parse}
	if preset != "" {
		if err := p.Set(preset); err != nil {
			panic(err)
		}
	}
	return &cli.GenericFlag{Name: name, Usage: usage, Value: p}
}

// flagValue returns the value of a parsedFlag: its default unless c.IsSet(name), and zero if the command has no such flag.
func flagValue[T any](c *cli.Context, name string) (value T) {
	if p := c.Generic(name); p != nil {
		value = p.(*parsed[T]).value
	}
	return value
}

// countIfSet returns the value of a countFlag, or nil if it is not set.
func countIfSet(c *cli.Context, name string) *uint64 {
	if !c.IsSet(name) {
		return nil
	}
	return new(flagValue[uint64](c, name))
}

// countFlag holds a uint64.
func countFlag(name, usage string) cli.Flag { return parsedFlag(name, "", usage, quantity.ParseCount) }

// positiveFlag holds a uint64 above 0, or 0 if it is not set.
func positiveFlag(name, usage string) cli.Flag { return parsedFlag(name, "", usage, parsePositive) }

func parsePositive(text string) (uint64, error) {
	n, err := quantity.ParseCount(text)
	if err == nil && n == 0 {
		err = errors.New("the least is 1")
	}
	return n, err
}

// sizeFlag holds a uint64 of bytes.
func sizeFlag(name, usage string) cli.Flag { return parsedFlag(name, "", usage, quantity.ParseSize) }

// durationFlag holds a time.Duration.
func durationFlag(name, usage string) cli.Flag {
	return parsedFlag[time.Duration](name, "", usage, quantity.ParseDuration)
}

// choiceFlag holds a string from choices.
func choiceFlag(name, preset, usage string, choices ...string) cli.Flag {
	list := strings.Join(choices, ", ")
	flag := parsedFlag(name, preset, usage+": "+list, func(text string) (string, error) {
		if !slices.Contains(choices, text) {
			return "", fmt.Errorf("%q is not one of %s", text, list)
		}
		return text, nil
	})
	flag.(*cli.GenericFlag).Value.(*parsed[string]).choices = choices
	return flag
}

// choicesOf returns the values that a choiceFlag takes, and none for any other flag.
func choicesOf(flag cli.Flag) []string {
	if generic, ok := flag.(*cli.GenericFlag); ok {
		if p, ok := generic.Value.(*parsed[string]); ok {
			return p.choices
		}
	}
	return nil
}

const maxThreads = 1024

// threadsFlag holds an int named "threads", which is 0 for all cores.
func threadsFlag() cli.Flag {
	return parsedFlag("threads", "", "use `T` threads (default: one for each core)", func(text string) (int, error) {
		n, err := quantity.ParseCount(text)
		if err != nil || n < 1 || n > maxThreads {
			return 0, fmt.Errorf("%q is not a number from 1 to %d", text, maxThreads)
		}
		return int(n), nil
	})
}

// jsonFlag is read with c.Bool("json").
func jsonFlag() cli.Flag {
	return &cli.BoolFlag{Name: "json", Usage: "print the result as one JSON object"}
}

// exclusive refuses a call that sets more than one of the named flags.
func exclusive(c *cli.Context, names ...string) error {
	set := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !c.IsSet(name) })
	if len(set) > 1 {
		return fmt.Errorf("--%s and --%s do not go together; choose one", set[0], set[1])
	}
	return nil
}
