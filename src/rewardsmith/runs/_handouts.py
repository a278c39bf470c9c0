"""Which of a study's trainings are out with its user, and which may go out next."""

import re
import time
from collections.abc import Iterator, Sequence

from msgspec import structs

from rewardsmith import _checks
from rewardsmith._errors import LearnerError
from rewardsmith.execution import BASELINE, Job, failure
from rewardsmith.tasks import BaseTask, TrialResult

from ._database import encode
from ._disk_store import DiskStore
from ._format import Handout
from ._reader import Run

TABLE = "handouts"


def next_free(run: Run, missing: Sequence[Job], lost_after: float | None) -> Job | None:
    """Return a job that was never out, or else one that failed once or counts as lost."""
    if not missing:
        return None
    out = dict(run.records(TABLE, Handout, missing[0].number, missing[-1].number + 1))
    fresh = [job for job in missing if job.number not in out]

    def is_free(job: Job) -> bool:
        since = out[job.number].since
        return since is None or (lost_after is not None and time.time() - since >= lost_after)

    return fresh[0] if fresh else next(filter(is_free, missing), None)


def hand_out(store: DiskStore, job: Job) -> None:
    now = time.time()
    handout = _handout(store.run, job.number) or Handout(*job[:4], first=now, since=now)
    _put(store, job, structs.replace(handout, since=now))


def untold(run: Run, name: str) -> Job:
    """Return the job of that name, which must have been handed out and have no result."""
    found = re.fullmatch(r"[a-z]+-([0-9]{6,12})", name) if isinstance(name, str) else None
    number = int(found[1]) if found else -1
    handout = _handout(run, number)
    if not handout or (job := _job(number, handout)).name != name:
        names = ", ".join(job.name for job, _ in pending(run))
        others = f"These are pending: {names:.300}" if names else "None is pending"
        raise ValueError(f"no job {_checks.brief(name)} has been handed out. {others}")
    if any(run.bodies("trainings", number, number + 1)):
        raise ValueError(f"{name} has already been told, and its first result stands")
    return job


def pending(run: Run) -> Iterator[tuple[Job, float]]:
    """Yield the jobs that are out, with the time since when."""
    told = {number for number, _ in run.bodies("trainings")}
    for number, handout in run.records(TABLE, Handout):
        if number not in told and handout.since is not None:
            yield _job(number, handout), handout.since


def count_failure(store: DiskStore, task: BaseTask, job: Job) -> TrialResult | None:
    """Free a job for its second try, or return the failed result that follows that."""
    handout = _handout(store.run, job.number)
    assert handout is not None
    if handout.since is None:
        raise ValueError(f"{job.name} has already been told as failed, and ask hands it out again")
    _put(store, job, structs.replace(handout, since=None, has_failed=True))
    if not handout.has_failed:
        return None
    error = LearnerError(f"it was told as failed twice ({job.situation()})")
    baselines = (x.training for _, x in store.run.trainings() if x.candidate == BASELINE)
    # Stored, it would stay a failure after its cause is mended, and could end the run for good.
    if job.candidate == BASELINE and all(each.error for each in baselines):
        raise error.saying(
            "The hand-tuned rewards have never finished, so ask will hand it out again"
        )
    return failure(task, job, error)


def wall_seconds(run: Run) -> float | None:
    """Return the time since a run's first job went out, if it is a study that is under way."""
    first = _handout(run, 0)
    return max(time.time() - first.first, run.seconds) if first and not run.is_finished else None


def _handout(run: Run, number: int) -> Handout | None:
    return dict(run.records(TABLE, Handout, number, number + 1)).get(number)


def _job(number: int, handout: Handout) -> Job:
    return Job(handout.phase, handout.candidate, handout.schedule, handout.seed, number)


def _put(store: DiskStore, job: Job, handout: Handout) -> None:
    store.put([(TABLE, job.number, encode(handout))])
