"""A task made from a training command."""

import copy
import os
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

import msgspec

from rewardsmith import _checks, _files
from rewardsmith._errors import LearnerError
from rewardsmith._files import PathLike
from rewardsmith.schedules import Reward

from .._curves import Curves
from .._external import GENERATIONS, ExternalTask
from .._task import WORKER_VARIABLE, BaseTask, TaskSpec
from .._trial import Trial
from . import _process, _watched
from ._log import Log, compiled
from ._template import Command, Template, filled, word_of, words_of

FINISHED = ".finished"  # in a training's folder: what its command finished with
UNFINISHED = ".unfinished"  # there, until a command that the user launched has ended well
VISIBLE_GPUS = "CUDA_VISIBLE_DEVICES"


class CommandTask(ExternalTask):
    """A trainer that is only a command. Each training runs it, and reads the log that it leaves.

    Args:
        run: The program and its arguments, with ``{seed}``, the training's folder as ``{dir}``, and
            ``{rewards}``, ``{rewards.NAME}`` or ``{rewards_json}``. No shell is involved.
        score: The true measure's tag, column or key; in printed text, a pattern with one group.
        each_reward: The arguments that ``{rewards}`` becomes, for each ``{name}`` and ``{value}``.
        json_key: A reward's key in ``{rewards_json}``.
        log: ``"tensorboard"``, ``"stdout"``, or the name of a file anywhere under ``{dir}``.
        step: The column or key that orders a CSV or JSON log, if its rows' order does not.
        terms: The tag of each reward's unweighted total: one with ``{name}``, or a mapping.
        weighted_terms: The same, if the totals are logged already multiplied by the rewards.
        metrics: The tags of other numbers to keep, by name.
        done: A pattern that the command prints once it has finished. Its exit status then counts
            for nothing, and it is ended if it is still there a minute later.
        env: Variables to set, which take the same placeholders.
        root: The folder that relative paths start from, and ``{root}``; by default the current one.
        cwd: Where the command starts. ``"{dir}"`` suits one that logs to its working folder.
        gpus: This machine's GPUs, of which each worker gets one. It is also the default of workers.
        watch: Files, folders or patterns whose edit stops a run, besides those that ``run`` names.
        generations: How many points of each curve are kept.

    The other arguments are those of ``Task``. ``{settings.NAME}`` is a setting's value.
    """

    kind = "command"

    def __init__(
        self,
        run: Sequence[Any],
        *,
        rewards: Mapping[str, float | Reward],
        score: str,
        each_reward: Sequence[str] = ("--{name}={value}",),
        json_key: str = "{name}",
        log: str = "tensorboard",
        step: str | None = None,
        terms: str | Mapping[str, str] | None = None,
        weighted_terms: str | Mapping[str, str] | None = None,
        metrics: Mapping[str, str] | None = None,
        done: str | None = None,
        env: Mapping[str, Any] | None = None,
        root: PathLike = ".",
        cwd: str = "{root}",
        gpus: Sequence[int | str] = (),
        watch: Sequence[str] = (),
        timeout: float | None = None,
        settings: Mapping[str, float | Reward] | None = None,
        generations: int = GENERATIONS,
        direction: Literal["max", "min"] = "max",
        objective: str = "late_mean",
        guards: Mapping[str, Literal["max", "min"]] | None = None,
        deterministic: bool = False,
        check_score: bool = True,
    ) -> None:
        self._template = template = Template(run, each_reward, json_key, env or {}, cwd)
        self._log = Log(log, score, step, terms, weighted_terms, metrics or {})
        super().__init__(
            rewards=rewards,
            settings=settings,
            generations=generations,
            direction=direction,
            objective=objective,
            guards=guards,
            deterministic=deterministic,
            check_score=check_score,
        )
        self.timeout = _checks.seconds("timeout", timeout)
        self.root = Path(word_of("root", root)).expanduser().absolute()
        self.gpus = [int(each) if each.isdecimal() else each for each in words_of("gpus", gpus)]
        self._watch = words_of("watch", watch)
        self._done = None if done is None else compiled(word_of("done", done))
        self._sources: dict[str, str] = {}  # their digests as the run began
        if "dir" not in template.placeholders and not self._log.is_output:
            raise ValueError(
                'the command has no {dir} to write its log in. Pass it one, set cwd = "{dir}", '
                'or read what it prints with log = "stdout"'
            )
        for name in self.guards.keys() - self._log.metrics.keys():
            raise ValueError(f"the guard {name} needs its tag in the log, among metrics")
        self._keywords = {
            "run": template.run,
            "each_reward": template.each_reward,
            "json_key": json_key,
            "env": list(template.env.items()),  # so that one more is a change of the task
            "cwd": template.cwd,
            "log": log,
            "score": score,
            "step": step,
            "terms": dict(terms) if isinstance(terms, Mapping) else terms,
            "weighted_terms": dict(x) if isinstance(x := weighted_terms, Mapping) else x,
            "metrics": self._log.metrics,
        }

    @classmethod
    def keywords_in(cls, spec: TaskSpec) -> dict[str, Any]:
        own: dict[str, Any] = spec.options["command"] | spec.options["setup"]
        return own | {"env": dict(own["env"])} | super().keywords_in(spec)

    def options(self) -> dict[str, Any]:
        """Both parts are nested, so that a report, which is for sharing, shows neither."""
        setup = {
            "root": str(self.root),
            "gpus": self.gpus,
            "watch": self._watch,
            "timeout": self.timeout,
            "done": self._done and self._done.pattern,
        }
        return super().options() | {"command": self._keywords, "setup": setup}

    def declare(self, settings: Mapping[str, Reward]) -> None:
        super().declare(settings)
        self._check()

    def with_rewards(self, values: Mapping[str, float | Reward]) -> Self:
        changed = super().with_rewards(values)
        changed._check()
        return changed

    @property
    def needs_a_process(self) -> bool:
        """A worker outlives a run that is killed, for long enough to end the command."""
        return True

    def code(self) -> dict[str, str]:
        template = self._template
        words = [
            filled(x, {"root": str(self.root)}) for x in (*template.run, *template.env.values())
        ]
        return _watched.digests(self._start, words, [str(self.root / x) for x in self._watch])

    def on(self, device: str) -> Self:
        """Return the task as it is now, which notices a later edit of its sources."""
        placed = copy.copy(BaseTask.on(self, device))
        if not self.root.is_dir():
            raise ValueError(f"the command's root, {self.root}, is not a folder")
        for pattern in self._watch:
            if not any(_watched.matching(self.root, [pattern])):
                raise ValueError(f"watch names {pattern}, and there is no such file")
        placed._sources = {x: y for x, y in self.code().items() if x.endswith(_watched.SOURCES)}
        return placed

    def as_arguments(self, values: Mapping[str, float]) -> list[str]:
        """Return the arguments that set these values; a variable that does comes as NAME=VALUE."""
        return list(self._template.carrying(values, *self.split(values)))

    def command(self, values: Mapping[str, float], seed: int, folder: Path) -> Command:
        """Return a training's command. Rewards that are left out keep their hand-tuned values."""
        worker = int(os.environ.get(WORKER_VARIABLE, 0))
        own = {"seed": seed, "dir": folder, "root": self.root, "worker": worker}
        command = self._template.fill(*self.split(values), own)
        if self.gpus:
            command.env[VISIBLE_GPUS] = _visible(self.gpus[worker % len(self.gpus)])
        return command

    def shell_line(self, values: Mapping[str, float], seed: int, folder: Path) -> str:
        """Return that command for a POSIX shell, with a folder for its log."""
        return f"mkdir -p {shlex.quote(str(folder))} && {self.command(values, seed, folder)}"

    def job_line(self, values: Mapping[str, float], seed: int, folder: Path) -> str:
        """Return a line that leaves what ``read`` needs in a folder that is already there."""
        output, mark = (shlex.quote(str(folder / x)) for x in (_process.OUTPUT, UNFINISHED))
        line = str(self.command(values, seed, folder)) + f" > {output} 2>&1" * self._log.is_output
        return line if self._done else f"touch {mark} && {line} && rm -f {mark}"

    def read(self, folder: PathLike, rewards: Mapping[str, float] | None = None) -> Curves:
        """Return a finished training's ``scores``, unweighted ``terms`` and ``metrics``.

        Each curve has a number or None for each generation. Nothing is run. ``lack`` names a term
        or metric that the log does not have, if any.

        Args:
            folder: The training's folder, or the log itself.
            rewards: Those that it trained on, where they were not the hand-tuned ones.

        Raises:
            ValueError: There is no log, it cannot be read, or it lacks the score.
        """
        if not Path(folder).exists():
            raise ValueError(f"there is no folder {folder}")
        if Path(folder, UNFINISHED).exists():
            raise ValueError(f"the command that trains in {folder} has failed, or has not ended")
        return self._log.read(Path(folder), self.split(rewards or {})[0], self.generations)

    def read_all(self, folder: PathLike) -> tuple[list[Curves], dict[Path, str]]:
        """Return each training on the hand-tuned rewards that logged its terms under a folder.

        A training is a folder with a log, or the one above if the score and the terms lie apart.
        Also return the cause for each folder that is left out.

        Raises:
            ValueError: There is no such training.
        """
        root, first_cause = Path(folder), ""
        places = self._log.folders(root) if root.is_dir() else [root]
        while True:
            found, refused = [], {}
            for place in places:
                try:
                    curves = self.read(place)
                    if curves.lack:
                        raise ValueError(curves.lack)
                    found.append(curves)
                except ValueError as error:
                    refused[place] = str(error)
            if found:
                return found, refused
            first_cause = first_cause or f"{places[0]}: {refused[places[0]]}"
            if places == [root]:
                raise ValueError(first_cause)
            places = sorted({each if each == root else each.parent for each in places})

    @property
    def logs_terms(self) -> bool:
        """Whether it was told where the log has the terms."""
        return bool(self._keywords["terms"] or self._keywords["weighted_terms"])

    def learn(self, trials: Sequence[Trial]) -> Sequence[Curves]:
        return [self._learn_one(trial) for trial in trials]

    def _learn_one(self, trial: Trial) -> Curves:
        values = trial.rewards | trial.settings
        receipt = msgspec.json.encode([trial.seed, values, self._unedited_sources()])
        curves = self._left_finished(trial, receipt)
        if curves is None:
            command = self.command(values, trial.seed, trial.dir)
            try:
                _process.run(command, trial.dir, self._done)
                (trial.dir / FINISHED).write_bytes(receipt)
                curves = self._log.read(trial.dir, trial.rewards, self.generations)
            except LearnerError as error:
                lines = _process.tail(trial.dir / _process.OUTPUT).splitlines()
                shown = "".join(f"  {line}\n" for line in lines[-_process.TAIL_LINES :])
                error.trace = f"The command was:\n  {command}\n"
                error.trace += (
                    shown and f"The last lines of {trial.dir / _process.OUTPUT}:\n{shown}"
                )
                error.args = (f"{error} (in {trial.name}, seed {trial.seed})",)
                raise
        self.replay(trial, curves)
        return curves

    def _left_finished(self, trial: Trial, receipt: bytes) -> Curves | None:
        """Return the training if it finished, although its run was killed before storing it."""
        if folder := trial.earlier_dir:
            _process.end_all(folder)
            with suppress(ValueError):
                if _files.read_bytes(folder / FINISHED) == receipt:
                    return self._log.read(folder, trial.rewards, self.generations)
        return None

    def _unedited_sources(self) -> dict[str, str]:
        """Each training reads the script anew, so an edit would reach a run that is under way."""
        now = self.code() if self._sources else {}
        for name, digest in self._sources.items():
            if now.get(name, digest) != digest:
                raise ValueError(
                    f"{name} has changed since the run began. Undo that and resume, or resume "
                    "with --accept-edit if it leaves the scores as they were"
                )
        return self._sources

    def _check(self) -> None:
        rewards, settings = self.split({})
        moving = {name for name, each in self.rewards.items() if not each.is_fixed}
        self._template.check(rewards, settings, moving)
        self._log.check(rewards)

    @property
    def _start(self) -> Path:
        """Where the command's relative paths start, unless that is each training's own folder."""
        cwd = filled(self._template.cwd, {"root": str(self.root)})
        return self.root if "{" in cwd else self.root / cwd


def _visible(gpu: int | str) -> str:
    """A number counts among the GPUs that this process was given, as it does for CUDA."""
    given = os.environ.get(VISIBLE_GPUS)
    if given is None or isinstance(gpu, str):
        return str(gpu)
    names = list(filter(None, given.split(",")))
    if gpu >= len(names):
        raise ValueError(f"gpus has {gpu}, but counts from 0 within {VISIBLE_GPUS}={given}")
    return names[gpu].strip()
