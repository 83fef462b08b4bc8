//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// standIn writes a shell script into dir.
func standIn(t *testing.T, dir, name, body string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSlurmScript(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the script needs bash")
	}
	// The stand-in for nimseq signals the batch shell as Slurm would, until it is stopped.
	const signalled = `trap 'exit 143' TERM; sleep 0.2; while :; do kill -$SIGNAL $PPID; sleep 1; done`
	task := []string{"SLURM_ARRAY_JOB_ID=70", "SLURM_JOB_ID=70", "SLURM_ARRAY_TASK_ID=3", "SHARDS=8", "SLURM_CPUS_PER_TASK=2"}
	for name, c := range map[string]struct {
		env        []string
		body, want string
		status     int
	}{
		"--mem":         {[]string{"SLURM_MEM_PER_NODE=4096"}, `echo "$@"`, "verify run --shard 3/8 --memory 3584MiB --receipts rc --threads 2 --plain\n", 0},
		"--mem-per-cpu": {[]string{"SLURM_MEM_PER_CPU=400"}, `echo "$6"; exit 1`, "700MiB\n", 1},
		"time limit":    {[]string{"SIGNAL=USR1"}, signalled, "requeue 70_3\n", 143},
		"no more time":  {[]string{"SIGNAL=USR1", "SLURM_RESTART_COUNT=20"}, signalled, "", 143},
		"scancel":       {[]string{"SIGNAL=TERM"}, signalled, "", 143},
	} {
		dir := t.TempDir()
		standIn(t, dir, "scontrol", `echo "$@"`)
		script := exec.CommandContext(t.Context(), "bash", filepath.Join("..", "..", "tools", "slurm", "verify.sbatch"), "run", "rc", "--plain")
		script.Env = append(append(c.env, task...), "PATH="+dir+":"+os.Getenv("PATH"), "NIMSEQ="+standIn(t, dir, "nimseq", c.body))
		if out, _ := script.Output(); string(out) != c.want || script.ProcessState.ExitCode() != c.status {
			t.Errorf("%s: printed %q, and %v", name, out, script.ProcessState)
		}
	}
}

func TestSystemdUnit(t *testing.T) {
	unit, err := os.ReadFile(filepath.Join("..", "..", "tools", "systemd", "nimseq@.service"))
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{"RestartPreventExitStatus=1 2 3", "Environment=GOTRACEBACK=crash"} {
		if !strings.Contains(string(unit), "\n"+line+"\n") {
			t.Errorf("the unit lacks %s", line)
		}
	}
	start := regexp.MustCompile(`(?m)^ExecStart=/bin/sh -c '(.*)' %I \$FLAGS$`).FindSubmatch(unit)
	if start == nil {
		t.Fatal("the unit does not start a shell with the instance and the flags")
	}
	command := strings.NewReplacer("$$", "$", "%%", "%", "/usr/local/bin/nimseq", "echo").Replace(string(start[1]))
	for instance, game := range map[string]string{"dawsons/kayles": "dawsons-kayles", "0.6[1]": "0.6[1]", "S(2,4,7)": "S(2,4,7)"} {
		shell := exec.CommandContext(t.Context(), "/bin/sh", "-c", command, instance, "--heaps", "2^35")
		shell.Env = append(os.Environ(), "STATE_DIRECTORY=/state")
		if out, err := shell.Output(); err != nil || string(out) != "run "+game+" --dir /state/"+game+" --heaps 2^35\n" {
			t.Errorf("%s: %q, %v", instance, out, err)
		}
	}
}
