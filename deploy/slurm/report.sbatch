#!/usr/bin/env bash
# Usage: sbatch --dependency=afterany:ARRAY_JOB deploy/slurm/report.sbatch FOLDER [FLAG...]
#
# Writes the tables and the report of a sweep. It fails if any run is missing or failed, and its log lists them.
#SBATCH --job-name=ecotone-report
#SBATCH --mem=4G
#SBATCH --time=00:30:00
#SBATCH --output=ecotone-report-%j.log
set -euo pipefail

folder=${1:?name the folder of the sweep} status=0
ecotone merge "$folder" "${@:2}" || status=$?
ecotone report "$folder"
exit "$status"
