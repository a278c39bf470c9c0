"""Finding a training's log in its folder, and reading its curves."""

import csv
import difflib
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path, PurePath
from typing import Literal

from rewardsmith import _checks
from rewardsmith._errors import SetupError

from .._curves import Curve, Curves
from ._events import event_points
from ._process import OUTPUT
from ._text import Point, json_rows, printed_points, row_points, table_names, table_rows

type Tags = str | Mapping[str, str]  # one with {name} in it, or each name's own
type Format = Literal["events", "table", "json", "printed"]

STDOUT = "stdout"
PATTERNS = {"tensorboard": "*tfevents*", STDOUT: OUTPUT}
FORMATS: dict[str, Format] = dict.fromkeys((".csv", ".tsv"), "table")
FORMATS |= dict.fromkeys((".jsonl", ".ndjson", ".json"), "json")
N_NEAREST = 8
N_NAMES_READ = 200_000  # points or rows, to find the names that a log does have
NUMBERS = re.compile(r"(\d+)")


class Log:
    """The arguments are those of ``CommandTask``."""

    def __init__(
        self,
        log: str,
        score: str,
        step: str | None,
        terms: Tags | None,
        weighted_terms: Tags | None,
        metrics: Mapping[str, str],
    ) -> None:
        self._pattern = PATTERNS.get(_text("log", log).lower(), log.removeprefix("{dir}/"))
        path = PurePath(self._pattern)
        if path.anchor or ".." in path.parts or "{" in self._pattern or not path.name:
            raise ValueError(
                f'log must be "tensorboard", "stdout" or a file under {{dir}}, not {log!r}'
            )
        by_suffix = FORMATS.get(path.suffix.lower(), "printed")
        self._format: Format = "events" if "tfevents" in path.name else by_suffix
        if step is not None and self._format not in ("table", "json"):
            raise ValueError("step names a column or a key, so it needs a log in CSV or JSON")
        if terms is not None and weighted_terms is not None:
            raise ValueError("give terms or weighted_terms, not both")
        self._score, self._step = _text("score", score), step and _text("step", step)
        self._is_weighted = weighted_terms is not None
        self._terms = weighted_terms if terms is None else terms
        if not isinstance(self._terms, str):
            self._terms = _tags("terms", self._terms or {})
        elif "{name}" not in self._terms:
            raise ValueError(f"the terms' tag needs {{name}}, for each reward's: {self._terms!r}")
        self.metrics = _tags("metrics", metrics)

    @property
    def is_output(self) -> bool:
        return self._pattern == OUTPUT

    def check(self, rewards: Collection[str]) -> None:
        terms = self._term_tags(rewards)
        for name in terms:
            _checks.choice("reward among the terms", name, rewards)
        tags = [self._score, *terms.values(), *self.metrics.values()]
        for tag in tags if self._format == "printed" else ():
            if compiled(tag).groups != 1:
                raise ValueError(
                    f"in printed text a tag is a pattern with one group around the number, such "
                    f"as 'success: (\\S+)', not {tag!r}"
                )

    def read(self, folder: Path, rewards: Mapping[str, float], generations: int) -> Curves:
        """Read the log under a folder, or else that very file, of a training on these rewards.

        Raises:
            SetupError: There is no log, it cannot be read, or it lacks the score.
        """
        files, terms = self._files(folder), self._term_tags(rewards)
        series = {
            tag: _Series(tag) for tag in (self._score, *terms.values(), *self.metrics.values())
        }
        for file in files:
            try:
                for tag, step, value in self._points(file, series):
                    series[tag].add(file, step, value)
            except (ValueError, OSError, csv.Error) as error:
                raise SetupError(f"cannot read {file.name}: {error}") from None
        score = series[self._score]
        if not score.files:
            raise SetupError(self._lack(files, self._score))
        for each in series.values():
            self._check_one_training(each, folder)
        scores = score.curve.by_generation(generations, score.curve)
        if score.has_diverged:
            return Curves([*scores[:-1], math.nan], {}, {})

        def curves(tags: Mapping[str, str]) -> dict[str, list[float | None]]:
            logged = {name: series[tag].curve for name, tag in tags.items()}
            return {name: x.by_generation(generations, score.curve) for name, x in logged.items()}

        needed = list(self.metrics.values())
        # A trainer need not log every term, so one that follows the pattern is enough.
        if not (isinstance(self._terms, str) and any(series[x].files for x in terms.values())):
            needed += [tag for name, tag in terms.items() if rewards[name]]
        lack = next((self._lack(files, tag) for tag in needed if not series[tag].files), "")
        totals = curves(terms)
        if self._is_weighted:
            totals = {
                name: [x if x is None else x / rewards[name] for x in each]
                for name, each in totals.items()
                if rewards[name]
            }
        return Curves(scores, totals, curves(self.metrics), lack)

    def folders(self, root: Path) -> list[Path]:
        """Return each folder, at any depth, in which the log's name leads to a file."""
        depth = sum(part != "**" for part in PurePath(self._pattern).parts)
        return sorted({each.parents[depth - 1] for each in self._matches(root.rglob)}) or [root]

    def _matches(self, glob: Callable[[str], Iterable[Path]]) -> list[Path]:
        # Of a file and a link to it, as Weights & Biases makes, the file comes last and stays.
        matches = sorted(glob(self._pattern), key=Path.is_symlink)[::-1]
        return list({each.resolve(): each for each in matches if each.is_file()}.values())

    def _term_tags(self, rewards: Iterable[str]) -> Mapping[str, str]:
        if not isinstance(self._terms, str):
            return self._terms or {}
        as_tag = re.escape if self._format == "printed" else str
        return {name: self._terms.replace("{name}", as_tag(name)) for name in rewards}

    def _files(self, folder: Path) -> list[Path]:
        """Return the log's files in the order of their writing, as far as their names tell it."""
        if folder.is_file():
            return [folder]
        files = self._matches(folder.glob if self.is_output else folder.rglob)
        if not files:
            names = [x.name for x in islice(folder.rglob("*"), 1000) if x.is_file()]
            raise SetupError(
                f"the training's folder has no {self._pattern}. The command must write its log "
                f"under {{dir}}, and not return before it has trained{_among(self._pattern, names)}"
            )
        # An event file's name begins with the time.
        parts = (lambda x: (x.name, str(x))) if self._format == "events" else (lambda x: (str(x),))
        return sorted(files, key=lambda file: list(map(_in_natural_order, parts(file))))

    def _points(self, file: Path, tags: Collection[str]) -> Iterator[Point]:
        if self._format == "events":
            return event_points(file, tags)
        if self._format == "printed":
            return printed_points(file, tags)
        cells = {*tags, self._step or self._score}
        is_table = self._format == "table"
        rows = table_rows(file, self._score, cells) if is_table else json_rows(file, cells)
        return row_points(rows, self._score, self._step)

    def _lack(self, files: Sequence[Path], tag: str) -> str:
        names: list[str] = []
        for file in files:
            if self._format == "events":
                names += {each[0] for each in islice(event_points(file, None), N_NAMES_READ)}
            elif self._format == "json":
                names += {x for _, row in islice(json_rows(file, None), N_NAMES_READ) for x in row}
            elif self._format == "table":
                names += table_names(file)
        return f"the log has no number for {tag!r}{_among(tag, names)}"

    def _check_one_training(self, series: _Series, folder: Path) -> None:
        """Files in numbered or dated folders go on from each other. Others are other curves."""
        if len(series.files) < 2:
            return
        is_events = self._format == "events"
        places = {NUMBERS.sub("0", str(x.parent if is_events else x)): x for x in series.files}
        if len(places) > 1 or not (is_events or self._step):
            first, second, *_ = places.values() if len(places) > 1 else series.files
            other_way = ", or give its step" * (len(places) == 1 and self._format != "printed")
            raise SetupError(
                f"both {first.relative_to(folder)} and {second.relative_to(folder)} have "
                f"{series.tag!r}. Name one as the log, with * for what varies{other_way}"
            )


