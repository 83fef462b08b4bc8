#!/bin/bash
# Spreads a campaign over a Slurm job array: each task takes its own games, in DIR/shard-I.
#
#   sbatch --array=1-16 tools/slurm/campaign.sbatch DIR GAME... [FLAGS OF RUN...]
#
# Quote a pattern, as in '?.????'. Shortly before its time is up a task saves and stops, and submitting it
# again goes on from there. To submit only some tasks again, set SHARDS to the first array's size. NIMSEQ names the
# binary if it is not on the PATH. Once the tasks have ended, this makes one campaign of them:
#
#   mkdir ALL && for shard in DIR/shard-*; do cp -R "$shard"/. ALL; done
#
#SBATCH --job-name=nimseq-campaign
#SBATCH --output=nimseq-campaign-%A-%a.out
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=8G
#SBATCH --time=12:00:00
#SBATCH --signal=B:TERM@120
#SBATCH --requeue
#SBATCH --open-mode=append

set -euo pipefail

if (($# < 2)) || [[ -z ${SLURM_ARRAY_TASK_ID-} ]]; then
	echo "usage: sbatch --array=1-N campaign.sbatch DIR GAME... [FLAGS OF RUN...]" >&2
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

exec "${NIMSEQ:-nimseq}" run --dir "$dir" --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" "${limits[@]}" "$@"
