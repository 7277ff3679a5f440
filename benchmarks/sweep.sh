#!/usr/bin/env bash
# Measures what a second core gives a sweep, and its memory at 200 and 2,000 runs. Each timed workload runs once in each
# of ROUNDS rounds (default 3), and the median is reported. It needs Linux.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --quiet --release --locked
source benchmarks/results.sh
ecotone=target/release/ecotone

# Usage: plan NAME TICKS SETS SEEDS [SETTING...]
plan() {
    printf '%s\n' "ticks = $2" "seeds = $4" "[vary]" "species.fox.count = { from = 1, to = $3, step = 1 }" "[set]" "${@:5}" \
        >"$results/$1.toml"
}

# Usage: timed WORKLOAD CORES COMMAND...
timed() {
    local TIMEFORMAT='{"seconds": %R}'
    { time taskset --cpu-list "$2" "${@:3}" >/dev/null 2>&3; } 3>&2 2>>"$results/$1"
    rm -rf "$results/out"
}

# The peak of the command's own process. Each run's is gone when that run ends.
megabytes() {
    "$@" >/dev/null &
    local process=$! peak=0 now
    while now=$(awk '/VmHWM/ { print $2 * 1.024e-3 }' "/proc/$process/status" 2>/dev/null) && [[ $now ]]; do
        peak=$now
        sleep 0.005
    done
    wait $process
    printf %.1f "$peak"
}

plan speed 2000 4 5
# The same runs with nothing round them show what this machine's second core can give at all.
bare="seq 0 19 | xargs -I{} -P \$(nproc) sh -c '$ecotone run --quiet --threads 1 --backend cpu --ticks 2000 \
    --seed \$(({} % 5 + 1)) --set species.fox.count=\$(({} / 5 + 1))'"
for ((round = 0; round < ${ROUNDS:-3}; round++)); do
    for cores in 0 0,1; do
        timed "sweep $cores" $cores $ecotone sweep --quiet "$results/speed.toml" --out "$results/out"
        timed "xargs $cores" $cores sh -c "$bare"
    done
done
printf '| 20 runs of `meadow` | Seconds: one core | two | Times as fast |\n|---|---|---|---|\n'
for way in sweep xargs; do
    echo "$way $(figure "$way 0" seconds) $(figure "$way 0,1" seconds)" |
        awk '{ printf "| `%s` | %.1f | %.1f | %.2f |\n", $1, $2, $3, $2 / $3 }'
done

printf '\n| Runs | Peak megabytes: `sweep` | with Parquet | `report` |\n|---|---|---|---|\n'
for sets in 20 200; do
    plan "$sets" 100 $sets 10 terrain.width=60 terrain.depth=60 species.{rabbit,bird,hawk}.count=20
    sed -i '1i sample_seconds = 0.1' "$results/$sets.toml"
    sweep=("$ecotone" sweep --quiet "$results/$sets.toml" --out "$results/$sets")
    echo "| $((sets * 10)) | $(megabytes "${sweep[@]}") | $(megabytes "${sweep[@]}" --format parquet) |" \
        "$(megabytes $ecotone report "$results/$sets") |"
done
