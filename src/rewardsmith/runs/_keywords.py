"""A file's table as the keywords of a function. msgspec converts each value to its annotation."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from typing import Any, get_type_hints

import msgspec

from rewardsmith import _checks

type Keywords = dict[str, tuple[Any, Any]]  # each one's annotation and default

WORDS = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "str": "text in quotes",
    "array": "a list",
    "object": "a table",
}


def keywords_of(function: Callable[..., Any]) -> Keywords:
    hints = get_type_hints(inspect.unwrap(vars(function).get("__init__", function)))
    parameters = inspect.signature(function).parameters
    return {name: (hints.get(name, Any), each.default) for name, each in parameters.items()}


def convert_all(table: Mapping[str, Any], keywords: Keywords, prefix: str = "") -> dict[str, Any]:
    """Check and convert each value. An error names its key, after ``prefix``."""
    for key in table:
        _checks.choice("key", prefix + key, [prefix + name for name in keywords])
    return {key: convert(prefix + key, value, *keywords[key]) for key, value in table.items()}


def convert(key: str, value: Any, annotation: Any, default: Any = None) -> Any:
    """A table for a record that has a default needs to name only what differs from that."""
    if isinstance(value, dict) and is_dataclass(default):
        fields = keywords_of(type(default))
        own = {name: (kind, getattr(default, name)) for name, (kind, _) in fields.items()}
        value = vars(default) | convert_all(value, own, f"{key}.")
    try:
        return msgspec.convert(value, annotation)
    except TypeError:  # a union that msgspec cannot tell apart, which the function itself checks
        return value
    except msgspec.ValidationError as error:
        if wanted := re.fullmatch(r"Expected `([a-z |]+)`, got `\w+`", str(error)):
            words = " or ".join(WORDS[each] for each in wanted[1].split(" | ") if each in WORDS)
            raise ValueError(f"{key} must be {words}, not {_checks.brief(value)}") from None
        raise ValueError(f"{key}: {error}".replace("`$", f"`{key}")) from None
