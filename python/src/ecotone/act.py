"""One function for each lasting action. An action goes on until it ends or a new one replaces it."""

from ._decision import Decision
from ._enums import ActionKind
from ._percept import Action, Sighting
from ._vector import Vector

__all__ = [
    "carry_on",
    "court",
    "drink",
    "flee",
    "flock",
    "fly",
    "go_to",
    "graze",
    "hide",
    "hunt",
    "rest",
    "steer",
    "walk",
]


def carry_on() -> Decision:
    """Leaves the action under way alone. Returning None does the same."""
    return Decision()


def rest() -> Decision:
    """Stays put, landing first if airborne."""
    return Decision(Action(ActionKind.REST))


def walk(direction: Vector) -> Decision:
    """Walks straight on until blocked."""
    return _at(ActionKind.WALK, direction)


def go_to(place: Vector | Sighting) -> Decision:
    """Goes there, round any obstacles."""
    return _at(ActionKind.GO_TO, place)


def graze(plant: Vector) -> Decision:
    """Goes to a plant and eats it."""
    return _at(ActionKind.GRAZE, plant)


def drink(water: Vector) -> Decision:
    """Goes to a drinking spot and drinks its fill."""
    return _at(ActionKind.DRINK, water)


def hunt(prey: Sighting | int) -> Decision:
    """Chases an animal, pounces, and eats it."""
    return _on(ActionKind.HUNT, prey)


def flee(danger: Vector | Sighting) -> Decision:
    """Moves away from a point, or from where an animal is now."""
    return _at(ActionKind.FLEE, danger)


def hide(burrow: Vector) -> Decision:
    """Goes into a burrow and stays there."""
    return _at(ActionKind.HIDE, burrow)


def court(mate: Sighting | int) -> Decision:
    """Goes to an animal and mates."""
    return _on(ActionKind.COURT, mate)


def fly(towards: Vector | Sighting) -> Decision:
    """Flies with the flock, drawn towards a point."""
    return _at(ActionKind.FLY, towards)


def flock() -> Decision:
    """Flies with the flock."""
    return Decision(Action(ActionKind.FLOCK))


def steer(velocity: Vector) -> Decision:
    """Flies at this velocity through the air, in tiles a second, within its limits."""
    return _at(ActionKind.STEER, velocity)


def _at(kind: ActionKind, place: Vector | Sighting | None) -> Decision:
    if place is None:
        raise TypeError(f"{kind.name.lower()} needs a point, and got None: is there one in sight?")
    return Decision(Action(kind, place.position if isinstance(place, Sighting) else Vector._make(place)))


def _on(kind: ActionKind, animal: Sighting | int | None) -> Decision:
    if animal is None:
        raise TypeError(f"{kind.name.lower()} needs an animal, and got None: is there one in sight?")
    return Decision(Action(kind, target=animal.id if isinstance(animal, Sighting) else animal))
