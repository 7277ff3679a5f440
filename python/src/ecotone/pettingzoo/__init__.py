"""One species of a local world as a PettingZoo environment, and the way from a trained policy back to a mind."""

try:
    import pettingzoo as _pettingzoo  # noqa: F401
except ModuleNotFoundError as _error:
    raise ModuleNotFoundError("this needs PettingZoo: install this package with its extra, `[pettingzoo]`") from _error

from ._env import parallel_env
from ._policy import as_mind

__all__ = ["as_mind", "parallel_env"]
