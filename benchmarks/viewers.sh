#!/usr/bin/env bash
# Measures what subscribers cost a world, and prints the table of docs/benchmarks.md. Each workload runs once in each of
# ROUNDS rounds (default 5), and the median is reported.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --quiet --release --locked
source benchmarks/results.sh
bench() { target/release/ecotone --quiet --json bench viewers --threads 2 --backend cpu "$@"; }

# Each is a scenario, a count and simulated seconds.
workloads=("meadow 1000 1500" "meadow 100000 40" "murmuration 5000 400" "murmuration 100000 20")
for ((round = 0; round < ${ROUNDS:-5}; round++)); do
    for workload in "${workloads[@]}"; do
        read -r scenario count seconds <<<"$workload"
        for subscribers in 0 20; do
            bench "$scenario" --count "$count" --seconds "$seconds" --subscribers $subscribers \
                >>"$results/$workload $subscribers"
        done
    done
done

printf '| World | Agents | Ticks a second: alone | watched | Cost | Frames a second | Bytes a moving agent | Peak megabytes: alone | watched |\n'
printf '|---|---|---|---|---|---|---|---|---|\n'
for workload in "${workloads[@]}"; do
    if [[ $(cat "$results/$workload "* | sed -E 's/.*"state_hash": ?"([^"]*)".*/\1/' | sort -u | wc -l) != 1 ]]; then
        echo "the state hashes of $workload differ" >&2
        exit 1
    fi
    alone="$workload 0" watched="$workload 20"
    echo "${workload% *} $(figure "$alone" ticks_per_second) $(figure "$watched" ticks_per_second)" \
        "$(figure "$watched" frames_per_second) $(figure "$watched" bytes_per_moving_agent)" \
        "$(figure "$alone" peak_megabytes) $(figure "$watched" peak_megabytes)" |
        awk '{ printf "| `%s` | %d | %.0f | %.0f | %.1f%% | %.1f | %.1f | %d | %d |\n", $1, $2, $3, $4, 100 - 100 * $4 / $3, $5, $6, $7, $8 }'
done

for seconds in 20 80; do
    bench murmuration --count 10000 --pace 2 --seconds $seconds >"$results/paced $seconds"
    printf '\n10,000 boids at twice real time for %d s: %.1f frames a second, %.1f bytes, and a peak of %d MB.' $seconds \
        "$(figure "paced $seconds" frames_per_second)" "$(figure "paced $seconds" bytes_per_moving_agent)" \
        "$(figure "paced $seconds" peak_megabytes)"
done
echo
