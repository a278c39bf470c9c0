"""A run of Skyline Run, recorded tick by tick."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, repeat
from typing import NamedTuple, Self

from rewardsmith.kernels.portable.skyline_rules import LIVES
from rewardsmith.neat import Genome

from ._game import Game, Outcome, Runner, hold_of, play
from ._level import Level

TICKS_PER_SECOND = 60
SKIM_TICKS = 32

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
        return cls._record(Game(level), actions)

    @classmethod
    def of_genome(cls, level: Level, genome: Genome, skill: str = "expert") -> Self:
        """Let a genome play to the end, as it does in training."""
        game = Game(level)
        return cls._record(game, _decisions(game, genome, skill))

    @classmethod
    def _record(cls, game: Game, actions: Iterable[int]) -> Self:
        moments = [last := Moment.of(game)]
        for action in actions:
            is_running = game.tick(action)
            runner, outcome, deaths = game.runner, game.outcome, last.deaths
            if outcome.deaths > len(deaths):
                deaths += ((last.runner.x, last.runner.y),)
                # The rules respawn a runner even after its last life.
                runner = runner if is_running else last.runner
            moments.append(last := Moment(runner, outcome, deaths))
            if not is_running:
                break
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

    @property
    def ending(self) -> str:
        return self.status(self.outcome.ticks)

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


def find_deaths(level: Level, genomes: Sequence[Genome], skill: str = "expert") -> list[Point]:
    """Return the deaths of each genome's replay, without the cost of recording its moments.

    Reading the game's state costs more than a tick. So a scout plays ahead, and a second game
    that repeats its actions is read tick by tick only where the scout lost a life.
    """
    scout, game = Game(level), Game(level)
    deaths = []
    for genome, outcome in zip(genomes, play(level, genomes, skill), strict=True):
        scout.reset()
        game.reset()
        actions = _decisions(scout, genome, skill)
        n_found = 0
        for _ in range(0, outcome.ticks, SKIM_TICKS):
            if n_found == outcome.deaths:
                break
            stretch = []
            for action in islice(actions, SKIM_TICKS):
                scout.tick(action)
                stretch.append(action)
            n_lost = scout.outcome.deaths
            for action in stretch:
                before = game.runner if n_found < n_lost else None
                game.tick(action)
                if before and game.outcome.deaths > n_found:
                    deaths.append((before.x, before.y))
                    n_found += 1
    return deaths


def _decisions(game: Game, genome: Genome, skill: str) -> Iterator[int]:
    """Yield a genome's action for each tick, which the caller plays before asking again."""
    hold = hold_of(skill)
    network = genome.network()
    while True:
        yield from repeat(game.buttons(network.activate(game.observe())), hold)
