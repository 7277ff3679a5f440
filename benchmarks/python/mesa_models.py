"""Mesa's own examples, set up as docs/validation.md says, and with no data collection."""

import random
from collections import defaultdict
from typing import Any
from unittest import mock

import numpy as np
from mesa.examples import (
    BoltzmannWealth,
    ConwaysGameOfLife,
    PdGrid,
    Schelling,
    SugarscapeG1mt,
    VirusOnNetwork,
    WolfSheep,
)
from mesa.examples.advanced.wolf_sheep.model import WolfSheepScenario
from mesa.examples.basic.boltzmann_wealth_model.model import BoltzmannScenario
from mesa.examples.basic.schelling.model import SchellingScenario

LASTING = {
    "width": 50,
    "height": 50,
    "initial_sheep": 400,
    "wolf_reproduce": 0.02,
    "wolf_gain_from_food": 13,
    "grass_regrowth_time": 20,
}


class _NoCollector:
    def __init__(self) -> None:
        self._agent_records: dict[int, list[Any]] = defaultdict(list)

    def collect(self, model: Any) -> None:
        pass


def _without_collection(model: Any) -> Any:
    model.datacollector = _NoCollector()
    return model


def schelling(seed: int, side: int, homophily: float = 0.4) -> Any:
    return _without_collection(Schelling(SchellingScenario(width=side, height=side, homophily=homophily, rng=seed)))


def wealth(seed: int, side: int) -> Any:
    with mock.patch("mesa.examples.basic.boltzmann_wealth_model.model.DataRecorder"):
        return _without_collection(BoltzmannWealth(BoltzmannScenario(n=side * side, width=side, height=side, rng=seed)))


def life(seed: int) -> Any:
    return ConwaysGameOfLife(100, 100, rng=seed)


def pd_grid(seed: int) -> Any:
    return _without_collection(PdGrid(100, 100, "Simultaneous", rng=seed))


def wolf_sheep(seed: int, is_lasting: bool) -> Any:
    return _without_collection(WolfSheep(WolfSheepScenario(rng=seed, **(LASTING if is_lasting else {}))))


def sugarscape(seed: int, trades: bool) -> Any:
    """On the built-in model's two hills, in place of Mesa's own map."""
    y, x = np.mgrid[:50, :50]
    squared = np.minimum((x - 38) ** 2 + (y - 10) ** 2, (x - 15) ** 2 + (y - 35) ** 2)
    hills = np.sum([squared <= radius**2 for radius in (6, 11, 16, 21)], axis=0, dtype=float)
    with mock.patch("numpy.genfromtxt", return_value=hills), np.errstate(all="ignore"):
        return _without_collection(SugarscapeG1mt(enable_trade=trades, rng=seed))


def virus_network(seed: int) -> Any:
    # Its graph takes no notice of `rng`.
    random.seed(seed)
    return _without_collection(VirusOnNetwork(num_nodes=1000, avg_node_degree=3, initial_outbreak_size=10, rng=seed))


def count(model: Any, kind: str) -> int:
    """How many agents of the class with this name are alive."""
    return sum(len(agents) for class_, agents in model.agents_by_type.items() if class_.__name__ == kind)
