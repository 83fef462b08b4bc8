package main

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"nimseq/checkpoint"
	"nimseq/engine/game"
)

// arrange puts a command line in the order that cli needs: command, flags, "--", arguments. Left
// alone, cli would silently ignore every flag after the first argument. It also refuses unknown
// commands and flags and bad values, in better words than the flag package has.
func arrange(app *cli.App, args []string) ([]string, error) {
	if len(args) == 0 {
		return nil, nil
	}
	name, rest := args[0], args[1:]
	switch {
	case name == "help" || isHelp(name):
		if len(rest) == 0 || rest[0] == "help" || isHelp(rest[0]) {
			return nil, nil
		}
		name, rest = rest[0], []string{"--help"}
	case name == "version" || name == "--version" || name == "-v":
		if len(rest) > 0 {
			return nil, fmt.Errorf("unexpected argument %q after %s", rest[0], name)
		}
		return []string{"--version"}, nil
	case name == "--json" && len(rest) > 0:
		name, rest = rest[0], append([]string{name}, rest[1:]...)
	}
	command := app.Command(name)
	if command == nil {
		return nil, unknownCommand(app, name)
	}
	if end := slices.Index(append(slices.Clone(rest), "--"), "--"); slices.ContainsFunc(rest[:end], isHelp) {
		return []string{name, "--help"}, nil
	}
	flags, operands, err := separate(command, rest)
	return slices.Concat([]string{name}, flags, []string{"--"}, operands), err
}

func isHelp(arg string) bool { return arg == "--help" || arg == "-h" || arg == "-help" }

// isFlag is false for a negative number, which gets a better message as an argument.
func isFlag(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && (arg[1] < '0' || arg[1] > '9')
}

func separate(command *cli.Command, args []string) (flags, operands []string, err error) {
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return flags, append(operands, args[i+1:]...), nil
		}
		if !isFlag(args[i]) {
			operands = append(operands, args[i])
			continue
		}
		name, value, hasValue := strings.Cut(strings.TrimPrefix(args[i][1:], "-"), "=")
		at := slices.IndexFunc(command.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) })
		if at < 0 {
			return nil, nil, unknownFlag(command, name)
		}
		if !takesValue(command.Flags[at]) {
			flags = append(flags, args[i])
			continue
		}
		if !hasValue && i+1 < len(args) && !isFlag(args[i+1]) {
			i++
			value = args[i]
		}
		if value == "" {
			return nil, nil, fmt.Errorf("--%s needs a value; see `nimseq help %s`", name, command.Name)
		}
		if f, ok := command.Flags[at].(*cli.GenericFlag); ok {
			if err := f.Value.Set(value); err != nil {
				return nil, nil, fmt.Errorf("--%s: %w", name, err)
			}
		}
		flags = append(flags, "--"+name+"="+value)
	}
	return flags, operands, nil
}

func takesValue(flag cli.Flag) bool {
	f, ok := flag.(cli.DocGenerationFlag)
	return ok && f.TakesValue()
}

func unknownCommand(app *cli.App, name string) error {
	if isFlag(name) {
		return fmt.Errorf("the command comes before %q; `nimseq help` lists the commands", name)
	}
	if _, err := game.Parse(name); err == nil {
		return fmt.Errorf("%s is a game, not a command; try `nimseq period '%[1]s'`, or `nimseq help`", name)
	}
	var names []string
	for _, command := range app.Commands {
		names = append(names, command.Name)
	}
	return fmt.Errorf("unknown command %q; the commands are %s", name, strings.Join(names, ", "))
}

func unknownFlag(command *cli.Command, name string) error {
	var names []string
	for _, f := range command.VisibleFlags() {
		names = append(names, "--"+f.Names()[0])
	}
	if len(names) == 0 {
		return fmt.Errorf("unknown flag %q; %s has no flags", "--"+name, command.Name)
	}
	return fmt.Errorf("unknown flag %q; %s has %s", "--"+name, command.Name, strings.Join(names, ", "))
}

// anyNumber is the `most` of a command that takes arguments without limit.
const anyNumber = math.MaxInt

// taking makes the action of a command that takes from least to most arguments.
func taking(least, most int, act func(c *cli.Context, args []string) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		args := c.Args().Slice()
		usage := strings.TrimSpace("nimseq " + c.Command.Name + " " + c.Command.ArgsUsage)
		switch {
		case len(args) < least:
			return fmt.Errorf("missing argument; usage: %s", usage)
		case slices.Contains(args, ""):
			return fmt.Errorf("an argument is empty; usage: %s", usage)
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q; usage: %s", args[most], usage)
		}
		return act(c, args)
	}
}

// target is an argument that names a game, or else a directory or a file.
type target struct {
	game game.Game
	// path is empty for a game.
	path string
	// isDir is true of a zipped bundle too, which stands for the directory that it holds.
	isDir bool
}

// parseTarget prefers the game: 0.007 is the game and ./0.007 the directory.
func parseTarget(arg string) (target, error) {
	g, notGame := game.Parse(arg)
	if notGame == nil {
		return target{game: g}, nil
	}
	info, err := os.Stat(arg)
	switch {
	case err == nil:
		return target{path: arg, isDir: info.IsDir() || checkpoint.IsZip(arg)}, nil
	case os.IsPermission(err):
		return target{}, err
	case strings.ContainsAny(arg, `/\`):
		return target{}, fmt.Errorf("%s: no such file or directory", arg)
	}
	return target{}, notGame
}
