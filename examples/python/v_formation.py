"""Takes nine starlings out of their flock, and flies them round the map in a V whose leader changes.

Start a world with `ecotone demo murmuration --set species.starling.flock.fatigue_rate=0`, and then run this. Without
that setting, a bird that tires leaves the V until it has rested.
"""

import numpy as np

import ecotone
from ecotone import ActionKind, DecisionTable, PerceptTable

BIRDS = 9
SPEED = 5.0
HEIGHT = 45.0
SPACING = 2.5
LEAD_SECONDS = 20.0


@ecotone.vectorised
def skein(birds: PerceptTable) -> DecisionTable:
    world = birds.world
    count = len(birds)
    # Places run from the tip of the right wing to the tip of the left, with the leader at 0. At each change all move
    # up by one, so the leader drops back to the left, and the last on the left crosses behind to the right.
    changes = int(birds.tick * world.tick_seconds / LEAD_SECONDS)
    place = (birds.agent.argsort().argsort() + changes) % count - count // 2

    # The V as a whole follows a circle round the middle of the map.
    middle = np.array([world.origin_x + world.width / 2, HEIGHT, world.origin_z + world.depth / 2])
    centre = birds.position.mean(axis=0)
    bearing = np.arctan2(centre[2] - middle[2], centre[0] - middle[0])
    outwards = np.array([np.cos(bearing), 0, np.sin(bearing)])
    to_circle = middle + outwards * min(world.width, world.depth) / 3 - centre
    ahead = np.array([-outwards[2], 0, outwards[0]]) + np.clip(to_circle / 20, -1, 1) * [1, 0, 1]
    ahead /= np.linalg.norm(ahead)
    left = np.array([-ahead[2], 0, ahead[0]])

    offsets = SPACING * (np.outer(place, left) - np.outer(abs(place), ahead))
    astray = centre + offsets - offsets.mean(axis=0) - birds.position
    astray[:, 1] = HEIGHT - birds.position[:, 1]

    do = DecisionTable(birds)
    velocity = SPEED * ahead + astray
    do.act(ActionKind.STEER, place == 0, point=velocity, because="leading")
    do.act(ActionKind.STEER, point=velocity, because="keeping place {0}", arguments=[place])
    return do


if __name__ == "__main__":
    print(ecotone.play(skein, "starling", count=BIRDS, every_ticks=1, brief=True))
