"""A map of where the runners of a last generation die."""

import math
from collections import Counter, defaultdict
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from .._task import SkylineTask
from ..drawing import SHRINK, TILE, Painter, Sprite, find_deaths
from ._player import data_url

if TYPE_CHECKING:
    from rewardsmith.report import Rerun

type Row = dict[str, Any]

MAX_RUNNERS = 30  # of each training: they are followed a tick at a time, in Python
MAX_SEEDS = 6
SEEDS_PER_RERUN = 20  # keeps the map's trainings a small share of the run's
STRIP_COLUMNS = 33
MAX_STRIPS = 12
SPOT_COLUMNS, SPOT_ROWS = 3, 8  # deaths within one such cell are one spot
MIN_RADIUS, MAX_RADIUS = 4, 26


class Spot(NamedTuple):
    """Deaths near a point, in pixels of a strip. A side's half disc has an area to match."""

    x: float
    y: float
    counts: Counter[str]
    radii: dict[str, float]


class Strip(NamedTuple):
    from_px: int  # past the start, as a run's distance is counted
    n_columns: int
    picture: str
    size: tuple[int, int]
    spots: list[Spot]


class DeathMap:
    """An even sample of the last generations of a few trainings on the replay's level.

    Attributes:
        rows: A side, seed, x and y for each death, in pixels from the level's top left.
    """

    def __init__(self, rerun: Rerun, task: SkylineTask) -> None:
        self._level = task.level_for(rerun.seed)
        in_turn = dict.fromkeys([rerun.seed, *rerun.seeds])
        wanted = min(max(len(in_turn) // SEEDS_PER_RERUN, 1), MAX_SEEDS)
        # Drawing a seed's level may mean generating it, so only a few are asked for theirs.
        self.seeds = [seed for seed in [*in_turn][:wanted] if task.level_for(seed) == self._level]
        population = task.neat.population
        stride = math.ceil(population / MAX_RUNNERS)
        self.n_runners = len(self.seeds) * math.ceil(population / stride)
        self.rows: list[Row] = []
        for side in rerun.sides:
            trials = rerun.trials(side, self.seeds)
            generations = task.last_generations(trials)
            rerun.check(side, trials)
            for seed, genomes in zip(self.seeds, generations, strict=True):
                deaths = find_deaths(self._level, genomes[::stride], task.skill)
                self.rows += [{"side": side, "seed": seed, "x": x, "y": y} for x, y in deaths]
        self.totals = Counter(row["side"] for row in self.rows)
        self.n_columns = len(self._level.rows[0])

    def strips(self) -> list[Strip]:
        """Return the level in stretches; of a long level, those with the most deaths."""
        cells = defaultdict(list)
        for row in self.rows:
            column, line = (row[axis] // (TILE * SHRINK) for axis in "xy")
            cells[column // SPOT_COLUMNS, line // SPOT_ROWS].append(row)
        spots = defaultdict(list)
        for (cell, _), rows in cells.items():
            spots[int(cell) * SPOT_COLUMNS // STRIP_COLUMNS].append(rows)
        counts = (Counter(row["side"] for row in rows) for rows in cells.values())
        most = max((max(each.values()) for each in counts), default=1)
        numbers = range(math.ceil(self.n_columns / STRIP_COLUMNS))
        deadliest = sorted(numbers, key=lambda number: -sum(map(len, spots[number])))
        painter = Painter(self._level)
        strips = []
        for number in sorted(deadliest[:MAX_STRIPS]):
            columns = range(self.n_columns)[number * STRIP_COLUMNS :][:STRIP_COLUMNS]
            image = painter.picture(columns=columns)
            marks = [_spot(rows, most, columns, image.height) for rows in spots[number]]
            from_px = max(columns.start - self._level.spawns[0][0], 0) * TILE * SHRINK
            strips.append(Strip(from_px, len(columns), data_url(Sprite(image)), image.size, marks))
        return strips


def _spot(rows: list[Row], most: int, columns: range, height: int) -> Spot:
    counts = Counter(row["side"] for row in rows)
    radii = {side: max(MAX_RADIUS * math.sqrt(n / most), MIN_RADIUS) for side, n in counts.items()}
    reach = max(radii.values())
    x = fmean(row["x"] for row in rows) / SHRINK - columns.start * TILE
    y = fmean(row["y"] for row in rows) / SHRINK + TILE  # a picture has a row of sky on top
    x, y = min(max(x, reach), len(columns) * TILE - reach), min(max(y, reach), height - reach)
    return Spot(x, y, counts, radii)
