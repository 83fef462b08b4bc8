package main

import (
	"errors"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the real main on the PATH as nimseq.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"nimseq": main}) }

// TestScripts runs testdata/script. There `status N COMMAND...` is exec that wants exit status N,
// and `refused PATTERN COMMAND...` wants status 2, no output, and one line on standard error that matches.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				want, err := strconv.Atoi(args[0])
				ts.Check(err)
				wantStatus(ts, want, args[1:])
			},
			"refused": func(ts *testscript.TestScript, _ bool, args []string) {
				wantStatus(ts, exitUsage, args[1:])
				stderr := progressLine.ReplaceAllString(ts.ReadFile("stderr"), "")
				if ts.ReadFile("stdout") != "" || strings.Count(stderr, "\n") != 1 || !regexp.MustCompile(args[0]).MatchString(stderr) {
					ts.Fatalf("want no output, and one line of error that matches %#q", args[0])
				}
			},
		},
	})
}

// progressLine matches what a command logs if the machine is slow.
var progressLine = regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\d .*\n`)

func wantStatus(ts *testscript.TestScript, want int, command []string) {
	got, err := 0, ts.Exec(command[0], command[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, command := range commands() {
		var stdout, stderr strings.Builder
		status := execute(t.Context(), []string{command.Name, "stray", "--help"}, &stdout, &stderr)
		_, examples, _ := strings.Cut(stdout.String(), "\nExample")
		if status != exitDone || stderr.Len() > 0 || !strings.Contains(examples, "nimseq "+command.Name+" ") {
			t.Errorf("help for %s: status %d, no example in\n%s%s", command.Name, status, &stdout, &stderr)
		}
	}
}
