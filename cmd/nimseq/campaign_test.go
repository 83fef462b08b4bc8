//go:build unix

package main

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"nimseq/engine"
	"nimseq/engine/game"
)

func TestACampaignKilledTenTimesEndsWithTheDigestsOfSingleRuns(t *testing.T) {
	// 0.167 is quick, 0.37 and 0.6 are cousins, and 0.77 and 0.07 are solved.
	codes := []string{"0.167", "0.6[1]", "4.045", "0.6", "0.37", "0.77", "0.07"}
	const heaps = 1 << 18
	dir, random := t.TempDir(), rand.New(rand.NewPCG(3, 4))
	command := append([]string{"nimseq", "run", "--dir", dir, "--heaps", "2^18", "--save-every", "2ms"}, codes...)
	saved := func() (sum uint64) {
		for _, code := range codes {
			sum += savedHeaps(filepath.Join(dir, code))
		}
		return sum
	}
	for range 10 {
		before, p := saved(), start(t, command...)
		// The kill comes a random moment after new work is saved, unless none is left.
		for running := true; running && saved() == before; {
			select {
			case <-p.done:
				running = false
			case <-time.After(2 * time.Millisecond):
			}
		}
		time.Sleep(time.Duration(random.IntN(10_000)) * time.Microsecond)
		p.stop(t, syscall.SIGKILL)
	}
	start(t, command...).want(t, exitDone)
	for _, code := range codes {
		g, _ := game.Parse(code)
		got, err := engine.ReadReport(filepath.Join(dir, code))
		if err != nil {
			t.Fatal(err)
		}
		want, err := engine.Find(t.Context(), g, engine.FindConfig{Heaps: heaps})
		if err != nil || got.Heaps != want.Heaps || got.Totals.Digest != want.Totals.Digest {
			t.Errorf("%s has %d heaps and digest %v; alone %+v, %v", code, got.Heaps, got.Totals.Digest, want.Totals, err)
		}
	}
}

func TestASignalStopsACampaignWithItsTable(t *testing.T) {
	dir := t.TempDir()
	p := start(t, "nimseq", "run", "0.167", "4.045", "--dir", dir, "--format", "csv")
	p.await(t, func() bool { return savedHeaps(filepath.Join(dir, "0.167")) > 0 })
	start(t, "nimseq", "run", "--dir", dir).want(t, exitMachine)
	if p.stop(t, syscall.SIGTERM); p.want(t, 143).stdout.Len() == 0 {
		t.Errorf("no table, and %s", &p.stderr)
	}
}

func TestEachTaskOfASlurmArrayTakesItsShard(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the script needs bash")
	}
	script := exec.CommandContext(t.Context(), "bash", filepath.Join("..", "..", "tools", "slurm", "campaign.sbatch"), "my hunt", "?.??", "--heaps", "9")
	script.Env = append(os.Environ(), "SLURM_ARRAY_TASK_ID=3", "SHARDS=8", "SLURM_CPUS_PER_TASK=2", "SLURM_MEM_PER_NODE=800",
		"NIMSEQ="+standIn(t, t.TempDir(), "nimseq", `printf '%s|' "$@"`))
	if out, err := script.Output(); string(out) != "run|--dir|my hunt/shard-3|--shard|3/8|--threads|2|--memory|700MiB|?.??|--heaps|9|" {
		t.Errorf("printed %q, and %v", out, err)
	}
}
