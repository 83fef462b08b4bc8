#!/bin/bash
# Spreads `nimseq verify --shard` over a Slurm job array: one task for each shard.
#
#   sbatch --array=1-64 tools/slurm/verify.sbatch RUN RECEIPTS [FLAGS OF VERIFY...]
#
# RUN, which may be a campaign, and RECEIPTS must be on a file system that every node sees. A task that nears
# its time limit requeues itself, up to REQUEUES times (20), and goes on from its receipts. To submit only some
# tasks again, set SHARDS to the first array's size. NIMSEQ names the binary if it is not on the PATH. Without
# --array the job replays whatever has no receipt yet, and its output is the statement of coverage for the whole run.
#
# The script asks for no memory, since Slurm would then refuse either --mem or --mem-per-cpu. Give one of
# them to sbatch, or take the cluster's default.
#
#SBATCH --job-name=nimseq-verify
#SBATCH --output=nimseq-verify-%j.out
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
#SBATCH --open-mode=append

set -euo pipefail

if (($# < 2)); then
	echo "usage: sbatch --array=1-N verify.sbatch RUN RECEIPTS [FLAGS OF VERIFY...]" >&2
	exit 2
fi
run=$1 receipts=$2
shift 2

job=${SLURM_JOB_ID-} flags=(--all)
if [[ -n ${SLURM_ARRAY_TASK_ID-} ]]; then
	if [[ -z ${SHARDS-} ]] && ((SLURM_ARRAY_TASK_MIN != 1 || SLURM_ARRAY_TASK_MAX != SLURM_ARRAY_TASK_COUNT)); then
		echo "the array must be 1-N, since shards count from 1; for a part of one, set SHARDS=N" >&2
		exit 2
	fi
	# One task has the id of the whole array, so SLURM_JOB_ID would requeue them all.
	job=${SLURM_ARRAY_JOB_ID-}_$SLURM_ARRAY_TASK_ID
	flags=(--shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}")
fi

# Slurm gives the memory in MiB, and 0 for all that the node has. An eighth is left for all but nimseq.
cores=${SLURM_CPUS_PER_TASK:-1}
memory=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * cores))}
if ((memory > 0)); then
	flags+=(--memory "$((memory * 7 / 8))MiB")
fi

# --requeue covers a failed node and preemption, but not the time limit. For that, --signal warns this shell,
# which runs a trap at once only while it is in `wait`.
late=0 stopped=0
trap 'late=1' USR1
trap 'stopped=1' TERM
"${NIMSEQ:-nimseq}" verify "$run" "${flags[@]}" --receipts "$receipts" --threads "$cores" "$@" &
child=$! status=0
wait "$child" || status=$?
if ((status > 128 && (late || stopped))); then
	kill -TERM "$child" 2>/dev/null || true
	status=0
	wait "$child" || status=$?
fi

if ((late && !stopped && status == 143)); then
	if ((${SLURM_RESTART_COUNT:-0} < ${REQUEUES:-20})); then
		scontrol requeue "$job"
	else
		echo "out of time after ${SLURM_RESTART_COUNT:-0} requeues; submit it again with a longer --time" >&2
	fi
fi
exit "$status"
