"""Running rounds of jobs on a back end, and giving a job that raises a second try."""

import traceback
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

from rewardsmith._errors import LearnerError, SetupError
from rewardsmith.tasks import BaseTask, TrialResult

from ._failures import StopRule
from ._job import BASELINE, Backend, Finished, Job, Round
from ._options import ExecutionOptions
from ._population import Population
from ._training import failure


class Runner:
    """Runs one task's jobs. Use it in a ``with`` block.

    Args:
        folder: Where trainings may keep files, each in a folder with its job's name.
    """

    def __init__(
        self, task: BaseTask, options: ExecutionOptions | None = None, folder: Path | None = None
    ) -> None:
        self._task = task
        self._options = options or ExecutionOptions()
        self._backend = self._options.backend(task, folder and folder.absolute())
        self._population: Population | None = None
        self._stop_rule = StopRule()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        try:
            self._end_population()
        finally:
            self._backend.close(hurry=kind is KeyboardInterrupt)

    def recall(self, finished: Finished) -> None:
        """Take note of trainings that an earlier attempt at the same run finished."""
        self._stop_rule.has_baseline |= any(
            job.candidate == BASELINE and not (x.error or x.timed_out) for job, x in finished
        )

    def run(self, round: Round) -> Iterator[Finished]:
        """Yield jobs with their results as they end, in any order; a population's all at once.

        Raises:
            LearnerError: The baseline cannot finish, or most trainings raise.
        """
        if not round.jobs or round.jobs[0].segment is None:
            yield from self._run(self._backend, *round)
            return
        if self._population is None:
            self._population = Population(self._options.for_members(self._task, self._backend))
        finished = self._population.advance(round.jobs, self._run)
        if not round.jobs[0].is_partial:
            self._end_population()
        yield finished

    def _run(
        self, backend: Backend, jobs: Sequence[Job], ahead: Sequence[Job] = ()
    ) -> Iterator[Finished]:
        waiting, rule = deque(jobs), self._stop_rule
        rule.expect(jobs)
        withheld: list[tuple[Job, TrialResult]] = []
        for attempts in backend.run(waiting, ahead) if jobs else ():
            finished: list[tuple[Job, TrialResult]] = []
            errors = []
            for job, attempt in attempts:
                result, error = self._read(job, attempt)
                if error and not job.is_retry:
                    waiting.appendleft(job._replace(is_retry=True))
                    continue
                rule.has_baseline |= job.candidate == BASELINE and not error
                errors.append((job, error))
                # A run that stops because the baseline cannot finish must not store that.
                (withheld if error and job.candidate == BASELINE else finished).append(
                    (job, result)
                )
            if rule.has_baseline:
                finished, withheld = finished + withheld, []
            yield finished
            rule.count(errors)

    def _read(
        self, job: Job, attempt: TrialResult | LearnerError
    ) -> tuple[TrialResult, LearnerError | None]:
        """Return an attempt's result, and the error if it is one to try again."""
        is_first = job.candidate == BASELINE and not self._stop_rule.has_baseline
        if is_first and isinstance(attempt, SetupError):
            raise ValueError(f"{attempt}\n{attempt.trace}".rstrip())
        if isinstance(attempt, LearnerError):
            if attempt.__cause__:  # its frames may hold the very memory that ran out
                traceback.clear_frames(attempt.__cause__.__traceback__)
            return failure(self._task, job, attempt), attempt
        if is_first and attempt.lack:
            raise ValueError(f"{attempt.lack} ({job.situation()})")
        if is_first and attempt.timed_out:
            limit = (
                f"timeout of {self._task.timeout} seconds" if self._task.timeout else "job's time"
            )
            return attempt, LearnerError(
                f"the training took longer than its {limit}, "
                f"which may be raised before resuming ({job.situation()})"
            )
        return attempt, None

    def _end_population(self) -> None:
        population, self._population = self._population, None
        if population and population.backend is not self._backend:
            population.backend.close(hurry=False)
