"""The back end for a population whose learners stay in this process between segments."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import NamedTuple

from rewardsmith._errors import LearnerError, explained
from rewardsmith.tasks import BaseTask, Learners, Trial

from ._checkpoint import record_so_far
from ._job import Attempt, Job, Segment, in_batches
from ._threads import Cancellation
from ._training import in_place


class _Member(NamedTuple):
    learners: Learners  # its batch
    slot: int  # its place in that
    trial: Trial


class MembersInMemory:
    """Members train in batches, which threads share. They are known by their jobs' numbers.

    Learners that have raised may be in any state, so they are dropped. A member that has no learner
    gets one by training its lineage again from the start.
    """

    def __init__(self, task: BaseTask, n_threads: int) -> None:
        self._task = task
        self._n_threads = n_threads
        self._cancellation = Cancellation()
        self._pool = ThreadPoolExecutor(n_threads) if n_threads > 1 else None
        self._members: dict[int, _Member] = {}
        self._lineages: dict[int, list[Segment]] = {}

    def run(self, waiting: deque[Job], ahead: Sequence[Job] = ()) -> Iterator[Sequence[Attempt]]:
        jobs = list(waiting)
        waiting.clear()
        with in_place():
            self._exploit(jobs) if self._lineages else self._begin(jobs)
            batches = defaultdict(list)
            for job in jobs:
                member = self._members.get(job.number)
                batches[id(member.learners) if member else job.name].append(job)
            yield from (self._pool.map if self._pool else map)(self._advance, batches.values())
            while waiting:
                yield self._advance([waiting.popleft()])

    def close(self, hurry: bool) -> None:
        self._cancellation.set()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        with explained(lambda: "while a population's learners were closed"), ExitStack() as stack:
            for learners in {each.learners for each in self._members.values()}:
                stack.callback(learners.close)

    def _begin(self, jobs: Sequence[Job]) -> None:
        self._lineages = {job.number: [job.segment] for job in jobs if job.segment}
        for batch in in_batches(jobs, self._n_threads, self._task.batch_size):
            with suppress(LearnerError), explained(batch[0].situation):
                self._make(batch)

    def _make(self, jobs: Sequence[Job]) -> None:
        learners = self._task.begin([job.seed for job in jobs], jobs[0].seed)
        for slot, job in enumerate(jobs):
            watch = self._cancellation.watch
            trial = self._task.trial(job.schedule, job.seed, job.name, watch=watch)
            self._members[job.number] = _Member(learners, slot, trial)

    def _exploit(self, jobs: Sequence[Job]) -> None:
        """Put each member where its segment begins, under its new schedule."""
        members, lineages = dict(self._members), dict(self._lineages)
        for job in jobs:
            assert job.segment is not None
            assert job.segment.source is not None
            self._lineages[job.number] = [*lineages[job.segment.source], job.segment]
            if own := members.get(job.number):
                source = members[job.segment.source]
                self._members[job.number] = own._replace(trial=source.trial.branch(job.schedule))
                try:
                    with explained(job.situation):
                        if job.segment.seed is not None:
                            own.learners.copy(own.slot, *source[:2], job.segment.seed)
                except LearnerError:
                    self._drop([job])

    def _advance(self, jobs: Sequence[Job]) -> list[Attempt]:
        first = jobs[0]
        *earlier, last = self._lineages[first.number]

        def situation() -> str:
            member = self._members.get(first.number)
            return first.situation(member.trial if member else None)

        try:
            with explained(situation):
                if first.number not in self._members:
                    self._catch_up(first, earlier, last)
                trials = [self._members[job.number].trial for job in jobs]
                self._members[first.number].learners.advance(trials, last.until)
                results = [record_so_far(self._task, trial) for trial in trials]
                return list(zip(jobs, results, strict=True))
        except LearnerError as error:
            self._drop(jobs)
            if len(jobs) == 1:
                return [(first, error)]
        return [each for job in jobs for each in self._advance([job])]

    def _catch_up(self, job: Job, earlier: Sequence[Segment], last: Segment) -> None:
        """A job's schedule holds all that its lineage was paid."""
        self._make([job])
        learners, _, trial = self._members[job.number]
        for segment in [*earlier, last]:
            if segment.seed is not None:
                learners.copy(0, learners, 0, segment.seed)
            if segment is not last:
                learners.advance([trial], segment.until)
        trial.ticks = 0

    def _drop(self, jobs: Sequence[Job]) -> None:
        members = [self._members.pop(job.number) for job in jobs if job.number in self._members]
        for member in members[:1]:
            with suppress(Exception):
                member.learners.close()
