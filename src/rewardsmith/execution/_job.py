"""A training to run, and what a back end does with such jobs."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from rewardsmith._errors import LearnerError
from rewardsmith.schedules import Schedule
from rewardsmith.tasks import Trial, TrialResult

BASELINE = 0  # the candidate number of the hand-tuned rewards


class Segment(NamedTuple):
    """The part of a training that a member of a population runs before it is next ranked.

    Attributes:
        number: How many segments came before it.
        until: The generation at which it stops.
        is_last: Whether that is the training's end.
        source: The job number of the member that it goes on from; None at the start.
        seed: Given if that is another member, of which it becomes a copy.
        checkpoint: That member's state, where members travel between processes.
    """

    number: int
    until: int
    is_last: bool
    source: int | None = None
    seed: int | None = None
    checkpoint: bytes | None = None


def job_name(phase: str, number: int) -> str:
    return f"{phase}-{number:06d}"


class Job(NamedTuple):
    """One training. A run numbers them in the order in which they are asked for."""

    phase: str
    candidate: int  # the schedule's number within the run
    schedule: Schedule
    seed: int
    number: int = 0
    segment: Segment | None = None
    is_retry: bool = False

    @property
    def name(self) -> str:
        return job_name(self.phase, self.number)

    @property
    def is_partial(self) -> bool:
        """Whether it stops before the training's end."""
        return self.segment is not None and not self.segment.is_last

    def situation(self, trial: Trial | None = None) -> str:
        """Say which training this is, and how far it had come."""
        who = f"candidate {self.candidate}" + " (the baseline)" * (self.candidate == BASELINE)
        return f"in {self.name}: {who}, {trial.situation() if trial else f'seed {self.seed}'}"


class Round(NamedTuple):
    """Jobs whose results are all needed before anything more is decided.

    Attributes:
        ahead: The very next jobs, whatever these show. Workers that would be idle may begin them.
    """

    jobs: Sequence[Job]
    ahead: Sequence[Job] = ()


type Attempt = tuple[Job, TrialResult | LearnerError]
type Finished = Sequence[tuple[Job, TrialResult]]


class Backend(Protocol):
    def run(self, waiting: deque[Job], ahead: Sequence[Job] = ()) -> Iterator[Sequence[Attempt]]:
        """Take jobs from the front, and yield them as they end. More may be put there meanwhile."""

    def close(self, hurry: bool) -> None:
        """Abandon the jobs in flight; with ``hurry``, within a second."""


def split(jobs: Sequence[Job], count: int) -> Iterator[Sequence[Job]]:
    """Yield so many runs of jobs, whose sizes differ by at most one."""
    size = len(jobs)
    return (jobs[at * size // count : (at + 1) * size // count] for at in range(count))


def in_batches(jobs: Sequence[Job], n_workers: int, size: int) -> Iterator[Sequence[Job]]:
    """Split the jobs evenly, into as few batches as give each worker the same number."""
    turns = -(-len(jobs) // (n_workers * size))
    return split(jobs, min(turns * n_workers, len(jobs)))
