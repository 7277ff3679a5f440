#!/usr/bin/env bash
# Measures AgentSpeak minds beside PyPI's `agentspeak` and Mesa, and prints the tables of docs/performance.md. Each
# workload runs once in each of ROUNDS rounds (default 3), and the median is reported.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo build --quiet --release --locked
source scripts/python.sh
"$ECOTONE_PYTHON" -m pip install --quiet mesa==3.3.1 networkx
source benchmarks/results.sh

programs=(subgoals revision queries)
for ((round = 0; round < ${ROUNDS:-3}; round++)); do
    for name in "${programs[@]}"; do
        file=crates/agentspeak/programs/timed/$name.asl
        theirs=$("$ECOTONE_PYTHON" benchmarks/python/interpreter.py "$file" 2>>"$results/$name peer")
        started=$EPOCHREALTIME
        ours=$(target/release/ecotone asl "$file")
        awk -v from="$started" -v to="$EPOCHREALTIME" 'BEGIN { print to - from }' >>"$results/$name"
        [[ ${ours##* } == "${theirs##* }" ]] || { echo "$name printed $ours here, and $theirs there" >&2 && exit 1; }
    done
    "$ECOTONE_PYTHON" benchmarks/python/wolf_sheep.py >>"$results/mesa"
    target/release/ecotone bench ecosystem --json --count 10000 --threads 1 \
        --set species.bird.count=0 --set species.hawk.count=0 \
        --set species.rabbit.mind=bdi-rabbit --set species.fox.mind=bdi-fox >>"$results/world"
done

printf '| Program | `agentspeak`, seconds | Ecotone, seconds | Times as fast |\n|---|---|---|---|\n'
for name in "${programs[@]}"; do
    echo "$name $(median <"$results/$name peer") $(median <"$results/$name")" |
        awk '{ printf "| %s | %.2f | %.3f | %.0f |\n", $1, $2, $3, $2 / $3 }'
done
printf '\n| Model | Animals | Decisions a second | Times Mesa | Kilobytes an animal |\n|---|---|---|---|---|\n'
echo "$(figure mesa animals) $(figure mesa animal_steps_per_second) $(figure world animals)" \
    "$(figure world decisions_per_second) $(figure world peak_megabytes)" |
    awk '{ printf "| Mesa | %d | %d | 1 | |\n| Ecotone | %d | %d | %.1f | %.1f |\n", $1, $2, $3, $4, $4 / $2, 1000 * $5 / $3 }'
