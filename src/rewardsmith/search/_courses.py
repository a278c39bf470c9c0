"""A controller's *course*: its first and last answers, which is all the surrogate knows of it."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from msgspec import structs

from rewardsmith.kernels import core
from rewardsmith.neat import Connection, Genome
from rewardsmith.tasks import BaseTask, TrialResult

from ._blend import as_gene
from .surrogate import Matrix, Space

TIME = -1  # the key of input 0
FURTHEST = 0.98  # an answer can only approach ±1


class Courses(Space):
    """Turns controllers into points and back.

    A point has the level of each reward that can move, halfway between its first and last answers,
    and then, if a training asks more than once, each one's trend: half of the change between them.
    """

    def __init__(self, task: BaseTask) -> None:
        super().__init__(task.rewards, finely=True)
        self.low, self.high = FURTHEST * self.low, FURTHEST * self.high
        last_asked = (task.generations - 1) // task.period * task.period
        self._last_time = min(last_asked / task.horizon, 1.0)
        self.n_trends = self.n_levels if self._last_time else 0
        for rows in self.coordinates[: self.n_trends]:
            rows.append(self.n_levels + rows[0])

    def within_ranges(self, points: Matrix) -> Matrix:
        return self._point(*self._ends(points))

    def measure(self, genome: Genome | None, results: Sequence[TrialResult]) -> Matrix:
        """Return a controller's point, from its trainings. The baseline has no genome."""
        if genome is None:
            return self.origin
        first = list(map(core.exact_tanh, self._timed_outputs(genome)[0]))
        return self._point(
            *self.of_answers(np.array([first, self._last_answers(results)])[..., None])
        )

    def residual(self, genome: Genome, results: Sequence[TrialResult]) -> Matrix:
        """Return what the inputs other than time added to each of a controller's last outputs."""
        last: Matrix = np.array(list(map(_output_for, self._last_answers(results))))
        last -= self._timed_outputs(genome)[1]
        return last

    def aim(self, genome: Genome, point: Matrix, residual: Matrix | float = 0.0) -> Genome:
        """Return the genome with the biases and the weights of time that give it this course."""
        first, last = self.answers(np.array(self._ends(point)))[:, :, 0]
        wanted = np.array([list(map(_output_for, first)), list(map(_output_for, last))])
        wanted[1] -= residual
        rises, gaps = wanted - self._timed_outputs(genome)
        nodes = list(genome.nodes)  # outputs come first
        connections = {(each.source, each.target): each for each in genome.connections}
        for output, rise, gap in zip(self.outputs, rises, gaps, strict=True):
            nodes[output] = structs.replace(nodes[output], bias=as_gene(nodes[output].bias + rise))
            old = connections.get((TIME, output))
            if self._last_time and (old or gap != rise):
                weight = (old.weight if old and old.enabled else 0) + (gap - rise) / self._last_time
                connections[TIME, output] = Connection(TIME, output, as_gene(weight))
        return structs.replace(genome, nodes=tuple(nodes), connections=tuple(connections.values()))

    def _timed_outputs(self, genome: Genome) -> Matrix:
        """Return the first and the last outputs, if all inputs but time stayed at zero."""
        network, others = genome.network(), [0.0] * (genome.n_inputs - 1)
        outputs = [network.activate([time, *others]) for time in (0.0, self._last_time)]
        return np.array(outputs)[:, self.outputs]

    def _last_answers(self, results: Sequence[TrialResult]) -> list[float]:
        answers = [each.last_t for each in results if each.last_t]
        return [fmean([each[at] for each in answers] or [0]) for at in self.outputs]

    def _point(self, first: Matrix, last: Matrix) -> Matrix:
        first, last = (np.clip(each, self.low, self.high) for each in (first, last))
        return np.vstack([first + last, (last - first)[: self.n_trends]]) / 2

    def _ends(self, points: Matrix) -> tuple[Matrix, Matrix]:
        levels, trends = points[: self.n_levels], points[self.n_levels :] if self.n_trends else 0
        return levels - trends, levels + trends


def _output_for(answer: float) -> float:
    """Return the inverse of tanh."""
    answer = min(max(answer, -0.999), 0.999)
    return core.exact_log((1 + answer) / (1 - answer)) / 2
