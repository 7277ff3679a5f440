#!/usr/bin/env bash
# Usage: sbatch [--array=1-N] deploy/slurm/sweep.sbatch PLAN FOLDER [FLAG...]
#
# Each task of the array does one shard of the plan. Submitted again, it does what is missing. See docs/deploy.md.
#SBATCH --job-name=ecotone-sweep
#SBATCH --array=1-10
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=1G
#SBATCH --time=08:00:00
#SBATCH --requeue
#SBATCH --output=ecotone-sweep-%A-%a.log
set -euo pipefail

plan=${1:?name the plan} folder=${2:?name a folder that every node can write to}
exec ecotone sweep "$plan" --out "$folder" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    --threads "$SLURM_CPUS_PER_TASK" "${@:3}"
