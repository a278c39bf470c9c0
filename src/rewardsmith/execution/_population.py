"""Trainings that go side by side, a segment at a time, and may be copied over one another."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from msgspec import structs

from rewardsmith.tasks import TrialResult

from ._checkpoint import Checkpointed
from ._job import Backend, Finished, Job


class Population:
    """What is known of each member between segments, by its job's number."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self._last: dict[int, TrialResult] = {}
        self._history: dict[int, list[TrialResult]] = defaultdict(list)

    def advance(
        self, jobs: Sequence[Job], run: Callable[[Backend, Sequence[Job]], Iterator[Finished]]
    ) -> Finished:
        """Train one segment of every member. One that raised or timed out cannot go on."""
        done, going_on = {}, []
        for job in jobs:
            assert job.segment is not None
            before = None if job.segment.source is None else self._last[job.segment.source]
            if before and (before.error or before.timed_out):
                done[job.number] = before
            elif isinstance(before, Checkpointed):
                segment = job.segment._replace(checkpoint=before.checkpoint)
                going_on.append(job._replace(segment=segment))
            else:
                going_on.append(job)
        done |= {job.number: x for job, x in chain.from_iterable(run(self.backend, going_on))}
        self._last = done
        return [(job, self._with_history(job, done[job.number])) for job in jobs]

    def _with_history(self, job: Job, result: TrialResult) -> TrialResult:
        history = self._history[job.number]
        ends = {"ticks": result.ticks, "timed_out": result.timed_out, "error": result.error}
        history.append(TrialResult(result.objective, [], [], **ends))  # type: ignore[arg-type]
        if job.is_partial:
            return history[-1]
        return structs.replace(
            result,
            ticks=sum(each.ticks for each in history),
            timed_out=any(each.timed_out for each in history),
            error=next((each.error for each in history if each.error), ""),
            standings=[each.objective for each in history[:-1]],
        )
