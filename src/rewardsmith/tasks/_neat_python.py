"""A task made from an experiment that runs on neat-python itself."""

import copy
from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any, ClassVar, Literal, Self

from rewardsmith.kernels import core
from rewardsmith.neat import MUTATION
from rewardsmith.schedules import Progress, Reward

from ._mutation import mutation_specs
from ._objectives import Objective
from ._settings import SettingsLike
from ._user import Task

type RewardedFitness = Callable[[list[tuple[int, Any]], Any, Mapping[str, float]], object]


class NeatPythonLearner:
    """One training on neat-python. Each task has a subclass that holds its experiment."""

    experiment: ClassVar[tuple[RewardedFitness, Any, int]]  # the function, its config and a sign

    def __init__(self, seed: int) -> None:
        from rewardsmith.neat.interop import SeededEvolution

        _, config, sign = self.experiment
        self._evolution = SeededEvolution(config, seed, sign)
        self._rewards: dict[str, float] = {}

    @property
    def config(self) -> Any:
        """This training's own copy of the ``neat.Config``."""
        return self._evolution.config

    @property
    def winner(self) -> Any:
        """The ``neat.DefaultGenome`` with the best true score so far."""
        return self._evolution.winner

    def set_rewards(self, rewards: Mapping[str, float]) -> None:
        self._rewards = dict(rewards)

    def set_settings(self, settings: Mapping[str, float]) -> None:
        self._evolution.set_mutation(settings)

    def copy(self, seed: int) -> Self:
        twin = copy.copy(self)
        twin._evolution = self._evolution.copy(seed)
        return twin

    def step(self) -> Progress:
        evaluate, _, sign = self.experiment
        diversity = core.diversity_of(self._evolution.n_species)
        scores = self._evolution.step(
            lambda genomes, config: evaluate(genomes, config, self._rewards)
        )
        best = max(scores) if sign > 0 else min(scores)
        return Progress(best, mean=fmean(scores), diversity=diversity)


def neat_python_task(
    eval_genomes: RewardedFitness,
    config: Any,
    *,
    rewards: Mapping[str, float | Reward],
    settings: SettingsLike = (),
    generations: int,
    period: int = 5,
    direction: Literal["max", "min"] = "max",
    objective: str | Objective = "late_mean",
) -> Task:
    """Return a task that neat-python trains. ``rs.train`` gives a learner with its ``winner``.

    Args:
        eval_genomes: A function of ``(genomes, config, rewards)``. On every genome it sets
            ``fitness``, which selects and may use the rewards, and ``score``, the true measure,
            which must not. It may draw from ``random``, which is seeded for the training.
        config: A ``neat.Config``, custom classes and all, or the path of a config file.
        settings: Mutation rates to search beside the rewards, such as ``["conn_add_prob"]``.
        direction: Which way ``score`` is better. A higher ``fitness`` always is.

    The other arguments are those of ``Task``. Stagnation and the winner go by ``score``, and a
    training runs all its generations: ``fitness_threshold`` is off, ``reset_on_extinction`` is on,
    and the trial's seed replaces the config's.
    """
    from rewardsmith.neat.interop import as_neat_python_config

    if not callable(eval_genomes):
        raise ValueError(f"eval_genomes must be a function, not {eval_genomes!r}")
    loaded = as_neat_python_config(config)
    if loaded.pop_size < 1:
        raise ValueError(f"pop_size must be at least 1, not {loaded.pop_size}")

    class Learner(NeatPythonLearner):
        experiment = eval_genomes, loaded, 1 if direction == "max" else -1

    Learner.__name__ = getattr(eval_genomes, "__name__", "eval_genomes")  # which a run records
    task = Task(
        Learner,
        rewards=rewards,
        generations=generations,
        period=period,
        direction=direction,
        objective=objective,
    )
    keys = vars(loaded.genome_config)  # a custom genome may lack some
    task.offer(mutation_specs({name: keys[name] for name in MUTATION if name in keys}), settings)
    return task
