#!/usr/bin/env bash
# Measures how maps load and how many pictures are served, and prints the tables of docs/performance.md. Each workload runs
# once in each of ROUNDS rounds (default 3), and the median is reported. It needs Linux, and what scripts/test installs.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --quiet --release --locked
source scripts/python.sh
"$ECOTONE_PYTHON" -m pip install --quiet --requirement tests/requirements.txt
source benchmarks/results.sh
trap 'kill $(jobs -p) ${world:-} ${bridge:-} 2>/dev/null || true; rm -r "$results"' EXIT

# Usage: cameras WORKLOAD ARGUMENTS...
cameras() {
    local TIMEFORMAT='{"cpu_percent": %P}'
    { time target/release/ecotone --quiet --json bench cameras --threads 2 "${@:2}" >>"$results/$1" 2>&3; } 3>&2 2>>"$results/$1 time"
}

# Usage: plant OBJECTS SPAWNERS. A square orchard with the built-in one's spacing and fruit, in $results/OBJECTS.
plant() {
    mkdir "$results/$1"
    cp -r crates/world/scenarios/orchard/{map_config.json,pictures} "$results/$1"
    awk -v objects="$1" -v lanes="$2" 'BEGIN {
        for (lane = 0; lane < lanes; lane++) printf "A "
        rows = int(sqrt(objects) / 2); if (rows < lanes) rows = lanes
        for (tree = 0; tree < objects - lanes; tree++)
            printf "%s %s", tree % rows ? "" : "\n", substr("HBCGS", tree % 7 % 5 + 1, 1)
    }' >"$results/$1/map.txt"
}

peak() { awk '/VmHWM/ { print $2 * 1.024e-3 }' "/proc/$1/status"; }
# The pages of the program and its libraries that another process has too.
shared() { awk '/Shared_(Clean|Dirty)/ { sum += $2 } END { print sum * 1.024e-3 }' "/proc/$1/smaps_rollup"; }

# Usage: survey OBJECTS AGENTS. SPADE agents drive down their lanes and photograph the trees, through prosody.
survey() {
    local port=15222 server agents=()
    deploy/prosody/start $port "$results/prosody" >/dev/null &
    local prosody=$!
    until (: <>/dev/tcp/127.0.0.1/$port) 2>/dev/null; do
        kill -0 $prosody
        sleep 0.1
    done
    exec {lines}< <(exec target/release/ecotone --quiet --json serve "$results/$1" --listen 127.0.0.1:0 --runs "$results/runs")
    world=$!
    read -r server <&"$lines"
    server=$(sed -E 's/.*"listening":"([^"]*)".*/\1/' <<<"$server")
    exec {ready}< <(exec target/release/ecotone --quiet --json five --server "$server" --xmpp 127.0.0.1:$port)
    bridge=$!
    read -r <&"$ready"
    for ((lane = 1; lane <= $2; lane++)); do
        "$ECOTONE_PYTHON" examples/spade/surveyor.py --name "agent$lane" --spawner "Spawner $lane" --type Tractor \
            --port $port --out "$results/pictures" >/dev/null &
        agents+=($!)
    done
    for agent in "${agents[@]}"; do wait "$agent"; done
    echo "{\"world\": $(peak $world), \"bridge\": $(peak $bridge), \"shared\": $(shared $bridge)}" >>"$results/survey $1"
    for process in $bridge $world $prosody; do
        kill "$process"
        wait "$process" || true
    done
    unset bridge world
}

sizes=(60 1000 10000 100000 1000000)
for size in "${sizes[@]}"; do plant "$size" $((size == 60 ? 5 : 9)); done
for ((round = 0; round < ${ROUNDS:-3}; round++)); do
    survey 60 5
    survey 1000 9
    for size in "${sizes[@]}"; do
        cameras "cameras $size" "$results/$size" --seconds 10
    done
    cameras "cameras orchard" orchard --seconds 10
    cameras flood orchard --seconds 5 --period 0.1
done

printf '| Objects | SPADE agents | Peak megabytes: world | bridge | Shared by both |\n|---|---|---|---|---|\n'
for case in "60 5" "1000 9"; do
    echo "$case $(figure "survey ${case% *}" world) $(figure "survey ${case% *}" bridge)" \
        "$(figure "survey ${case% *}" shared)" |
        awk '{ printf "| %d | %d | %.0f | %.0f | %.0f |\n", $1, $2, $3, $4, $5 }'
done
printf '\n| Objects | Milliseconds to load | Pictures served | Times real time | Median delay, ms | Worst | Peak megabytes | CPU |\n'
printf '|---|---|---|---|---|---|---|---|\n'
for map in "${sizes[@]}" orchard; do
    {
        for key in load_ms pictures pace median_delay_ms worst_delay_ms peak_megabytes; do figure "cameras $map" $key; done
        figure "cameras $map time" cpu_percent
    } | xargs printf "| $map | %.0f | %d | %.2f | %.0f | %.0f | %d | %.0f%% |\n"
done
printf '\nAsked for 2,000 a second, it serves %.0f at %.2f times real time.\n' \
    "$(figure flood pictures_per_second)" "$(figure flood pace)"
