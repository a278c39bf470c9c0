"""What every step of a run shares, and how a step asks for trainings.

A step is a generator. It yields a round of jobs and is sent their results, so it reads from top to
bottom and never calls whatever runs them: ``results = yield from context.train(jobs)``.
"""

from collections import deque
from collections.abc import Generator, Mapping, Sequence

from rewardsmith.execution import BASELINE, Job, Round
from rewardsmith.kernels import core
from rewardsmith.schedules import Schedule
from rewardsmith.tasks import BaseTask, TrialResult

from ._model import Dialogue
from ._observer import Observer
from .surrogate import EarlierTraining

type Step[T] = Generator[Round, Sequence[TrialResult], T]
type Results = dict[int, list[TrialResult]]  # each candidate's, by seed

ORDER_KEY = 0x0BDE4
MAX_REMEMBERED = 1000


class Context:
    """A run's task and seed, and the count of what it has proposed and spent.

    Attributes:
        rewards_mattered: Whether two candidates' scores have ever differed on one seed.
    """

    def __init__(
        self,
        task: BaseTask,
        seed: int,
        observers: Sequence[Observer] = (),
        warm_start: Sequence[EarlierTraining] = (),
        dialogue: Dialogue | None = None,
    ) -> None:
        self.task = task
        self.dialogue = dialogue
        # A warm start has seen the earlier runs' test seeds, so it must draw others.
        self.seed = core.hash_keys(seed, *(x.seed for x in warm_start)) >> 1 if warm_start else seed
        self.warm_start = warm_start
        self.observers = observers
        self.meta_gen = 0
        self.n_candidates = 0
        self.n_trainings = 0
        self.n_ticks = 0
        self.n_errors = 0
        self.first_error = ""
        self.rewards_mattered = False
        self.baseline_objectives: deque[float] = deque(maxlen=MAX_REMEMBERED)
        self._first_on_seed: dict[int, TrialResult] = {}

    def propose(self, schedule: Schedule) -> int:
        """Return the number of a new candidate."""
        self.n_candidates += 1
        for observer in self.observers:
            observer.proposed(self.n_candidates, self.meta_gen, schedule)
        return self.n_candidates

    def train(self, jobs: Sequence[Job], ahead: Sequence[Job] = ()) -> Step[Sequence[TrialResult]]:
        """Ask for one round. ``ahead`` promises the jobs that the next will begin with."""
        numbered = [
            Job(*job[:4], number, job.segment)
            for number, job in enumerate([*jobs, *ahead], self.n_trainings)
        ]
        results = (yield Round(numbered[: len(jobs)], numbered[len(jobs) :])) if jobs else ()
        if jobs and not jobs[0].is_partial:
            self._count(jobs, results)
        return results

    def _count(self, jobs: Sequence[Job], results: Sequence[TrialResult]) -> None:
        self.n_trainings += len(jobs)
        for job, result in zip(jobs, results, strict=True):
            self.n_ticks += result.ticks
            self.n_errors += bool(result.error)
            self.first_error = self.first_error or result.error
            if job.candidate == BASELINE and result.objective is not None:
                self.baseline_objectives.append(result.objective)
            if not self.rewards_mattered:
                first = self._first_on_seed.setdefault(job.seed, result)
                self.rewards_mattered = first.scores != result.scores

    def train_each(
        self,
        phase: str,
        schedules: Mapping[int, Schedule],
        seeds: Sequence[int],
        ahead: Sequence[Job] = (),
    ) -> Step[Results]:
        """Train each candidate on each seed."""
        jobs = [Job(phase, *each, seed) for each in schedules.items() for seed in seeds]
        return by_candidate(jobs, (yield from self.train(jobs, ahead)))

    def interleave(self, groups: Sequence[Sequence[Job]]) -> list[Job]:
        """Return groups of jobs that are compared, in an order in which drift favours none.

        Of each two groups in turn, the seed picks one to go forwards, and the other goes backwards.
        """
        jobs: list[Job] = []
        for at, group in enumerate(groups):
            if at % 2 == 0:
                is_backwards = core.hash_keys(self.seed, ORDER_KEY, group[0].seed) % 2
            jobs += reversed(group) if is_backwards != at % 2 else group
        return jobs


def by_candidate(jobs: Sequence[Job], results: Sequence[TrialResult]) -> Results:
    grouped: Results = {}
    for job, result in zip(jobs, results, strict=True):
        grouped.setdefault(job.candidate, []).append(result)
    return grouped
