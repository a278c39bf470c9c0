"""The back end that makes each training a Slurm job, through submitit.

A job's name says which training of which run it is, and its outcome is a file of that name. So the
queue and the run's folder hold all the state, and a new driver finds what a killed one left.
"""

import hashlib
import logging
import os
import pickle
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import structs

from rewardsmith import _checks, _extras, _files
from rewardsmith._errors import LearnerError, SetupError
from rewardsmith.tasks import BaseTask, TrialResult

from ._checkpoint import Checkpointed
from ._job import Attempt, Job
from ._training import failure

FOLDER = "slurm"  # among the trainings' folders
UNDER_WAY = "under-way"  # a file there, which a driver removes once it has no job left
MOST_QUEUED = 100  # unless `workers` says otherwise
POLL_SECONDS = 0.5, 30.0  # the shortest and the longest wait: a tenth of the time since any news
LATE_SECONDS = 90.0  # that a file may take to be seen on another machine; NFS caches for 60
PATIENCE_SECONDS = 900.0  # with a controller that has answered before
ENDED = {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL"}
ENDED |= {"OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"}
USUAL_REASONS = "None", "Priority", "Resources", "BeginTime", "Nodes required"  # for a job to wait

log = logging.getLogger("rewardsmith")


@dataclass(frozen=True)
class Slurm:
    """What each training asks of a Slurm cluster; give it as ``cluster=``. None is Slurm's default.

    Attributes:
        time: Minutes, or text such as ``"2:30:00"``. A training that reaches it counts as failed.
        memory: Text such as ``"16G"``.
        gpus: A count, or a type and a count such as ``"a100:1"``.
        options: Any other options of ``sbatch``, by their long names: ``{"account": "lab"}``.
    """

    partition: str | None = None
    time: int | str | None = None
    cpus: int | None = None
    memory: str | None = None
    gpus: int | str | None = None
    options: Mapping[str, str | int | bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.options, Mapping):
            raise ValueError(f"options must map names to values, not {_checks.brief(self.options)}")
        if not (self.memory is None or re.fullmatch(r"\d+[KMGT]B?", str(self.memory), re.I)):
            raise ValueError(f'memory needs a unit, as in "16G", not {_checks.brief(self.memory)}')
        for name, value in self.for_sbatch().items():
            if name in ("job-name", "output", "error", "array", "wrap"):
                raise ValueError(f"sbatch's --{name} cannot be set, since the run needs its own")
            if not (re.fullmatch(r"[a-z-]+", name) and str(value).isprintable()):
                raise ValueError(f"sbatch has no option --{name}={_checks.brief(value)}")

    def for_sbatch(self) -> dict[str, Any]:
        own = {"partition": self.partition, "time": self.time, "cpus-per-task": self.cpus}
        own |= {"mem": self.memory, "gres": f"gpu:{self.gpus}" if self.gpus else None}
        own |= {str(name).lstrip("-").replace("_", "-"): x for name, x in self.options.items()}
        return {name: each for name, each in own.items() if each is not None and each is not False}


def check_slurm() -> None:
    _extras.require("submitit", "slurm")
    for program in ("sbatch", "squeue", "scancel", "srun"):
        if not shutil.which(program):
            raise ValueError(f"there is no {program} here: start the run where you submit jobs")


def has_jobs_on_slurm(folder: Path) -> bool:
    """Whether a driver was killed while trainings in this folder were queued, within reach."""
    return (folder / FOLDER / UNDER_WAY).exists() and bool(shutil.which("squeue"))


class _Outcome(msgspec.Struct):
    """How a job ended. It is JSON, so that the driver unpickles nothing from the run's folder."""

    result: Checkpointed | None = None
    kind: str = ""  # of error
    message: str = ""
    trace: str = ""

    def attempt(self) -> TrialResult | LearnerError:
        if self.result:
            fields = structs.asdict(self.result)
            return self.result if fields.pop("checkpoint") else TrialResult(**fields)
        if self.kind == ValueError.__name__:
            raise ValueError(self.message)
        error = (SetupError if self.kind == SetupError.__name__ else LearnerError)(self.message)
        error.trace = self.trace
        return error


class _Queued(NamedTuple):
    id: str
    state: str
    name: str
    reason: str


@dataclass
class _Tracked:
    job: Job
    name: str
    id: str | None = None  # once this driver has submitted it
    reason: str = ""  # for waiting, that the user has been told
    missed_at: float | None = None  # when it had first ended with no outcome to be seen


class OnSlurm:
    """Keeps up to ``limit`` jobs in the queue. The nodes must share the disk of ``folder``."""

    def __init__(
        self, task: BaseTask, slurm: Slurm, limit: int | None, folder: Path | None
    ) -> None:
        from ._remote_batch import RemoteBatch

        self._scratch = None if folder else Path(tempfile.mkdtemp(prefix="rewardsmith-", dir="."))
        folder = (folder or self._scratch or Path()).resolve()
        self._task, self._slurm, self._limit = task, slurm, limit or MOST_QUEUED
        self._call = RemoteBatch(task, folder)
        self._folder = folder / FOLDER
        self._prefix = f"rewardsmith-{_digest(bytes(folder))}-"
        self._code = task.code()
        self._tracked: dict[int, _Tracked] = {}
        self._news_at = time.monotonic()
        self._failing_since: dict[str, float | None] = {}  # for each program that has worked

    def run(self, waiting: deque[Job], ahead: Sequence[Job] = ()) -> Iterator[Sequence[Attempt]]:
        while waiting or self._tracked:
            while waiting and len(self._tracked) < self._limit:
                job = waiting.popleft()
                training = job.name, job.schedule, job.seed, job.segment, self._code
                name = f"{self._prefix}{job.name}-{_digest(msgspec.json.encode(training))}"
                self._tracked[job.number] = _Tracked(job, name)
            ended, queue = [], None
            with self._patiently("squeue"):
                queue = self._queue()
            for each in self._tracked.values() if queue is not None else ():
                if (attempt := self._follow(each, queue or ())) is not None:
                    ended.append((each.job, attempt))
            for job, _ in ended:
                del self._tracked[job.number]
                self._news_at = time.monotonic()
            yield ended
            if not ended:
                shortest, longest = POLL_SECONDS
                time.sleep(min(max((time.monotonic() - self._news_at) / 10, shortest), longest))

    def close(self, hurry: bool) -> None:
        try:
            if self._tracked and (ids := [x.id for x in self._queue() if x.state not in ENDED]):
                _call("scancel", *ids)
            (self._folder / UNDER_WAY).unlink(missing_ok=True)
        except OSError as error:
            log.warning("The jobs named %s* may still be running: %s", self._prefix, error)
        if self._scratch:
            shutil.rmtree(self._scratch, ignore_errors=True)

    def _follow(
        self, tracked: _Tracked, queue: Sequence[_Queued]
    ) -> TrialResult | LearnerError | None:
        """Do what a training needs next, and return its attempt once that is over."""
        file = self._folder / f"{tracked.name.removeprefix(self._prefix)}.json"
        outcome = _read(file)
        if outcome and outcome.result and not outcome.result.timed_out:
            return outcome.attempt()
        same_folder = [x for x in queue if x.name.startswith(tracked.name.rpartition("-")[0] + "-")]
        if live := [each for each in same_folder if each.state not in ENDED]:
            self._await(tracked, live)
            return None
        state = next((each.state for each in same_folder if each.id == tracked.id), None)
        if tracked.id is None or state == "PREEMPTED":
            tracked.id = tracked.missed_at = None
            with self._patiently("sbatch"):
                self._submit(tracked, file)
            return None
        if state == "TIMEOUT":
            return failure(self._task, tracked.job)
        if outcome and state in ("COMPLETED", None):
            return outcome.attempt()
        tracked.missed_at = tracked.missed_at or time.monotonic()
        if state in ("COMPLETED", None) and time.monotonic() - tracked.missed_at < LATE_SECONDS:
            return None
        return self._lost(tracked, state)

    def _await(self, tracked: _Tracked, live: Sequence[_Queued]) -> None:
        for each in live:
            if each.name != tracked.name:  # left from before an edit, it would write in the folder
                with suppress(OSError):
                    _call("scancel", each.id)
            elif each.state == "PENDING" and not each.reason.startswith(USUAL_REASONS):
                if tracked.reason != each.reason:
                    log.warning("Slurm's job %s is waiting: %s", each.id, each.reason)
                tracked.reason = each.reason

    def _lost(self, tracked: _Tracked, state: str | None) -> LearnerError:
        how = f"as {state}" if state else "unseen"
        error = LearnerError(f"Slurm's job {tracked.id} ended {how} ({tracked.job.situation()})")
        output = self._folder / f"{tracked.id}_0_log.out"
        try:
            lines = _files.read_text(output, errors="replace").splitlines(keepends=True)
            error.trace = f"The last lines of {output}:\n{''.join(lines[-10:])}"
        except ValueError:
            error.trace = f"It left no {output}. Is that on a disk that the nodes share?\n"
        return error

    def _submit(self, tracked: _Tracked, file: Path) -> None:
        os.environ.setdefault("SUBMITIT_LOG_LEVEL", "NOCONFIG")  # or it would reset all logging
        import submitit

        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / UNDER_WAY).touch()
        file.unlink(missing_ok=True)
        executor = submitit.SlurmExecutor(self._folder)
        # Without srun, the signal by which submitit ends a job 90 seconds early reaches nothing.
        executor.update_parameters(
            job_name=tracked.name,
            time=None,
            wckey=None,
            use_srun=False,
            stderr_to_stdout=True,
            additional_parameters=self._slurm.for_sbatch(),
        )
        kept = {x: y for x, y in os.environ.items() if x.startswith(("SBATCH_", "SLURM_CONF"))}
        kept.pop("SBATCH_JOB_NAME", None)
        try:
            with submitit.helpers.clean_env():  # of the job that this driver may itself be
                os.environ.update(kept)
                job = executor.submit(_train, self._call, pickle.dumps([tracked.job]), str(file))
        except (
            submitit.core.utils.FailedJobError,
            submitit.core.utils.FailedSubmissionError,
        ) as no:
            raise OSError(str(no)) from None
        tracked.id = job.job_id
        self._news_at = time.monotonic()

    def _queue(self) -> list[_Queued]:
        """Return the run's jobs, with those that ended lately. Unlike sacct, it always works."""
        listed = _call("squeue", "--me", "--all", "--states=all", "--noheader", "-o", "%i|%T|%j|%r")
        lines = (line for line in listed.splitlines() if f"|{self._prefix}" in line)
        return [_Queued(*line.split("|", 3)) for line in lines]

    @contextmanager
    def _patiently(self, program: str) -> Iterator[None]:
        """Outlast a busy controller or a full quota. A first call that fails is a wrong setting."""
        try:
            yield
        except OSError as error:
            if program not in self._failing_since:
                raise ValueError(f"Slurm refused: {error}") from None
            since = self._failing_since[program]
            if since is None:
                log.warning("%s failed, and will be tried again: %s", program, error)
            is_quota = program == "sbatch" and any(each.id for each in self._tracked.values())
            if since is None or is_quota:
                self._failing_since[program] = time.monotonic()
            elif time.monotonic() - since > PATIENCE_SECONDS:
                raise
        else:
            self._failing_since[program] = None


def _train(call: Any, jobs: bytes, file: str) -> None:
    """This is the job. If Slurm ends it, it leaves no outcome."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # which submitit would ignore
    reply = call(jobs)
    ending = reply.error or next(iter(reply.attempts.values()))
    if isinstance(ending, TrialResult):
        outcome = _Outcome(Checkpointed(**structs.asdict(ending)))
    elif isinstance(ending, LearnerError):
        outcome = _Outcome(None, type(ending).__name__, str(ending), ending.trace)
    else:
        outcome = _Outcome(None, ValueError.__name__, str(ending))
    _files.replace(Path(file), msgspec.json.encode(outcome))


def _read(file: Path) -> _Outcome | None:
    try:
        return msgspec.json.decode(file.read_bytes(), type=_Outcome)
    except OSError, msgspec.DecodeError:
        return None


def _call(*arguments: str) -> str:
    """Run one of Slurm's programs, without the user's variables that would filter its jobs."""
    env = {x: y for x, y in os.environ.items() if not x.startswith(("SQUEUE_", "SCANCEL_"))}
    done = subprocess.run(arguments, env=env, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise OSError(done.stderr.strip())
    return done.stdout


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:10]
