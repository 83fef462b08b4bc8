// Command nimseq computes, stores and checks the Sprague-Grundy sequences of heap games.
package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/urfave/cli/v2"
)

// commands lists every command, in the order of the help page. Each has a file of its own.
func commands() []*cli.Command {
	return []*cli.Command{
		runCommand(),
		statusCommand(),
		huntCommand(),
		reportCommand(),
		gamesCommand(),
		planCommand(),

		verifyCommand(),

		valuesCommand(),
		periodCommand(),
		compareCommand(),
		moveCommand(),
		surveyCommand(),

		exportCommand(),
		packCommand(),
		repairCommand(),
		completionCommand(),
		manCommand(),
	}
}

func main() {
	keepToQuota()
	os.Exit(execute(watchSignals(os.Stderr), os.Args[1:], os.Stdout, os.Stderr))
}

// execute runs one command line and returns its exit status.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			status = finish(ctx, stderr, args, withStatus(exitMachine, fmt.Errorf(
				"internal error (%v); saved work is safe; please report it with the command line and `nimseq --version`", cause)))
		}
	}()
	app := newApp(stdout, stderr)
	arranged, err := arrange(app, args)
	if err == nil {
		err = app.RunContext(ctx, append([]string{app.Name}, arranged...))
	}
	return finish(ctx, stderr, args, err)
}

func newApp(stdout, stderr io.Writer) *cli.App {
	// Without these two, cli prints usage errors on standard output and exits past deferred calls.
	passOn := func(_ *cli.Context, err error, _ bool) error { return err }
	app := &cli.App{
		Name:                  "nimseq",
		HelpName:              "nimseq",
		Usage:                 "Sprague-Grundy sequences of heap games: computed, proved, stored and checked",
		UsageText:             appSynopsis,
		Description:           appDescription,
		Version:               version(),
		Commands:              commands(),
		Writer:                stdout,
		ErrWriter:             stderr,
		CustomAppHelpTemplate: appHelp,
		OnUsageError:          passOn,
		ExitErrHandler:        func(*cli.Context, error) {},
	}
	for _, command := range app.Commands {
		command.OnUsageError, command.Before = passOn, beforeCommand
		command.HideHelpCommand = true
		command.CustomHelpTemplate = commandHelp
		command.Description = strings.TrimSpace(command.Description)
		for _, flag := range command.Flags {
			if b, ok := flag.(*cli.BoolFlag); ok {
				b.DisableDefaultText = true
			}
		}
	}
	return app
}

func beforeCommand(c *cli.Context) error {
	return cmp.Or(keepToBudget(c), exclusive(c, "format", "json"))
}

const appSynopsis = "nimseq COMMAND [ARGUMENTS] [FLAGS]"

const appDescription = `Examples:
  nimseq period kayles
  nimseq run grundy --heaps 2^26
  nimseq verify runs/grundy

Games:
  0.007, 4.045, grundy, kayles, 0.77!, 4.[3], 0.3F, S(1,3,4)

Counts:
  1000000, 1,000,000, 2^30, 1.5e9, 2^30+1

Exit status:
  0 done, 1 a check found a fault, 2 a wrong call,
  3 the disk, the memory or a lock is in the way`

const appHelp = `{{.Name}}: {{.Usage}}

Usage: {{.UsageText}}

Commands:{{range .VisibleCommands}}{{if ne .Name "help"}}
  {{.Name}}{{"\t"}}{{.Usage}}{{end}}{{end}}

{{.Description}}

"nimseq help COMMAND" gives a command's flags and examples; "nimseq --version" the version.
`

const commandHelp = `{{.HelpName}}: {{.Usage}}

Usage: {{.HelpName}}{{with .ArgsUsage}} {{.}}{{end}} [FLAGS]
{{with .Description}}
{{.}}
{{end}}
Flags:{{range .VisibleFlags}}
  {{.String}}{{end}}
`
