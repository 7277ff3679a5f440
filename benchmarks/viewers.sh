#!/usr/bin/env bash
# Measures what subscribers cost a world, and prints the tables of docs/performance.md. Each unpaced workload runs once in
# each of ROUNDS rounds (default 5), and the median is reported. It needs Linux.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --quiet --release --locked
source benchmarks/results.sh

# Usage: bench "SCENARIO COUNT SECONDS" FLAGS...
bench() {
    local scenario count seconds
    read -r scenario count seconds <<<"$1"
    taskset --cpu-list "${CORES:-0,1}" target/release/ecotone --quiet --json bench viewers "$scenario" --count "$count" \
        --seconds "$seconds" --backend cpu "${@:2}"
}

# The machine's speed drifts by more than subscribers cost. Two runs that share one core drift together.
processor_seconds() {
    local TIMEFORMAT='%U %S'
    { time CORES=0 bench "$1" --subscribers "$2" >/dev/null; } 2>&1 | awk 'END { print $1 + $2 }' >"$results/cpu $1 $2"
}

workloads=("meadow 1000 1500" "meadow 100000 40" "murmuration 5000 400" "murmuration 100000 20")
for ((round = 0; round < ${ROUNDS:-5}; round++)); do
    for workload in "${workloads[@]}"; do
        for subscribers in 0 20; do bench "$workload" --subscribers $subscribers >>"$results/$workload $subscribers"; done
    done
done

printf '| World | Agents | Ticks a second: alone | watched | Change | Processor time | Frames a second | Peak megabytes: alone | watched |\n'
printf '|---|---|---|---|---|---|---|---|---|\n'
for workload in "${workloads[@]}"; do
    if [[ $(cat "$results/$workload "* | sed -E 's/.*"state_hash": ?"([^"]*)".*/\1/' | sort -u | wc -l) != 1 ]]; then
        echo "the state hashes of $workload differ" >&2
        exit 1
    fi
    processor_seconds "$workload" 0 &
    processor_seconds "$workload" 20
    wait
    alone="$workload 0" watched="$workload 20"
    echo "${workload% *} $(figure "$alone" ticks_per_second) $(figure "$watched" ticks_per_second)" \
        "$(<"$results/cpu $alone") $(<"$results/cpu $watched") $(figure "$watched" frames_per_second)" \
        "$(figure "$alone" peak_megabytes) $(figure "$watched" peak_megabytes)" |
        awk '{ printf "| `%s` | %d | %.0f | %.0f | %+.0f%% | %+.1f%% | %.1f | %d | %d |\n",
            $1, $2, $3, $4, 100 * $4 / $3 - 100, 100 * $6 / $5 - 100, $7, $8, $9 }'
done

printf '\n| World | Agents | Seconds | Ticks a second | Frames a second | Bytes a moving agent | Peak megabytes |\n'
printf '|---|---|---|---|---|---|---|\n'
for workload in "meadow 2000 15" "meadow 100000 15" "murmuration 100000 15" "murmuration 100000 60"; do
    bench "$workload" --pace 1 --warm-up 5 >"$results/paced"
    for key in ticks_per_second frames_per_second bytes_per_moving_agent peak_megabytes; do figure paced $key; done |
        xargs echo "$workload" | awk '{ printf "| `%s` | %d | %d | %.1f | %.1f | %.1f | %d |\n", $1, $2, $3, $4, $5, $6, $7 }'
done
