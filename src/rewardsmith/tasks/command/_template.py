"""A command with placeholders, and the command of one training."""

import json
import os
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rewardsmith import _checks

# Other braces are the command's own, as in JSON and in Hydra's ${name}. {{name}} gives {name}.
PLACEHOLDER = re.compile(r"\{(\{\w+\})\}|(?<!\$)\{([A-Za-z_]\w*|(?:rewards?|settings)\.[^{}]+)\}")
ALL_REWARDS = "{rewards}"
OF_THE_TRAINING = "seed", "dir", "root", "worker"
SHELL_SYNTAX = {"|", "||", "&&", "&", ">", ">>", "2>", "2>&1", "&>", "<"}


class Command(NamedTuple):
    """What one training runs. ``env`` is added to this process's variables."""

    arguments: list[str]
    env: dict[str, str]
    cwd: Path

    def __str__(self) -> str:
        """Return it as a line for a POSIX shell."""
        variables = [f"{name}={shlex.quote(value)}" for name, value in self.env.items()]
        return " ".join(["cd", shlex.quote(str(self.cwd)), "&&", *variables, self.line])

    @property
    def line(self) -> str:
        return shlex.join(self.arguments)


class Template:
    """The arguments are those of ``CommandTask``."""

    def __init__(
        self,
        run: Sequence[object],
        each_reward: Sequence[object],
        json_key: str,
        env: Mapping[str, object],
        cwd: str,
    ) -> None:
        self.run = words_of("run", run)
        self.each_reward = words_of("each_reward", each_reward)
        self.json_key, self.cwd = word_of("json_key", json_key), word_of("cwd", cwd)
        if not isinstance(env, Mapping) or not all(str(name).isidentifier() for name in env):
            raise ValueError(f"env must map names of variables to values, not {_checks.brief(env)}")
        self.env = {name: word_of(f"env.{name}", value) for name, value in env.items()}
        if not self.run:
            raise ValueError("run is empty: give the program and its arguments")
        for word in SHELL_SYNTAX.intersection(self.run):
            raise ValueError(f"run goes through no shell, so {word} would be a mere argument")

    @property
    def placeholders(self) -> set[str]:
        return _placeholders([*self.run, *self.env.values(), self.cwd])

    def check(self, rewards: Collection[str], settings: Collection[str], moving: set[str]) -> None:
        """Refuse a command that would not get its seed, or any of the values that may move."""
        singles = {name: f"rewards.{name}" for name in rewards}
        singles |= {name: f"settings.{name}" for name in settings}
        used = self.placeholders
        _check_known(used, [*OF_THE_TRAINING, "rewards", "rewards_json", *singles.values()])
        _check_known(_placeholders(self.each_reward), ["name", "value"])
        _check_known(_placeholders([self.json_key]), ["name"])
        if "seed" not in used:
            raise ValueError(
                "the command has no {seed}. Without its own seed for each training, no test can "
                "tell a gain from luck"
            )
        inner = [word for word in self.run if word != ALL_REWARDS]
        if "rewards" in _placeholders([*inner, *self.env.values(), self.cwd]):
            raise ValueError(
                "{rewards} must be a whole argument of run. Within one, use {rewards.NAME} or "
                "{rewards_json}"
            )
        if "rewards" in used and "value" not in _placeholders(self.each_reward):
            raise ValueError("each_reward has no {value}, so the command would never get a reward")
        if "name" not in _placeholders([self.json_key]):
            raise ValueError("json_key has no {name}")
        at_once = rewards if used & {"rewards", "rewards_json"} else ()
        for name, single in singles.items():
            if name in moving and name not in at_once and single not in used:
                others = ", {rewards} or {rewards_json}" * (name in rewards)
                raise ValueError(f"the command would never get {name}: add {{{single}}}{others}")

    def fill(
        self, rewards: Mapping[str, float], settings: Mapping[str, float], own: Mapping[str, object]
    ) -> Command:
        """Return the command. ``own`` has the placeholders ``OF_THE_TRAINING``."""
        values = self._values(rewards, settings) | {key: str(x) for key, x in own.items()}
        arguments = [
            argument
            for word in self.run
            for argument in (self._each(rewards) if word == ALL_REWARDS else [filled(word, values)])
        ]
        arguments[0] = os.path.expanduser(arguments[0])  # noqa: PTH111 (a Path would drop "./")
        env = {name: filled(word, values) for name, word in self.env.items()}
        return Command(arguments, env, Path(values["root"], filled(self.cwd, values)))

    def carrying(
        self, names: Collection[str], rewards: Mapping[str, float], settings: Mapping[str, float]
    ) -> Iterator[str]:
        """Yield the arguments, and the variables as NAME=VALUE, that set the named values."""
        values = self._values(rewards, settings)
        named = {name: value for name, value in rewards.items() if name in names}
        wanted = {f"{kind}.{name}" for kind in ("rewards", "settings") for name in names}
        wanted |= {"rewards_json"} if named else set()
        words = [f"{name}={word}" for name, word in self.env.items()]
        for before, word in pairwise(["", *self.run]):
            words += word.split() if re.fullmatch(r"-l?c", before) else [word]  # as in bash -c
        for before, word in pairwise(["", *words]):
            if word == ALL_REWARDS:
                yield from self._each(named)
            elif wanted & _placeholders([word]):
                if word.startswith("{") and re.fullmatch(r"-[^={]+", before):
                    yield before
                yield filled(word, values)

    def _each(self, rewards: Mapping[str, float]) -> list[str]:
        return [
            filled(word, {"name": name, "value": digits(value)})
            for name, value in rewards.items()
            for word in self.each_reward
        ]

    def _values(
        self, rewards: Mapping[str, float], settings: Mapping[str, float]
    ) -> dict[str, str]:
        values = {f"rewards.{name}": digits(value) for name, value in rewards.items()}
        values |= {f"settings.{name}": digits(value) for name, value in settings.items()}
        pairs = (
            f"{json.dumps(filled(self.json_key, {'name': name}))}: {digits(value)}"
            for name, value in rewards.items()
        )
        return values | {"rewards_json": f"{{{', '.join(pairs)}}}"}


def digits(value: float) -> str:
    """Write a number exactly and in full: -1e-05 is an option to argparse, and text to YAML."""
    return np.format_float_positional(float(value), trim="0")


def filled(word: str, values: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: found[1] or values.get(found[2], found[0]), word)


def word_of(key: str, given: object) -> str:
    if isinstance(given, bool) or not isinstance(given, str | int | float | os.PathLike):
        raise ValueError(f"{key} takes text or numbers, not {_checks.brief(given)}")
    if "\0" in str(given):
        raise ValueError(f"{key} holds a null character, which no command can take")
    return str(given)


def words_of(key: str, given: object) -> list[str]:
    if isinstance(given, str) or not isinstance(given, Sequence):
        example = f", such as {json.dumps(given.split())}" if isinstance(given, str) else ""
        raise ValueError(f"{key} must be a list{example}, not {_checks.brief(given)}")
    return [word_of(key, each) for each in given]


def _placeholders(words: Sequence[str]) -> set[str]:
    return {found[2] for word in words for found in PLACEHOLDER.finditer(word) if found[2]}


def _check_known(used: set[str], known: Sequence[str]) -> None:
    for name in sorted(used):
        _checks.choice("placeholder", f"{{{name}}}", [f"{{{each}}}" for each in known])
