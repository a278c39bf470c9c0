"""A training's ``VecEnv``, which is closed however the training ends."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Any

import gymnasium
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

from rewardsmith import _files
from rewardsmith._errors import LearnerError, explained

from ._shaped import ShapedEnv, Shaping

CLOSING_SECONDS = 5  # for the other environments, after one has failed


@contextmanager
def in_this_process(shaping: Shaping, count: int, seed: int) -> Iterator[Any]:
    with closing(DummyVecEnv([partial(_monitored, shaping)] * count)) as envs:
        yield envs


@contextmanager
def in_subprocesses(shaping: Shaping, count: int, seed: int) -> Iterator[Any]:
    """Give a ``SubprocVecEnv``, and raise here whatever one of its environments raises.

    Left to itself it reports only a broken pipe, and its ``close`` then waits for ever for
    replies that it has already read.
    """
    envs = SubprocVecEnv.__new__(SubprocVecEnv)  # to reach its processes if making it fails
    with tempfile.TemporaryDirectory(prefix="rewardsmith-") as folder:
        makers = [
            partial(_Reporting, shaping, f"seed {seed}, environment {at}", Path(folder, str(at)))
            for at in range(count)
        ]
        try:
            envs.__init__(makers)
            yield envs
        except BaseException as error:
            statuses = _stop(envs)
            if isinstance(error, EOFError | ConnectionError):
                _raise_cause(Path(folder), statuses, seed)
            raise
        envs.close()


def _monitored(shaping: Shaping) -> Any:
    return Monitor(ShapedEnv(shaping))


class _Reporting(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Leaves any error in a file, and ends its process."""

    def __init__(self, shaping: Shaping, situation: str, file: Path) -> None:
        self._situation, self._file = situation, file
        super().__init__(self._call(_monitored, shaping))

    def set_rewards(self, rewards: Mapping[str, float]) -> None:
        self._call(self.env.get_wrapper_attr("set_rewards"), rewards)

    def reset(self, **options: Any) -> Any:
        return self._call(self.env.reset, **options)

    def step(self, action: Any) -> Any:
        return self._call(self.env.step, action)

    def _call(self, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        try:
            with explained(lambda: self._situation):
                return function(*args, **kwargs)
        except (ValueError, LearnerError) as error:
            report = str(error), getattr(error, "trace", None)
            _files.replace(self._file, json.dumps(report).encode())
            raise SystemExit(1) from None


def _stop(envs: Any) -> list[int | None]:
    """End every process, and return the exit status of each that needed no force."""
    remotes, processes = getattr(envs, "remotes", ()), getattr(envs, "processes", ())
    for remote in remotes:
        with suppress(OSError):
            remote.send(("close", None))
    deadline = monotonic() + CLOSING_SECONDS
    for process in processes:
        process.join(max(deadline - monotonic(), 0))
    statuses = [process.exitcode for process in processes]
    for process in processes:
        process.kill()
        process.join()
    for remote in remotes:
        remote.close()
    envs.closed = True
    return statuses


def _raise_cause(folder: Path, statuses: list[int | None], seed: int) -> None:
    for at, status in enumerate(statuses):
        if (file := folder / str(at)).exists():
            message, trace = _files.read_json(file)
            if trace is None:
                raise ValueError(message) from None
            failure = LearnerError(message)
            failure.trace = trace
            raise failure from None
        if status:
            message = f"the process of environment {at} ended with status {status} (seed {seed})"
            raise LearnerError(message) from None
