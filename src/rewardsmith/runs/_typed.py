"""Plain data from a file, turned into the keywords that a function's annotations ask for."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import msgspec

from rewardsmith import _checks

WORDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
}


class Keyword(NamedTuple):
    annotation: Any
    default: Any


def keywords_of(function: Callable[..., Any]) -> dict[str, Keyword]:
    """Return the keywords of a function, or the fields of a dataclass or ``Struct``."""
    hints = get_type_hints(inspect.unwrap(function))
    parameters = inspect.signature(function).parameters
    return {name: Keyword(hints.get(name, Any), each.default) for name, each in parameters.items()}


def convert_all(
    table: Mapping[str, Any], keywords: Mapping[str, Keyword], prefix: str = ""
) -> dict[str, Any]:
    """Check and convert each value. An error names its key, after ``prefix``."""
    for key in table:
        _checks.choice("key", prefix + key, [prefix + name for name in keywords])
    return {key: _convert(prefix + key, value, *keywords[key]) for key, value in table.items()}


def _convert(key: str, value: Any, annotation: Any, default: Any = None) -> Any:
    is_union = get_origin(annotation) in (Union, UnionType)
    kinds = [x for x in (get_args(annotation) if is_union else [annotation]) if x is not NoneType]
    records = list(filter(_is_record, kinds))
    if isinstance(value, dict) and records:
        nearest = max(records, key=lambda kind: len(value.keys() & keywords_of(kind)))
        return _record(key, value, nearest, default)
    for kind in kinds:
        if isinstance(value, dict) and get_origin(kind) in (dict, Mapping):
            return {
                name: _convert(f"{key}.{name}", each, get_args(kind)[1])
                for name, each in value.items()
            }
        if isinstance(value, list) and _is_list(kind):
            items = (_convert(f"{key}[{at}]", x, get_args(kind)[0]) for at, x in enumerate(value))
            return list(items) if get_origin(kind) is list else tuple(items)
        if _is_list(kind):
            continue  # the value is not one
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError:
            continue
    wanted = " or ".join(dict.fromkeys(filter(None, map(_describe, kinds))))
    raise ValueError(f"{key} must be {wanted or annotation}, not {value!r:.80}")


def _record(key: str, table: Mapping[str, Any], kind: type, default: Any) -> Any:
    """Make a record from a table, which needs to name only what differs from ``default``."""
    fields = keywords_of(kind)
    kept = {name: getattr(default, name) for name in fields} if isinstance(default, kind) else {}
    fields |= {name: fields[name]._replace(default=each) for name, each in kept.items()}
    given = kept | convert_all(table, fields, f"{key}.")
    for name, field in fields.items():
        if name not in given and field.default is inspect.Parameter.empty:
            raise ValueError(f"the key {key}.{name} is missing")
    try:
        return kind(**given)
    except ValueError as error:
        raise ValueError(f"{key}: {error}") from None


def _is_record(kind: Any) -> bool:
    return dataclasses.is_dataclass(kind) or isinstance(kind, type(msgspec.Struct))


def _is_list(kind: Any) -> bool:
    return get_origin(kind) in (list, Sequence) or get_args(kind)[1:] == (...,)


def _describe(kind: Any) -> str | None:
    if _is_record(kind) or get_origin(kind) in (dict, Mapping):
        return "a table"
    if get_origin(kind) is Literal:
        return " or ".join(map(repr, get_args(kind)))
    return "a list" if _is_list(kind) else WORDS.get(kind)
