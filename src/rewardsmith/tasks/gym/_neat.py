"""Our NEAT as the learner in a Gymnasium environment."""

import copy
from collections.abc import Sequence
from contextlib import closing
from dataclasses import fields
from typing import TYPE_CHECKING, Any, Self

from gymnasium import spaces

from rewardsmith import _checks
from rewardsmith.kernels import core
from rewardsmith.neat import Neat, NeatConfig
from rewardsmith.tasks import SettingSpec, Trial, hash_seed

from .._mutation import mutation_specs
from ._policy import Policy, decoder, encoder
from ._shaped import EPISODE_KEY, Episode, ShapedEnv, Shaping, mean, weigh
from ._terms import Env

if TYPE_CHECKING:
    from rewardsmith.kernels._core import Network

MAX_EPISODES = 10_000
MAX_FITNESS = 1e300
TRAINING_KEY, SCORING_KEY = 1, 2


class GymNeat:
    """NEAT for a ``GymTask``. A training returns the last generation's fittest ``Policy``.

    A generation's score is that of its fittest genome, on episodes that it was not picked on.

    Args:
        episodes: Played by each genome in each generation, from the same starts for all.
        score_episodes: Played by the fittest genome for the score.
        neat: Fields of ``NeatConfig``, such as ``population``. The spaces set its shape.
    """

    def __init__(self, *, episodes: int = 1, score_episodes: int = 5, **neat: Any) -> None:
        self.episodes = _checks.whole("episodes", episodes, 1, MAX_EPISODES)
        self.score_episodes = _checks.whole("score_episodes", score_episodes, 1, MAX_EPISODES)
        known = [each.name for each in fields(NeatConfig)][2:]  # all but the inputs and outputs
        for name in neat:
            _checks.choice("NEAT setting", name, known)
        self.neat = neat

    def options(self) -> dict[str, Any]:
        counts = {"episodes": self.episodes, "score_episodes": self.score_episodes}
        return {"name": "neat", **counts, **self.neat}

    def check(self, env: Env) -> dict[str, SettingSpec]:
        """Refuse spaces that NEAT cannot work in, and return the settings that it offers."""
        return mutation_specs(self.config(env).mutation)

    def config(self, env: Env) -> NeatConfig:
        encoder(env.observation_space)
        return NeatConfig(
            n_inputs=spaces.flatdim(env.observation_space),
            n_outputs=decoder(env.action_space).n_outputs,
            **self.neat,
        )

    def train(self, shaping: Shaping, direction: int, trial: Trial) -> Policy:
        with closing(GymPopulation(self, shaping, direction, trial.seed)) as population:
            return population.train(trial, trial.generations)


class GymPopulation:
    """One training under way, with an environment of its own."""

    def __init__(self, learner: GymNeat, shaping: Shaping, direction: int, seed: int) -> None:
        self._learner = learner
        self._shaping = shaping
        self._direction = direction
        self._env = ShapedEnv(shaping)
        self._neat = Neat(learner.config(self._env), seed=seed)

    def train(self, trial: Trial, until: int) -> Policy:
        """Go on to a later generation, and return the fittest of the last that was played."""
        env, neat, shaping, learner = self._env, self._neat, self._shaping, self._learner
        player = _Player(env, trial)
        for number in range(trial.generation, until):
            env.set_rewards(trial.rewards)
            generation = neat.ask()
            starts = _starts(neat.seed, TRAINING_KEY, number, learner.episodes)
            played = [player.play(generation.network(at), starts) for at in range(len(generation))]
            fitness = [_rankable(mean([each.paid for each in runs])) for runs in played]
            leader = fitness.index(max(fitness))
            genome = generation[leader]
            starts = _starts(neat.seed, SCORING_KEY, number, learner.score_episodes)
            scored = player.play(generation.network(leader), starts)
            everyone = [each for runs in played for each in runs]
            trial.report(
                score=mean([each.score for each in scored]),
                mean=mean([each.score for each in everyone]),
                success=shaping.success_share(everyone),
                diversity=core.diversity_of(neat.n_species),
                metrics=shaping.metrics(everyone),
                terms=shaping.totals(scored),
            )
            if trial.settings:
                neat.set_mutation(trial.settings)
            neat.tell(fitness, merit=[_merit(shaping, self._direction, runs) for runs in played])
        return Policy(genome, env.observation_space, env.action_space)

    def copy(self, seed: int) -> Self:
        """Every episode starts from a seed, so a new environment is as good as a copied one."""
        twin = copy.copy(self)
        twin._neat, twin._env = self._neat.copy(seed), ShapedEnv(self._shaping)
        return twin

    def close(self) -> None:
        self._env.close()


class _Player:
    def __init__(self, env: ShapedEnv, trial: Trial) -> None:
        self._env = env
        self._trial = trial
        self._encode = encoder(env.observation_space)
        self._decode = decoder(env.action_space).decode

    def play(self, network: "Network", starts: Sequence[int]) -> list[Episode]:
        encode, decode, step = self._encode, self._decode, self._env.step
        episodes = []
        for seed in starts:
            network.reset()
            observation, _ = self._env.reset(seed=seed)
            info: dict[str, Any] = {}
            while EPISODE_KEY not in info:
                observation, _, _, _, info = step(decode(network.activate(encode(observation))))
            episodes.append(info[EPISODE_KEY])
            self._trial.ticks += episodes[-1].length
        return episodes


def _starts(seed: int, purpose: int, generation: int, count: int) -> list[int]:
    return [hash_seed(seed, purpose, generation, episode) for episode in range(count)]


def _merit(shaping: Shaping, direction: int, runs: Sequence[Episode]) -> float:
    """Return what stagnation goes by, in units that a change of rewards does not move."""
    if shaping.terms:
        hand_tuned = list(shaping.hand_tuned.values())
        return _rankable(mean([weigh(hand_tuned, each.terms) for each in runs]))
    return _rankable(direction * mean([each.score for each in runs]))


def _rankable(value: float) -> float:
    """Put a genome that made the simulation overflow last."""
    return value if abs(value) <= MAX_FITNESS else -MAX_FITNESS
