"""Which animal each of PettingZoo's agents stands for."""

from collections.abc import Collection


class OpenRoster:
    """An agent is one animal, from its birth to its death."""

    def __init__(self, species: str) -> None:
        self._species = species
        self.animals: dict[str, int] = {}
        self.everyone: list[str] = []

    def admit(self, living: Collection[int]) -> None:
        for animal in sorted(set(living).difference(self.animals.values())):
            name = f"{self._species}_{animal}"
            self.animals[name] = animal
            self.everyone.append(name)

    def dismiss(self, name: str) -> bool:
        """Notes a death, and says whether that ends the agent."""
        del self.animals[name]
        return True


class SlotRoster:
    """An agent is a place that one animal after another fills. 0 stands for nobody."""

    def __init__(self, slots: int) -> None:
        self.everyone = [f"slot_{number}" for number in range(slots)]
        self.animals = dict.fromkeys(self.everyone, 0)

    def admit(self, living: Collection[int]) -> None:
        vacant = [name for name, animal in self.animals.items() if not animal]
        self.animals.update(zip(vacant, sorted(set(living).difference(self.animals.values())), strict=False))

    def dismiss(self, name: str) -> bool:
        self.animals[name] = 0
        return False
