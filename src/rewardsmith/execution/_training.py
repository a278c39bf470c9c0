"""How a job is trained, in whichever process."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import structs

from rewardsmith._errors import LearnerError, explained
from rewardsmith.tasks import BaseTask, Trial, TrialResult

from ._checkpoint import train_segment
from ._job import Attempt, Job

type Watch = Callable[[Trial], None]


class _Diverged(BaseException):
    """Unwinds a failed trial's learner. Like an interrupt, it passes ``except Exception``."""


def train(
    task: BaseTask, job: Job, folder: Path | None, at_last_report: Watch | None = None
) -> TrialResult | LearnerError:
    """Train once, and no further than the first score that is not finite."""

    def watch(trial: Trial) -> None:
        if trial.has_just_failed:
            raise _Diverged
        if at_last_report and trial.generation == trial.generations:
            at_last_report(trial)

    try:
        with in_place():
            if job.segment:
                return train_segment(task, job, job.segment)
            trial = task.trial(job.schedule, job.seed, job.name, folder, watch)
            with explained(lambda: job.situation(trial)):
                try:
                    task.learn([trial])
                except _Diverged:
                    pass
                except SystemExit as ending:  # as a simulator may, once it is done
                    if ending.code or trial.generation < trial.generations:
                        raise
                return task.record(trial)
    except LearnerError as error:
        return error


def train_batch(
    task: BaseTask, jobs: Sequence[Job], folder: Path | None, watch: Watch | None = None
) -> list[Attempt]:
    """Train jobs of a native task together, or one by one if any of them raises."""
    trials = [task.trial(job.schedule, job.seed, job.name, folder, watch) for job in jobs]
    try:
        with explained(lambda: jobs[0].situation(trials[0])):
            task.learn(trials)
            return [(job, task.record(trial)) for job, trial in zip(jobs, trials, strict=True)]
    except LearnerError as error:
        if len(jobs) == 1:
            return [(jobs[0], error)]
    return [each for job in jobs for each in train_batch(task, [job], folder, watch)]


def failure(task: BaseTask, job: Job, error: LearnerError | None = None) -> TrialResult:
    """Return the result of a job that raised, or else timed out. None of its scores are kept."""
    nothing = task.trial(job.schedule, job.seed).record(None)
    if error is None:
        return structs.replace(nothing, timed_out=True)
    return structs.replace(nothing, error=f"{error.trace}{error}")


def fit_to_send[T](outcome: T) -> T:
    """Give an error the user's traceback as a note, since its cause is not pickled."""
    if isinstance(outcome, LearnerError) and outcome.trace not in getattr(
        outcome, "__notes__", [""]
    ):
        outcome.add_note(outcome.trace)
    return outcome


@contextmanager
def in_place() -> Iterator[None]:
    """Go back to the working folder afterwards, so that every training starts in the same one."""
    folder = ""
    with suppress(OSError):
        folder = os.getcwd()  # noqa: PTH109 (a Path would take longer than a small training)
    try:
        yield
    finally:
        with suppress(OSError):
            os.chdir(folder)