class _Series:
    """One tag's finite numbers, and the files that they came from."""

    def __init__(self, tag: str) -> None:
        self.tag = tag
        self.curve = Curve()
        self.files: list[Path] = []
        self._gap = self._longest_gap = 0

    def add(self, file: Path, step: float, value: float) -> None:
        if not self.files or file is not self.files[-1]:
            self.files.append(file)
            self.curve.forget_from(step)
        if not math.isfinite(value):
            self._gap += 1
            return
        if self._gap:
            self._longest_gap = max(self._longest_gap, self._gap) if self.curve else 0
            self._gap = 0
        self.curve.add(step, value)

    @property
    def has_diverged(self) -> bool:
        """Trainers also write NaN for "not measured", so only an unusually long last run counts."""
        return self._gap > self._longest_gap or not self.curve


def compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern, re.MULTILINE)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None


def _among(wanted: str, names: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(wanted, sorted({*names} - {wanted, ""}), N_NEAREST, 0)
    return f". The nearest that it has are {', '.join(map(repr, nearest))}" if nearest else ""


def _in_natural_order(name: str) -> list[str | int]:
    return [int(part) if at % 2 else part for at, part in enumerate(NUMBERS.split(name))]


def _text(key: str, given: object) -> str:
    if not (isinstance(given, str) and given):
        raise ValueError(f"{key} must be text, not {_checks.brief(given)}")
    return given


def _tags(key: str, given: object) -> dict[str, str]:
    if not isinstance(given, Mapping):
        raise ValueError(f"{key} must map names to tags, not {_checks.brief(given)}")
    return {_text(key, name): _text(f"{key}.{name}", tag) for name, tag in given.items()}
