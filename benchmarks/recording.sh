#!/usr/bin/env bash
# Measures what recording costs, and how long explanations take, and prints the tables of docs/performance.md. Each
# workload runs once in each of ROUNDS rounds (default 5), and the median is reported. It needs 1 GB in $TMPDIR.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --quiet --release --locked
source benchmarks/results.sh
ecotone() { target/release/ecotone --quiet --json "$@"; }

# Usage: timed WORKLOAD ARGUMENTS OF ECOTONE
timed() {
    local started=$EPOCHREALTIME
    ecotone "${@:2}" >/dev/null
    awk -v from="$started" -v to="$EPOCHREALTIME" 'BEGIN { print to - from }' >>"$results/$1"
}

# Usage: subject TICK. A fox that is alive then: the first to die more than 30 seconds later.
subject() { awk -F, -v tick="$1" '$1 > tick + 300 && $4 == "fox" { print $3; exit }' "$results/long/deaths.csv"; }

# Each is 250 ticks after a checkpoint.
ticks=(2950 20950 35950)
ecotone run meadow --seconds 4000 --out "$results/long" >/dev/null
for ((round = 0; round < ${ROUNDS:-5}; round++)); do
    for threads in 1 2; do
        ecotone bench ecosystem --threads $threads >>"$results/plain $threads"
        ecotone bench ecosystem --threads $threads --out "$results/large" >>"$results/recorded $threads"
        du -sk "$results/large" | cut -f1 >>"$results/kibibytes"
        ((threads == 2)) && timed "large tick" explain "$results/large" --agent 80000 --tick 550
        rm -r "$results/large"
    done
    for tick in "${ticks[@]}"; do
        timed "tick $tick" explain "$results/long" --agent "$(subject "$tick")" --tick "$tick"
    done
done

printf '| Threads | Ticks a second | Recorded | Cost |\n|---|---|---|---|\n'
for threads in 1 2; do
    echo "$threads $(figure "plain $threads" real_time_multiple) $(figure "recorded $threads" real_time_multiple)" |
        awk '{ printf "| %d | %.1f | %.1f | %.0f%% |\n", $1, 10 * $2, 10 * $3, 100 * (1 - $3 / $2) }'
done
printf '\n| Run | Megabytes a simulated minute | Tick | Seconds for `explain --tick` |\n|---|---|---|---|\n'
for tick in "${ticks[@]}"; do
    echo "$(du -sk "$results/long" | cut -f1) $tick $(median <"$results/tick $tick")" |
        awk '{ printf "| `meadow` | %.1f | %d | %.2f |\n", $1 * 1.024e-3 * 60 / 4000, $2, $3 }'
done
echo "$(median <"$results/kibibytes") $(median <"$results/large tick")" |
    awk '{ printf "| 100,000 animals | %.0f | 550 | %.2f |\n", $1 * 1.024e-3 * 60 / 80, $2 }'
