"""Training both sides of a run again, to see what they learned."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from rewardsmith.envs import BUILT_IN
from rewardsmith.runs import Result, median_seed
from rewardsmith.schedules import Table
from rewardsmith.tasks import Trial

from ._tables import SIDES, sides


class Rerun:
    """A result's built-in task, made again.

    Its trials follow the rewards that were recorded instead of asking the controller, so they
    repeat whatever version of the search made the run.

    Attributes:
        seed: The one with the median margin; of two in the middle, the less flattering.

    Raises:
        ValueError: The task is not built in, or this release has other versions of its parts.
    """

    sides = SIDES

    def __init__(self, result: Result) -> None:
        spec = result.settings.task
        if spec.kind not in BUILT_IN:
            raise ValueError("its task is not built in, and a report never runs a task's own code")
        if difference := result.settings.other_version(BUILT_IN[spec.kind].kind.versions):
            raise ValueError(f"it was {difference}")
        if not result.sides.seeds:
            raise ValueError("its search found no change worth testing")
        self.task = BUILT_IN[spec.kind].kind.restore(spec)
        self.seeds = result.sides.seeds
        self.seed = median_seed(result)
        self._recorded = {
            (side, seed): training
            for side, trainings in sides(result).items()
            for seed, training in zip(self.seeds, trainings, strict=True)
        }

    def first_clear(self, side: str) -> int | None:
        """Return the generation of a side's first clear on ``seed``."""
        return self._recorded[side, self.seed].first_clear

    def trials(self, side: str, seeds: Sequence[int]) -> list[Trial]:
        names = list(self.task.rewards)

        def begin(seed: int) -> Trial:
            applied = self._recorded[side, seed].rewards
            rows = {at: dict(zip(names, values, strict=True)) for at, values in applied}
            return self.task.trial(Table(rows), seed)

        return list(map(begin, seeds))

    def check(self, side: str, trials: Sequence[Trial]) -> None:
        """Refuse finished trials that did not give the recorded scores."""
        for trial in trials:
            if trial.scores != self._recorded[side, trial.seed].scores:
                raise ValueError(
                    f"the {side}'s training on seed {trial.seed} does not give its recorded scores"
                )

    @cached_property
    def agents(self) -> dict[str, Any]:
        """What each side learned on ``seed``."""
        agents = {}
        for side in SIDES:
            trials = self.trials(side, [self.seed])
            (agents[side],) = self.task.learn(trials)
            self.check(side, trials)
        return agents

    @cached_property
    def replays(self) -> dict[str, Any]:
        return {side: self.task.replay(self.seed, agent) for side, agent in self.agents.items()}
