"""One segment of a Python learner's training, in a worker that has not seen the learner before."""

import io
import pickle
from contextlib import closing

from msgspec import structs

from rewardsmith._errors import explained
from rewardsmith.tasks import BaseTask, Learners, Trial, TrialResult

from ._job import Job, Segment


class Checkpointed(TrialResult, frozen=True):
    """A training so far, with its learner and its trial, pickled. No run stores one."""

    checkpoint: bytes = b""


def train_segment(task: BaseTask, job: Job, segment: Segment) -> TrialResult:
    with explained(job.situation):
        if segment.checkpoint is None:
            trial = task.trial(job.schedule, job.seed, job.name)
            learners = task.begin([job.seed], job.seed)
        else:
            learners, trial = pickle.loads(segment.checkpoint)
            trial = trial.branch(job.schedule)
    with explained(lambda: job.situation(trial)), closing(learners):
        if segment.seed is not None:
            learners.copy(0, learners, 0, segment.seed)
        learners.advance([trial], segment.until)
        result = record_so_far(task, trial)
        if segment.is_last:
            return result
        return Checkpointed(**structs.asdict(result), checkpoint=_pickled(learners, trial))


def record_so_far(task: BaseTask, trial: Trial) -> TrialResult:
    """Return a trial's record. Part-way, an objective that cannot yet be worked out is None."""
    try:
        return task.record(trial)
    except Exception:
        if trial.generation == trial.generations:
            raise
        return trial.record(None)


def _pickled(learners: Learners, trial: Trial) -> bytes:
    from ._payload import Pickler

    try:
        Pickler(file := io.BytesIO()).dump((learners, trial))
        return file.getvalue()
    except Exception as error:
        raise ValueError(
            "population-based training moves learners between processes, and this one cannot be "
            f"pickled: {error}. Give it a __getstate__, or use one local worker without isolate "
            "or timeout"
        ) from error
