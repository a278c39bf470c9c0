"""Many steps of a vector environment as arrays, and reading terms from them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from ._episodes import Doubles, Indices
from ._terms import InfoKey, Reader, RewardPart, Step, paid_for

type Path = tuple[Any, ...]


class Entry(NamedTuple):
    """One key of ``info``, in many environments or on many steps."""

    values: NDArray[Any]
    is_given: NDArray[np.bool_]

    def absent(self, count: int) -> Entry:
        """Return the same key for steps that all lack it."""
        values = np.zeros_like(self.values, shape=(count, *self.values.shape[1:]))
        return Entry(values, np.zeros(count, np.bool_))


class EnvironmentNeeded(BaseException):
    """A term looked at ``step.env``. Like an interrupt, this gets past a term's own ``except``."""


class _NoEnvironment:
    """Stands for ``step.env``, since a vector environment holds no single ones."""

    def __getattribute__(self, name: str) -> NoReturn:
        raise EnvironmentNeeded


NO_ENVIRONMENT: Any = _NoEnvironment()


def entries(info: Mapping[Any, Any], n_envs: int, path: Path = ()) -> dict[Path, Entry]:
    """Copy a vector environment's ``info``, in which ``_key`` marks those that gave ``key``."""
    found: dict[Path, Entry] = {}
    for key, value in info.items():
        if isinstance(value, Mapping):
            found |= entries(value, n_envs, (*path, key))
        elif not (isinstance(key, str) and key.startswith("_") and key[1:] in info):
            mask = info.get(f"_{key}")
            is_given = np.ones(n_envs, np.bool_) if mask is None else np.array(mask, np.bool_)
            found[*path, key] = Entry(np.array(value), is_given)
    return found


class Steps:
    """Steps of any episodes, each along the first axis of every array.

    Attributes:
        fields: Those of a ``Step`` that come before ``info``.
    """

    def __init__(self, fields: Sequence[NDArray[Any]], info: Mapping[Path, Entry]) -> None:
        self.fields, self.info = fields, info

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Put steps end to end. A key of ``info`` is 0 wherever it was not given."""
        fields = zip(*(each.fields for each in parts), strict=True)
        info = {}
        for path, seen in {path: x for each in parts for path, x in each.info.items()}.items():
            given = (x.info.get(path) or seen.absent(len(x)) for x in parts)
            columns = zip(*given, strict=True)
            values, is_given = map(np.concatenate, columns)
            values[~is_given] = 0
            info[path] = Entry(values, is_given)
        return cls([np.concatenate(field) for field in fields], info)

    def __len__(self) -> int:
        return len(self.fields[0])

    def take(self, chosen: Indices) -> Steps:
        info = {path: Entry(*(x[chosen] for x in entry)) for path, entry in self.info.items()}
        return Steps([field.take(chosen, axis=0) for field in self.fields], info)

    def read(self, reader: Reader, *, vectorized: bool) -> Doubles:
        """Return a term of each step. Only if ``vectorized`` is a user's function given arrays."""
        if reader is paid_for:
            values = self._together.reward.reshape(len(self))
        elif vectorized or isinstance(reader, InfoKey | RewardPart):
            values = reader(self._together)
        else:
            values = list(map(float, map(reader, self.each)))
        return np.broadcast_to(np.asarray(values, np.float64), len(self))

    @cached_property
    def each(self) -> list[Step]:
        """The steps as a single environment would give them."""
        infos: list[dict[Any, Any]] = [{} for _ in range(len(self))]
        for path, (values, is_given) in self.info.items():
            given = np.flatnonzero(is_given)
            for at, value in zip(given.tolist(), _rows(values[given]), strict=True):
                _put(infos[at], path, value)
        before, actions, after, *rest = self.fields
        rows = zip(before, actions, after, *map(_rows, rest), infos, repeat(NO_ENVIRONMENT))
        return list(map(tuple.__new__, repeat(Step), rows))

    @cached_property
    def _together(self) -> Step:
        info: dict[Any, Any] = {}
        for path, entry in self.info.items():
            _put(info, path, entry.values)
        return Step._make((*self.fields, info, NO_ENVIRONMENT))


def _rows(array: NDArray[Any]) -> Iterable[Any]:
    return array.tolist() if array.ndim == 1 else array


def _put(info: dict[Any, Any], path: Path, value: object) -> None:
    for key in path[:-1]:
        info = info.setdefault(key, {})
    info[path[-1]] = value
