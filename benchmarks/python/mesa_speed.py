"""Times one of Mesa's examples, without its set-up, and prints one JSON line. Usage: mesa_speed.py MODEL STEPS"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import mesa_models

MODELS: dict[str, Callable[[], Any]] = {
    "schelling": lambda: mesa_models.schelling(1, side=100),
    "wealth": lambda: mesa_models.wealth(1, side=100),
    "life": lambda: mesa_models.life(1),
    "pd-grid": lambda: mesa_models.pd_grid(1),
    "wolf-sheep": lambda: mesa_models.wolf_sheep(1, is_lasting=True),
    "sugarscape": lambda: mesa_models.sugarscape(1, trades=True),
    "virus-network": lambda: mesa_models.virus_network(1),
}


def main() -> None:
    """Grass is not counted among the agents, since it is cells in Ecotone."""
    model = MODELS[sys.argv[1]]()
    agent_steps = 0
    started = time.process_time()
    for _ in range(int(sys.argv[2])):
        agent_steps += len(model.agents) - mesa_models.count(model, "GrassPatch")
        model.step()
    print(json.dumps({"agent_steps_per_second": agent_steps / (time.process_time() - started)}))


if __name__ == "__main__":
    main()
