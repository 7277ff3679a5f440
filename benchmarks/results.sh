# shellcheck shell=bash
# Sourced by the benchmarks. Each workload appends its results to a file in $results, one line a round.

results=$(mktemp -d)
trap 'rm -r "$results"' EXIT

median() { sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'; }

# Usage: figure WORKLOAD JSON_KEY
figure() { sed -E "s/.*\"$2\": ?([^,}]*).*/\1/" "$results/$1" | median; }
