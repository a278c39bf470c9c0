"""A run with the user in the middle of its loop, who asks for trainings and tells their results."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, cast

from rewardsmith import _checks
from rewardsmith._files import PathLike
from rewardsmith.envs import EXTERNAL
from rewardsmith.execution import Job
from rewardsmith.schedules import Reward
from rewardsmith.search import Experiment, Observer
from rewardsmith.tasks import BaseTask, ExternalTask, TrialResult
from rewardsmith.tasks.command import CommandTask

from ._database import DATABASE
from ._disk_store import DiskStore
from ._folder import TRIALS, created, locked
from ._handouts import count_failure, hand_out, next_free, pending, untold, wall_seconds
from ._keywords import keywords_of
from ._loop import experiment_of
from ._planning import plan_run
from ._reader import Run
from ._result import Result
from ._resume import edit_of, extension_of, task_of
from ._study_file import STUDY, StudyFile
from ._told import Named, Numbers, curves_of

WAIT_SECONDS = 600  # for other processes' turns
NAMES_SHOWN = 5
TASK_KEYWORDS = [*keywords_of(ExternalTask)]
RUN_DEFAULTS = StudyFile().search_keywords()


@dataclass(frozen=True)
class StudyJob:
    """One training to run.

    Attributes:
        name: What to tell its result under.
        seed: For all of the learner's randomness; 0 <= seed < 2**31.
        command: If the study has a command, a line for a POSIX shell that runs this training.
        dir: The folder in which that command leaves its log.
    """

    name: str
    seed: int
    rewards: dict[str, float]
    settings: dict[str, float]
    command: str | None = None
    dir: Path | None = None


class Study:
    """A search for those who launch trainings in their own way: ``ask`` for one, and ``tell``.

    It makes the run in ``path``, or reopens it. All its state is there, so any number of processes
    may share it, over any length of time. What is given on reopening must be as it was.

    Args:
        rewards: The hand-tuned values by name, as plain numbers or as ``Reward``s.
        task: A ``CommandTask`` in their place. Jobs then hold its command, and ``tell`` reads logs.
        keywords: ``budget`` (30), ``preset``, ``seed``, ``search``, ``width`` and ``warm_start``
            as for ``evolve``, and ``settings``, ``direction``, ``objective``, ``guards``,
            ``deterministic`` (False) and ``check_score`` as for ``Task``. ``generations`` (20) is
            how many scores are kept.

    Raises:
        ValueError: A setting is wrong, or differs from that of the run in ``path``.
    """

    def __init__(
        self,
        path: PathLike,
        rewards: Mapping[str, float | Reward] | None = None,
        *,
        task: ExternalTask | None = None,
        **keywords: Any,
    ) -> None:
        self.path = Path(path).absolute()
        self._experiment: Experiment | None = None  # as far as it has been replayed
        self._n_stages = 0
        self._observers: list[Observer] = []
        given = {key: x for key, x in (keywords | {"rewards": rewards}).items() if x is not None}
        of_the_run = {key: given.pop(key) for key in RUN_DEFAULTS if key in given}
        for key in given:
            _checks.choice("keyword", key, [*RUN_DEFAULTS, *TASK_KEYWORDS])
        if task is not None and (given or not isinstance(task, ExternalTask)):
            raise ValueError("give a study either rewards and their keywords, or a CommandTask")
        if not (self.path / DATABASE).exists() and self._create(task, given, of_the_run):
            return
        self._check(task, given, of_the_run)

    def ask(
        self,
        *,
        again: str | None = None,
        lost_after: float | None = None,
        accept_edit: bool = False,
    ) -> StudyJob | None:
        """Hand out a training; None if the run is over, or waits for those that are ``pending``.

        Args:
            again: The name of a pending job that was lost, to hand out once more.
            lost_after: Seconds after which any pending job counts as lost.
            accept_edit: Go on although a file of the study's command has changed.

        Raises:
            ValueError: The scores show that the learner pins its seed, or are the shaped return.
        """
        if lost_after is not None:
            _checks.finite("lost_after", lost_after, 0)
        with self._turn() as (store, task):
            missing = self._advance(store, task)
            if missing and (edit := edit_of(store.run, task, accept_edit)):
                store.add_edit(edit)
            run = store.run
            job = next_free(run, missing, lost_after) if again is None else untold(run, again)
            if job is None:
                return None
            if isinstance(task, CommandTask):  # an earlier attempt's log must not be read
                task.trial(job.schedule, job.seed, job.name, self.path / TRIALS).dir  # noqa: B018
            hand_out(store, job)
            return self._shown(task, job)

    def tell(
        self,
        name: str | StudyJob,
        scores: Numbers | None = None,
        *,
        terms: Named | None = None,
        metrics: Named | None = None,
        failed: bool = False,
    ) -> None:
        """Take a job's result, in any order. With a command, its log is read if none is given.

        Args:
            scores: The true measure through the training, at any even pace, or just the last one.
                None is a score that was not measured. One that is not finite fails the training.
            terms: Each reward's unweighted total in an episode, by name and in the same form.
            metrics: Other numbers to keep, likewise.
            failed: The training crashed. It is handed out once more, and then counts as failed.

        Raises:
            ValueError: The job is unknown or already told, or a value is wrong. Nothing is stored.
            LearnerError: The hand-tuned rewards failed twice, and have never finished.
        """
        name = name.name if isinstance(name, StudyJob) else name
        if _checks.flag("failed", failed) and scores is not None:
            raise ValueError("tell either scores or failed=True, not both")
        with Run(self.path) as run:  # a long log is read before taking a turn
            job, task = untold(run, name), _task_of(run)
        result = None if failed else self._result_of(task, job, scores, terms, metrics)
        with self._turn() as (store, task):
            untold(store.run, name)
            if result and result.lack and not any(store.run.bodies("trainings")):
                raise ValueError(f"{result.lack} ({job.situation()})")
            if result := result or count_failure(store, task, job):
                store.put(store.records_of([(job, result)]))

    @property
    def pending(self) -> list[StudyJob]:
        """The jobs that have been handed out, and not yet told."""
        with Run(self.path) as run:
            task = _task_of(run)
            return [self._shown(task, job) for job, _ in pending(run)]

    @property
    def is_finished(self) -> bool:
        """Whether the run needs no more trainings."""
        with self._turn() as (store, task):
            return not self._advance(store, task)

    def result(self) -> Result:
        """Return the answer and its verdict, or raise a ``ValueError`` that says what is left."""
        with self._turn() as (store, task):
            is_finished = not self._advance(store, task)
        with Run(self.path) as run:
            if is_finished:
                return run.result()
            waits = [
                f"{job.name} (out for {timedelta(seconds=round(max(time.time() - since, 0)))})"
                for job, since in pending(run)
            ]
        advice = "ask for its next training"
        if waits:
            advice = (
                f"it waits for {', '.join(waits[:NAMES_SHOWN])}. Ask again for one that is lost"
            )
        raise ValueError(f"the study in {self.path} has not finished: {advice}")

    def extend(self, budget: int) -> None:
        """Raise the run's total of trainings. It searches on, and is tested on new seeds."""
        with self._turn() as (store, task):
            self._advance(store, task)
        with self._turn() as (store, task):
            if stage := extension_of(store.run, task, budget):
                store.add_stage(stage)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_experiment": None, "_observers": []}

    def _create(
        self, task: ExternalTask | None, of_the_task: dict[str, Any], of_the_run: dict[str, Any]
    ) -> bool:
        """Make the run, unless another process is first."""
        if task is None and "rewards" not in of_the_task:
            raise ValueError(f"there is no study in {self.path}. To start one, give its rewards")
        planned = plan_run(task or ExternalTask(**of_the_task), **RUN_DEFAULTS | of_the_run)
        try:
            with created(self.path, planned.settings, planned.stage, planned.study, WAIT_SECONDS):
                return True
        except ValueError:
            if (self.path / DATABASE).exists():
                return False
            raise

    def _check(
        self, task: ExternalTask | None, of_the_task: dict[str, Any], of_the_run: dict[str, Any]
    ) -> None:
        """Refuse to reopen the run with other settings."""
        with Run(self.path) as run:
            stored, budgets = _task_of(run), [stage.budget for stage in run.stages]
            if of_the_task:
                keywords = stored.keywords()
                keywords |= {"rewards": stored.rewards} | of_the_task
                task = type(stored)(**keywords)
            run.settings.check_task(task or stored)
        if not of_the_run:
            return
        began = StudyFile.load(self.path / STUDY).search_keywords()
        if of_the_run.get("budget") in budgets:  # of its first part, or of an extension
            of_the_run = of_the_run | {"budget": began["budget"]}
        asked = plan_run(stored, **began | of_the_run).study.search_keywords()
        for key in (key for key in of_the_run if (asked[key] or None) != (began[key] or None)):
            was, remedy = (
                (budgets[-1], "extend it") if key == "budget" else (began[key], "keep that")
            )
            raise ValueError(
                f"the study in {self.path} has {key} {was!r}, not {of_the_run[key]!r}: {remedy}, "
                "or choose another folder"
            )

    @contextmanager
    def _turn(self) -> Iterator[tuple[DiskStore, ExternalTask]]:
        """Hold the run. All that is put in the store is on disk before anyone else has a turn."""
        with locked(self.path, WAIT_SECONDS), Run(self.path) as run:
            try:
                with DiskStore(run, wall_seconds(run)) as store:
                    self._observers[:] = [store]
                    yield store, _task_of(run)
            except BaseException:
                self._experiment = None
                raise

    def _advance(self, store: DiskStore, task: ExternalTask) -> list[Job]:
        """Feed the search all that has been told, and return the jobs that it still waits for."""
        run = store.run
        if run.is_finished:
            return []
        stages = run.stages
        if self._experiment is None or len(stages) != self._n_stages:
            self._experiment = experiment_of(task, run.settings, stages, self._observers)
            self._n_stages = len(stages)
        while round := self._experiment.ask():
            told = {job.number: result for job, result in store.recall(round.jobs)}
            if missing := [job for job in round.jobs if job.number not in told]:
                return missing
            self._experiment.tell([told[job.number] for job in round.jobs])
        return []

    def _shown(self, task: ExternalTask, job: Job) -> StudyJob:
        trial = task.trial(job.schedule, job.seed)
        known = job.name, job.seed, trial.rewards, trial.settings
        if not isinstance(task, CommandTask):
            return StudyJob(*known)
        folder = self.path / TRIALS / job.name
        line = task.job_line(trial.rewards | trial.settings, job.seed, folder)
        return StudyJob(*known, line, folder)

    def _result_of(
        self,
        task: ExternalTask,
        job: Job,
        scores: Numbers | None,
        terms: Named | None,
        metrics: Named | None,
    ) -> TrialResult:
        trial = task.trial(job.schedule, job.seed)
        if scores is not None:
            told = scores, {} if terms is None else terms, {} if metrics is None else metrics
            curves = curves_of(*told, trial.rewards, task.generations)
        elif isinstance(task, CommandTask) and terms is None and metrics is None:
            curves = task.read(self.path / TRIALS / job.name, trial.rewards)
        else:
            raise ValueError(f"tell the scores of {job.name}, or that it failed")
        task.replay(trial, curves)
        return task.record(trial)


def first_command(task: BaseTask, folder: Path, **keywords: Any) -> str | None:
    """Return a shell's line for a run's first training, into ``folder``, if it has a command."""
    if not isinstance(task, CommandTask):
        return None
    _, settings, stage, _ = plan_run(task, **keywords)
    round = experiment_of(task, settings, [stage]).ask()
    assert round is not None
    trial = task.trial(round.jobs[0].schedule, round.jobs[0].seed)
    return task.shell_line(trial.rewards | trial.settings, trial.seed, folder.absolute())


def _task_of(run: Run) -> ExternalTask:
    if run.settings.task.kind not in EXTERNAL:
        raise ValueError(f"the run in {run.path} trains by itself, so it is no study: resume it")
    return cast(ExternalTask, task_of(run, None))
