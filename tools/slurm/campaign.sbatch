#!/bin/bash
# Spreads a campaign or a hunt over a Slurm job array: each task takes its own games, in DIR/shard-I.
#
#   sbatch --array=1-16 tools/slurm/campaign.sbatch DIR GAME... [FLAGS OF RUN...]
#   COMMAND=hunt sbatch --array=1-16 tools/slurm/campaign.sbatch DIR FAMILY... [FLAGS OF HUNT...]
#
# Quote a pattern, as in '?.????'. Shortly before its time is up a task saves and ends as COMPLETED, and submitting
# it again goes on from there. With REQUEUES=N it requeues itself instead, up to N times. To submit only some tasks
# again, set SHARDS to the first array's size. NIMSEQ names the binary if it is not on the PATH. Once the tasks have
# ended, this makes one campaign of them:
#
#   mkdir ALL && for shard in DIR/shard-*; do cp -R "$shard"/. ALL; done
#
# The script asks for no memory, since Slurm would then refuse either --mem or --mem-per-cpu. Give one of
# them to sbatch, or take the cluster's default.
#
#SBATCH --job-name=nimseq-campaign
#SBATCH --output=nimseq-campaign-%A-%a.out
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=8
#SBATCH --time=12:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

set -euo pipefail

command=${COMMAND:-run}
if (($# < 2)) || [[ -z ${SLURM_ARRAY_TASK_ID-} ]] || [[ $command != run && $command != hunt ]]; then
	echo "usage: [COMMAND=hunt] sbatch --array=1-N campaign.sbatch DIR GAME... [FLAGS...]" >&2
	exit 2
fi
if [[ -z ${SHARDS-} ]] && ((SLURM_ARRAY_TASK_MIN != 1 || SLURM_ARRAY_TASK_MAX != SLURM_ARRAY_TASK_COUNT)); then
	echo "the array must be 1-N, since shards count from 1; for a part of one, set SHARDS=N" >&2
	exit 2
fi
dir=$1/shard-$SLURM_ARRAY_TASK_ID
shift

# Slurm gives the memory in MiB, and 0 for all that the node has. An eighth is left for all but nimseq.
cores=${SLURM_CPUS_PER_TASK:-1}
memory=${SLURM_MEM_PER_NODE:-$((${SLURM_MEM_PER_CPU:-0} * cores))}
limits=(--threads "$cores")
if ((memory > 0)); then
	limits+=(--memory "$((memory * 7 / 8))MiB")
fi

# --signal warns this shell of the time limit, and it runs a trap at once only while it is in `wait`.
late=0 stopped=0
trap 'late=1' USR1
trap 'stopped=1' TERM
"${NIMSEQ:-nimseq}" "$command" --dir "$dir" --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" "${limits[@]}" "$@" &
child=$! status=0
wait "$child" || status=$?
if ((status > 128 && (late || stopped))); then
	kill -TERM "$child" 2>/dev/null || true
	status=0
	wait "$child" || status=$?
fi

# Status 143 says that nimseq saved its work and stopped. At the time limit, that is all that was asked.
if ((late && !stopped && status == 143)); then
	status=0
	if ((${SLURM_RESTART_COUNT:-0} < ${REQUEUES:-0})); then
		scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
	else
		echo "out of time, with the work saved; submit the same command to go on" >&2
	fi
fi
exit "$status"
