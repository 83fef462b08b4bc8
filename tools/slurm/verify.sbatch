#!/bin/bash
# Spreads `nimseq verify --shard` over a Slurm job array: one task for each shard.
#
#   sbatch --array=1-64 tools/slurm/verify.sbatch RUN RECEIPTS [FLAGS OF VERIFY...]
#
# RUN and RECEIPTS must be on a file system that every node sees. Tasks that time out or are requeued go on
# from their receipts. To submit only some tasks again, set SHARDS to the first array's size. NIMSEQ names
# the binary if it is not on the PATH. Without --array the job replays whatever has no receipt yet, and its
# output is the statement of coverage for the whole run.
#
#SBATCH --job-name=nimseq-verify
#SBATCH --output=nimseq-verify-%j.out
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

set -euo pipefail

if (($# < 2)); then
	echo "usage: sbatch --array=1-N verify.sbatch RUN RECEIPTS [FLAGS OF VERIFY...]" >&2
	exit 2
fi
run=$1 receipts=$2
shift 2

part=(--all)
if [[ -n ${SLURM_ARRAY_TASK_ID-} ]]; then
	if [[ -z ${SHARDS-} ]] && ((SLURM_ARRAY_TASK_MIN != 1 || SLURM_ARRAY_TASK_MAX != SLURM_ARRAY_TASK_COUNT)); then
		echo "the array must be 1-N, since shards count from 1; for a part of one, set SHARDS=N" >&2
		exit 2
	fi
	part=(--shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}")
fi

exec "${NIMSEQ:-nimseq}" verify "$run" "${part[@]}" --receipts "$receipts" --threads "${SLURM_CPUS_PER_TASK:-1}" "$@"
