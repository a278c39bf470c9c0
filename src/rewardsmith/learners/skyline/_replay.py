"""A run of Skyline Run, recorded tick by tick."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

from rewardsmith import _checks
from rewardsmith.kernels.portable.skyline_rules import LIVES
from rewardsmith.learners.neat import Genome

from ._game import SKILLS, Game, Outcome, Runner
from ._level import Level

TICKS_PER_SECOND = 60

Point = tuple[float, float]  # in pixels from the level's top left


class Moment(NamedTuple):
    """A run after some ticks. ``deaths`` has where the runner was a tick before each so far."""

    runner: Runner
    outcome: Outcome
    deaths: tuple[Point, ...] = ()

    @classmethod
    def of(cls, game: Game) -> Self:
        return cls(game.runner, game.outcome)


@dataclass(frozen=True)
class Replay:
    """A run's moments: the start, and then one after each tick."""

    level: Level
    moments: list[Moment]

    @classmethod
    def of_actions(cls, level: Level, actions: Iterable[int]) -> Self:
        """Play one action a tick, until they run out or the run ends."""
        left = iter(actions)
        return cls._record(Game(level), lambda _: next(left, None))

    @classmethod
    def of_genome(cls, level: Level, genome: Genome, skill: str = "expert") -> Self:
        """Let a genome play to the end, as it does in training."""
        hold = SKILLS[_checks.choice("skill", skill, SKILLS)]
        game, network, action = Game(level), genome.network(), 0

        def decide(tick: int) -> int:
            nonlocal action
            if tick % hold == 0:
                action = game.buttons(network.activate(game.observe()))
            return action

        return cls._record(game, decide)

    @classmethod
    def _record(cls, game: Game, decide: Callable[[int], int | None]) -> Self:
        moments = [last := Moment.of(game)]
        is_running = True
        while is_running and (action := decide(last.outcome.ticks)) is not None:
            is_running = game.tick(action)
            runner, outcome, deaths = game.runner, game.outcome, last.deaths
            if outcome.deaths > len(deaths):
                deaths += ((last.runner.x, last.runner.y),)
                # The rules respawn a runner even after its last life.
                runner = runner if is_running else last.runner
            moments.append(last := Moment(runner, outcome, deaths))
        return cls(game.level, moments)

    @property
    def outcome(self) -> Outcome:
        return self.moments[-1].outcome

    @property
    def deaths(self) -> tuple[Point, ...]:
        return self.moments[-1].deaths

    @property
    def route(self) -> list[Point]:
        """The runner's centre at each tick."""
        return [(moment.runner.x, moment.runner.y) for moment in self.moments]

    def at(self, tick: int) -> Moment:
        """Return the moment after so many ticks, or the last if the run was over by then."""
        return self.moments[min(tick, len(self.moments) - 1)]

    def status(self, tick: int) -> str:
        """Say in a few words how the run stands after so many ticks."""
        outcome = self.at(tick).outcome
        if outcome.cleared:
            return f"cleared in {outcome.ticks / TICKS_PER_SECOND:.1f} s"
        distance = f"{outcome.max_px:,} px"
        if outcome.ticks < self.outcome.ticks:
            return distance
        return f"{'out of lives' if outcome.deaths == LIVES else 'stopped'} at {distance}"
