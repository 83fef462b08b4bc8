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

const slurmDir = "../../tools/slurm"

// standIn writes a shell script into dir.
func standIn(t *testing.T, dir, name, body string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// TestSlurmScripts runs the batch scripts with stand-ins. tools/slurm/test runs them under a real Slurm.
func TestSlurmScripts(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the scripts need bash")
	}
	// The stand-in for nimseq signals the batch shell as Slurm would, until it is stopped.
	const untilStopped = `sleep 0.2; while :; do kill -$SIGNAL $PPID; sleep 1; done`
	const saves, failsToSave = `trap 'exit 143' TERM; ` + untilStopped, `trap 'exit 3' TERM; ` + untilStopped
	const task = "SLURM_ARRAY_JOB_ID=70 SLURM_JOB_ID=70 SLURM_ARRAY_TASK_ID=3 SHARDS=8 SLURM_CPUS_PER_TASK=2 "
	for _, c := range []struct {
		script, name, env, nimseq, want string
		status                          int
	}{
		{"verify", "--mem", "SLURM_MEM_PER_NODE=4096", `echo "$@"`, "verify a --shard 3/8 --memory 3584MiB --receipts b --threads 2 --json\n", 0},
		{"verify", "--mem-per-cpu", "SLURM_MEM_PER_CPU=400", `echo "$6"; exit 1`, "700MiB\n", 1},
		{"verify", "time limit", "SIGNAL=USR1", saves, "requeue 70_3\n", 143},
		{"verify", "no more time", "SIGNAL=USR1 SLURM_RESTART_COUNT=20", saves, "", 143},
		{"verify", "scancel", "SIGNAL=TERM", saves, "", 143},
		{"campaign", "--mem-per-cpu", "SLURM_MEM_PER_CPU=400", `echo "$@"`, "run --dir a/shard-3 --shard 3/8 --threads 2 --memory 700MiB b --json\n", 0},
		{"campaign", "hunt", "COMMAND=hunt", `echo "$@"`, "hunt --dir a/shard-3 --shard 3/8 --threads 2 b --json\n", 0},
		{"campaign", "another command", "COMMAND=repair", `echo "$@"`, "", 2},
		{"campaign", "time limit", "SIGNAL=USR1", saves, "", 0},
		{"campaign", "failed save", "SIGNAL=USR1 REQUEUES=1", failsToSave, "", 3},
		{"campaign", "requeue", "SIGNAL=USR1 REQUEUES=1", saves, "requeue 70_3\n", 0},
		{"campaign", "no more requeues", "SIGNAL=USR1 REQUEUES=1 SLURM_RESTART_COUNT=1", saves, "", 0},
		{"campaign", "scancel", "SIGNAL=TERM", saves, "", 143},
	} {
		// A script that is written while another test forks may be busy, so this comes before t.Parallel.
		dir := t.TempDir()
		standIn(t, dir, "scontrol", `echo "$@"`)
		nimseq := standIn(t, dir, "nimseq", c.nimseq)
		t.Run(c.script+"/"+c.name, func(t *testing.T) {
			t.Parallel()
			script := exec.CommandContext(t.Context(), "bash", filepath.Join(slurmDir, c.script+".sbatch"), "a", "b", "--json")
			script.Env = append(strings.Fields(task+c.env), "PATH="+dir+":"+os.Getenv("PATH"), "NIMSEQ="+nimseq)
			out, _ := script.Output()
			if string(out) != c.want {
				t.Errorf("printed %q, want %q", out, c.want)
			}
			if status := script.ProcessState.ExitCode(); status != c.status {
				t.Errorf("exit status %d, want %d", status, c.status)
			}
		})
	}
}

// Slurm refuses --mem-per-cpu for a script that has --mem, and the other way round.
func TestSlurmScriptsLeaveTheMemoryToTheUser(t *testing.T) {
	for _, name := range []string{"verify.sbatch", "campaign.sbatch"} {
		script, err := os.ReadFile(filepath.Join(slurmDir, name))
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(string(script), "#SBATCH --mem") {
			t.Errorf("%s asks for memory", name)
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
	command := strings.NewReplacer("$$", "$", "%%", "%", "exec nimseq", "exec echo").Replace(string(start[1]))
	for instance, game := range map[string]string{"dawsons/kayles": "dawsons-kayles", "0.6[1]": "0.6[1]", "S(2,4,7)": "S(2,4,7)"} {
		shell := exec.CommandContext(t.Context(), "/bin/sh", "-c", command, instance, "--heaps", "2^35")
		shell.Env = append(os.Environ(), "STATE_DIRECTORY=/state")
		if out, err := shell.Output(); err != nil || string(out) != "run "+game+" --dir /state/"+game+" --heaps 2^35\n" {
			t.Errorf("%s: %q, %v", instance, out, err)
		}
	}
}
