"""Times Mesa's own wolf-sheep example at about 10,000 animals, and prints one JSON line."""

import json
import time

from mesa.examples.advanced.wolf_sheep.agents import Sheep, Wolf
from mesa.examples.advanced.wolf_sheep.model import WolfSheep
from mesa.experimental.devs import ABMSimulator

STEPS = 20


def main() -> None:
    """Runs the example at its own density and rates, on a larger grid."""
    simulator = ABMSimulator()
    model = WolfSheep(width=200, height=200, initial_sheep=10_000, initial_wolves=5_000, seed=1, simulator=simulator)
    animal_steps = 0
    started = time.perf_counter()
    for _ in range(STEPS):
        animal_steps += len(model.agents_by_type[Sheep]) + len(model.agents_by_type[Wolf])
        simulator.run_for(1)
    rate = animal_steps / (time.perf_counter() - started)
    print(json.dumps({"animal_steps_per_second": rate, "animals": animal_steps / STEPS}))


if __name__ == "__main__":
    main()
