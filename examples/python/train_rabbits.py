"""Trains rabbits by policy gradient, compares them with random ones on unseen worlds, and saves the policy.

python train_rabbits.py train policy.npy    # a few minutes on a CPU
python train_rabbits.py play policy.npy     # drives the rabbits of a running world, such as `ecotone demo`
"""

import argparse
import json
import sys
from collections.abc import Iterator
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

import ecotone
from ecotone.pettingzoo import as_mind, parallel_env

Array = NDArray[np.floating]
Masks = NDArray[np.int8]

# A ninth of the meadow, with as many animals to a tile.
SMALL_MEADOW = {
    "terrain.width": 100,
    "terrain.depth": 100,
    "terrain.scale": 30,
    "species.rabbit.count": 180,
    "species.fox.count": 14,
    "species.bird.count": 0,
    "species.hawk.count": 0,
}
# A litter costs its mother two fills of food, and comes long after the courtship.
REWARDS = {"litter": 10.0}
FIRST_TEST_SEED = 1_000_000
STEPS_PER_UPDATE = 50
DISCOUNT = 0.98
TRACE = 0.8
LEARNING_RATE = 0.05


class Policy:
    """A softmax over linear scores. With weights of 0 it picks evenly among the actions that the mask allows."""

    def __init__(self, weights: Array, seed: int = 0) -> None:
        self.weights = weights
        self.random = np.random.default_rng(seed)

    def chances(self, observations: Array, masks: Masks) -> Array:
        scores = np.where(masks, with_bias(observations) @ self.weights, -np.inf)
        odds: Array = np.exp(scores - scores.max(axis=-1, keepdims=True))
        odds /= odds.sum(axis=-1, keepdims=True)
        return odds

    def __call__(self, observations: Array, masks: Masks) -> NDArray[np.intp]:
        below = self.chances(observations, masks).cumsum(axis=1)
        actions: NDArray[np.intp] = (below <= self.random.random((len(below), 1)) * below[:, -1:]).sum(axis=1)
        return actions


def with_bias(observations: Array) -> Array:
    return np.concatenate([observations, np.ones_like(observations[..., :1])], axis=-1)


def stack(observations: dict[str, dict[str, NDArray[np.generic]]], agents: list[str]) -> tuple[Array, Masks]:
    features, masks = ([observations[agent][part] for agent in agents] for part in ("observation", "action_mask"))
    return np.array(features), np.array(masks)


def rollouts(env: parallel_env, policy: Policy, seed: int) -> Iterator[list[Array]]:
    """Plays an episode, and yields it in pieces, as arrays by step and slot. The policy may change in between."""
    steps = []
    agents = env.possible_agents
    features, masks = stack(env.reset(seed)[0], agents)
    while env.agents:
        actions = policy(features, masks)
        observations, rewards, _, _, infos = env.step(dict(zip(agents, actions.tolist(), strict=True)))
        following, following_masks = stack(observations, agents)
        alive = [infos[agent]["alive"] for agent in agents]
        steps.append((features, masks, actions, [rewards[agent] for agent in agents], following, alive))
        features = following
        masks = following_masks
        if len(steps) == STEPS_PER_UPDATE:
            yield [np.array(column) for column in zip(*steps, strict=True)]
            steps = []


def train(episodes: int, seed: int) -> Array:
    """Actor-critic, with a linear critic, generalised advantages and Adam."""
    with closing(parallel_env(slots=120, max_cycles=300, rewards=REWARDS, settings=SMALL_MEADOW)) as env:
        policy = Policy(np.zeros((len(env.feature_names) + 1, len(env.action_names))), seed)
        critic = np.zeros(len(policy.weights))
        mean = np.zeros_like(policy.weights)
        square = np.zeros_like(policy.weights)
        updates = 0
        for episode in range(episodes):
            earned = 0.0
            for features, masks, actions, rewards, following, alive in rollouts(env, policy, seed * 1000 + episode):
                inputs = with_bias(features)
                occupied = features.any(axis=-1)
                values = inputs @ critic
                advantages = rewards + DISCOUNT * alive * (with_bias(following) @ critic) - values
                for step in reversed(range(len(advantages) - 1)):
                    advantages[step] += DISCOUNT * TRACE * alive[step] * advantages[step + 1]
                x = inputs[occupied]
                advantage = advantages[occupied]
                critic += 0.5 * np.linalg.solve(x.T @ x + 10 * np.eye(len(critic)), x.T @ advantage)

                chosen = np.eye(len(env.action_names))[actions[occupied].astype(int)]
                surprise = chosen - policy.chances(features[occupied], masks[occupied].astype(np.int8))
                gradient = x.T @ (surprise * ((advantage - advantage.mean()) / advantage.std())[:, None]) / len(x)
                updates += 1
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                spread = np.sqrt(square / (1 - 0.99**updates)) + 1e-6
                policy.weights += LEARNING_RATE * mean / (1 - 0.9**updates) / spread
                earned += rewards.sum() / len(env.possible_agents)
            print(f"episode {episode + 1}: a reward of {earned:.2f} for each slot", file=sys.stderr)
    return policy.weights


def evaluate(policy: Policy, seed: int, steps: int) -> dict[str, float]:
    """Leaves the whole species to the policy, with nobody replaced."""
    with closing(parallel_env(max_cycles=steps, rewards=REWARDS, settings=SMALL_MEADOW)) as env:
        observations, infos = env.reset(seed)
        founders = list(env.agents)
        earned = dict.fromkeys(env.agents, 0.0)
        while env.agents:
            actions = policy(*stack(observations, env.agents))
            observations, rewards, _, _, infos = env.step(dict(zip(env.agents, actions.tolist(), strict=True)))
            for founder in earned.keys() & rewards.keys():
                earned[founder] += rewards[founder]
    living = {agent for agent, info in infos.items() if info["alive"]}
    return {
        "reward": round(sum(earned.values()) / len(founders), 2),
        "survivors": len(living.intersection(founders)),
        "population": len(living),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["train", "play"])
    parser.add_argument("policy", help="a .npy file")
    parser.add_argument("--seed", type=int, default=0, choices=range(1000), metavar="0..999")
    parser.add_argument("--episodes", type=int, default=20)
    parser.add_argument("--tests", type=int, default=10, help="how many unseen worlds to compare on")
    parser.add_argument("--test-steps", type=int, default=600)
    options = parser.parse_args()
    if options.command == "play":
        print(ecotone.play(as_mind(Policy(np.load(options.policy))), "rabbit"))
        return
    weights = train(options.episodes, options.seed)
    np.save(options.policy, weights)
    for seed in range(FIRST_TEST_SEED, FIRST_TEST_SEED + options.tests):
        trained, random = (evaluate(Policy(each), seed, options.test_steps) for each in (weights, 0 * weights))
        print(json.dumps({"seed": seed, "trained": trained, "random": random}), flush=True)


if __name__ == "__main__":
    main()
