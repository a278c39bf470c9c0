"""A controller's *course*: its first and last answers, which is all that the model knows of it."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from msgspec import structs

from rewardsmith.kernels import core
from rewardsmith.neat import Connection, Genome
from rewardsmith.tasks import BaseTask, TrialResult

from ._blend import as_gene
from ._surrogate import Matrix

TIME = -1  # the key of input 0
FURTHEST = 0.98  # an answer can only approach ±1


class Courses:
    """Turns controllers into points and back.

    A point has the level of each reward that can move, halfway between its first and last answers,
    and then, if a training asks more than once, each one's trend: half of the change between them.
    """

    def __init__(self, task: BaseTask) -> None:
        rewards = list(task.rewards.values())
        self._outputs = [at for at, each in enumerate(rewards) if not each.is_fixed]
        movable = [rewards[at] for at in self._outputs]
        self._low, self._high = (
            FURTHEST * np.transpose([each.reach for each in movable])[:, :, None]
        )
        # One that starts at zero may need any size, so its small values get more room.
        self._unsized = np.array([[each.value == 0] for each in movable])
        last_asked = (task.generations - 1) // task.period * task.period
        self._last_time = min(last_asked / task.horizon, 1.0)
        self.n_levels = len(movable)
        self.n_trends = self.n_levels if self._last_time else 0

    def measure(self, genome: Genome | None, trainings: Sequence[TrialResult]) -> Matrix:
        """Return a controller's point, from its trainings. The baseline has no genome."""
        if genome is None:
            return np.zeros((self.n_levels + self.n_trends, 1))
        first = list(map(core.exact_tanh, self._timed_outputs(genome)[0]))
        ends = np.array([first, self._last_answers(trainings)])[:, :, None]
        return self._point(*np.where(self._unsized, np.sign(ends) * np.sqrt(np.abs(ends)), ends))

    def pull(self, genome: Genome, trainings: Sequence[TrialResult]) -> Matrix:
        """Return what the inputs other than time added to each of a controller's last outputs."""
        last: Matrix = np.array(list(map(_output_for, self._last_answers(trainings))))
        last -= self._timed_outputs(genome)[1]
        return last

    def within_ranges(self, points: Matrix) -> Matrix:
        return self._point(*self._ends(points))

    def aim(self, genome: Genome, point: Matrix, pull: Matrix) -> Genome:
        """Return the genome with the biases and the weights of time that give it this course."""
        ends = np.array(self._ends(point[:, None]))
        first, last = np.where(self._unsized, ends * np.abs(ends), ends)[:, :, 0]
        wanted = np.array([list(map(_output_for, first)), list(map(_output_for, last)) - pull])
        rises, gaps = wanted - self._timed_outputs(genome)
        nodes = list(genome.nodes)  # outputs come first
        connections = {(each.source, each.target): each for each in genome.connections}
        for output, rise, gap in zip(self._outputs, rises, gaps, strict=True):
            nodes[output] = structs.replace(nodes[output], bias=as_gene(nodes[output].bias + rise))
            if self._last_time:
                old = connections.get((TIME, output))
                weight = (old.weight if old and old.enabled else 0) + (gap - rise) / self._last_time
                connections[TIME, output] = Connection(TIME, output, as_gene(weight))
        return structs.replace(genome, nodes=tuple(nodes), connections=tuple(connections.values()))

    def _timed_outputs(self, genome: Genome) -> Matrix:
        """Return the first and the last outputs, if all inputs but time stayed at zero."""
        network, others = genome.network(), [0.0] * (genome.n_inputs - 1)
        outputs = [network.activate([time, *others]) for time in (0.0, self._last_time)]
        return np.array(outputs)[:, self._outputs]

    def _last_answers(self, trainings: Sequence[TrialResult]) -> list[float]:
        answers = [each.last_t for each in trainings if each.last_t]  # a time-out leaves none
        return [fmean([each[at] for each in answers] or [0]) for at in self._outputs]

    def _point(self, first: Matrix, last: Matrix) -> Matrix:
        first, last = (np.clip(each, self._low, self._high) for each in (first, last))
        return np.vstack([first + last, (last - first)[: self.n_trends]]) / 2

    def _ends(self, points: Matrix) -> tuple[Matrix, Matrix]:
        levels, trends = points[: self.n_levels], points[self.n_levels :] if self.n_trends else 0
        return levels - trends, levels + trends


def _output_for(answer: float) -> float:
    """Return the inverse of tanh."""
    answer = min(max(answer, -0.999), 0.999)
    return core.exact_log((1 + answer) / (1 - answer)) / 2
