"""A look at the hand-tuned rewards, for the price of a few trainings or of none."""

from collections.abc import Sequence
from concurrent.futures import Executor
from itertools import islice
from pathlib import Path

from rewardsmith import _checks
from rewardsmith._files import PathLike
from rewardsmith.execution import BASELINE, ExecutionOptions, Job, Round, Runner, Slurm
from rewardsmith.search import Observer
from rewardsmith.tasks import BaseTask, Stream, TrialResult, seeds_from
from rewardsmith.tasks.command import CommandTask

from ._database import DATABASE
from ._diagnosis import Diagnosis
from ._folder import TRIALS
from ._reader import Run
from ._survey import Survey
from ._warm_start import paths_of

DIAGNOSIS_SEEDS = 3
MAX_SEEDS = 1000
DIAGNOSIS_KEY = 0xD1A6
NO_TERMS = (
    "a diagnosis needs each reward's term, and none was logged: give terms= to report(), or terms "
    "or weighted_terms in [command]"
)


def diagnose(
    task: BaseTask | None = None,
    *,
    logs: PathLike | Sequence[PathLike] | None = None,
    seeds: int | None = None,
    seed: int = 7,
    workers: int | None = None,
    device: str = "cpu",
    cluster: str | Slurm | None = None,
    executor: Executor | None = None,
    out: PathLike | None = None,
    observers: Sequence[Observer] = (),
) -> Diagnosis:
    """Train on the hand-tuned rewards, and name the terms that look dead, dominant or opposed.

    Args:
        task: One that logs its terms. It may be left out if ``logs`` is a run's folder.
        logs: Trainings that already ran, to read in place of new ones: a run's folder, or for a
            ``CommandTask`` any folders that hold its logs. Nothing is run.
        seeds: How many trainings to spend; 3 by default.
        out: A folder for the trainings' files. A command that has finished there is not run again.

    The other arguments are those of ``evolve``.

    Raises:
        ValueError: No terms were logged, or the logs cannot be read.
    """
    paths = [Path(each) for each in paths_of(logs)]
    notes: list[str] = []
    if paths and seeds is not None:
        raise ValueError("give seeds or logs, not both")
    for path in (each for each in paths if not each.exists()):
        raise ValueError(f"there is no folder {path}")
    if stored := list(filter(None, map(_run_at, paths))):
        if paths[1:]:
            raise ValueError(f"{stored[0]} holds a run, which is diagnosed by itself")
        with Run(stored[0]) as run:
            spec, trainings = run.settings.task, Survey(run).baselines()
        if task and task.hand_tuned != {name: x.value for name, x in spec.rewards.items()}:
            raise ValueError(f"the run in {stored[0]} has other hand-tuned rewards than this task")
    elif not isinstance(task, BaseTask):
        raise ValueError("a diagnosis needs a task or its study file, unless the logs are a run's")
    elif isinstance(task, CommandTask) and not task.logs_terms:
        raise ValueError(NO_TERMS)
    elif paths:
        spec, (trainings, notes) = task.spec(), _read(task, paths)
    else:
        options = ExecutionOptions(workers, device, cluster, executor)
        count = _checks.whole("seeds", DIAGNOSIS_SEEDS if seeds is None else seeds, 1, MAX_SEEDS)
        drawn = islice(seeds_from(Stream.SEARCH, _checks.seed(seed), DIAGNOSIS_KEY), count)
        jobs = [Job("diagnosis", BASELINE, task.baseline, x, at) for at, x in enumerate(drawn)]
        folder = None if out is None else Path(out, TRIALS)
        spec, trainings = task.spec(), _train(options.place(task), jobs, options, folder, observers)
    if all(each.objective is None for each in trainings):
        raise ValueError(
            "no training on the hand-tuned rewards has finished with a finite score. If they "
            "diverge, look for a weight that is far too large"
        )
    if diagnosis := Diagnosis.of(spec, trainings, notes):
        return diagnosis
    raise ValueError(NO_TERMS)


def _run_at(path: Path) -> Path | None:
    """A run's trainings had many different rewards, which only its database tells apart."""
    places = [path, path.absolute().parent] if path.name in (TRIALS, DATABASE) else [path]
    return next((each for each in places if (each / DATABASE).is_file()), None)


def _train(
    task: BaseTask,
    jobs: Sequence[Job],
    options: ExecutionOptions,
    folder: Path | None,
    observers: Sequence[Observer],
) -> list[TrialResult]:
    results: dict[int, TrialResult] = {}
    for observer in observers:
        observer.began(task)
    with options.connected() as options, Runner(task, options, folder) as runner:
        for finished in filter(None, runner.run(Round(jobs))):
            results |= {job.number: result for job, result in finished}
            for observer in observers:
                observer.trained(finished, False)
            if any(each.objective is not None and not each.terms for _, each in finished):
                raise ValueError(NO_TERMS)  # now, and not some hours later
    return [results[number] for number in sorted(results)]


def _read(task: BaseTask, paths: Sequence[Path]) -> tuple[list[TrialResult], list[str]]:
    if not isinstance(task, CommandTask):
        raise ValueError(
            f"there is no run in {paths[0]}, and other logs are read only for a command, whose "
            "study file says where the score and the terms are"
        )
    trainings, notes = [], ["The logs are taken to be of trainings on the hand-tuned rewards."]
    for path in paths:
        found, refused = task.read_all(path)
        notes += [f"{each.name} is left out: {cause}." for each, cause in refused.items()]
        for curves in found:
            task.replay(trial := task.trial(task.baseline, 0), curves)
            trainings.append(task.record(trial))
    return trainings, notes
