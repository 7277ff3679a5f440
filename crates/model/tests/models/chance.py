"""Each distribution has its mean and its standard deviation."""

import math
from collections.abc import Callable

from ecotone.model import *

DRAWS = 20_000


def check(draw: Callable[[], float], centre: float, spread: float) -> None:
    values = [draw() for _ in range(DRAWS)]
    assert abs(mean(values) - centre) < 4 * spread / math.sqrt(DRAWS), f"the mean is {mean(values)}, not {centre}"
    assert abs(sd(values) / spread - 1) < 0.05, f"the sd is {sd(values)}, not {spread}"


def first_after_a_shuffle() -> int:
    items = [0, 1, 2]
    shuffle(items)
    return items[0]


@setup
def start() -> None:
    check(random, 0.5, math.sqrt(1 / 12))
    check(lambda: uniform(2, 8), 5, math.sqrt(3))
    check(lambda: randint(1, 6), 3.5, math.sqrt(35 / 12))
    check(lambda: randrange(0, 10, 5), 2.5, 2.5)
    check(lambda: choice([0, 10], [3, 1]), 2.5, math.sqrt(18.75))
    check(lambda: sum(sample(range(100), 2)), 99, math.sqrt(2 * 833.25 * 98 / 99))
    check(first_after_a_shuffle, 1, math.sqrt(2 / 3))
    check(lambda: best(range(6), key=lambda number: number % 2), 3, math.sqrt(8 / 3))
    check(lambda: gauss(3, 2), 3, 2)
    check(lambda: lognormvariate(0, 0.5), math.exp(0.125), math.sqrt((math.exp(0.25) - 1) * math.exp(0.25)))
    check(lambda: expovariate(4), 0.25, 0.25)
    check(lambda: paretovariate(10), 10 / 9, math.sqrt(10 / 8) / 9)
    check(lambda: weibullvariate(1, 2), math.sqrt(math.pi) / 2, math.sqrt(1 - math.pi / 4))
    check(lambda: triangular(0, 3, 0), 1, math.sqrt(0.5))
    check(lambda: gammavariate(0.5, 2), 1, math.sqrt(2))
    check(lambda: betavariate(2, 6), 0.25, math.sqrt(12 / 576))
    check(lambda: math.cos(vonmisesvariate(0, 2)), 0.69777, 0.40524)
    check(lambda: binomial(1000, 0.3), 300, math.sqrt(210))
    check(lambda: poisson(2), 2, math.sqrt(2))
    check(lambda: poisson(400), 400, 20)
    assert (median([4, 1, 3, 2]), gini([0, 0, 0, 4]), histogram([0, 1, 5, 99], 0, 10, 2)) == (2.5, 0.75, [2, 2])
    stop("passed")
