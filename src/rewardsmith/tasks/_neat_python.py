"""A task made from an experiment that runs on neat-python itself."""

from collections.abc import Callable, Mapping
from statistics import fmean
from typing import Any, ClassVar, Literal, TypeAlias

from rewardsmith.trial import Progress, Reward

from ._objectives import Objective
from ._user import Task

SPECIES_AT_FULL_DIVERSITY = 20  # as in the kernels' own trainings

RewardedFitness: TypeAlias = Callable[[list[tuple[int, Any]], Any, Mapping[str, float]], object]


class NeatPythonLearner:
    """One training on neat-python. Each task has a subclass that holds its experiment.

    Attributes:
        config: This training's own copy of the ``neat.Config``.
    """

    experiment: ClassVar[tuple[RewardedFitness, Any, int]]  # the function, its config and a sign

    def __init__(self, seed: int) -> None:
        from rewardsmith.learners.neat.interop import SeededEvolution

        _, config, sign = self.experiment
        self._evolution = SeededEvolution(config, seed, sign)
        self._rewards: dict[str, float] = {}
        self.config = self._evolution.config

    @property
    def winner(self) -> Any:
        """The ``neat.DefaultGenome`` with the best true score so far."""
        return self._evolution.winner

    def set_rewards(self, rewards: Mapping[str, float]) -> None:
        self._rewards = dict(rewards)

    def step(self) -> Progress:
        evaluate, _, sign = self.experiment
        diversity = min(self._evolution.n_species / SPECIES_AT_FULL_DIVERSITY, 1.0)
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
        direction: Which way ``score`` is better. A higher ``fitness`` always is.

    The other arguments are those of ``Task``. Stagnation and the winner go by ``score``, and a
    training runs all its generations: ``fitness_threshold`` is off, ``reset_on_extinction`` is on,
    and the trial's seed replaces the config's.
    """
    from rewardsmith.learners.neat.interop import as_neat_python_config

    if not callable(eval_genomes):
        raise ValueError(f"eval_genomes must be a function, not {eval_genomes!r}")
    loaded = as_neat_python_config(config)
    if loaded.pop_size < 1:
        raise ValueError(f"pop_size must be at least 1, not {loaded.pop_size}")

    class Learner(NeatPythonLearner):
        experiment = eval_genomes, loaded, 1 if direction == "max" else -1

    Learner.__name__ = getattr(eval_genomes, "__name__", "eval_genomes")  # which a run records
    return Task(
        Learner,
        rewards=rewards,
        generations=generations,
        period=period,
        direction=direction,
        objective=objective,
    )
