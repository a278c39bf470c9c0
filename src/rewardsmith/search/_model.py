"""A language model as a search sees it. Asking one is left to the layer above."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct


class Message(Struct, frozen=True):
    role: str
    content: str


class Reply(Struct, frozen=True, omit_defaults=True):
    text: str
    is_cut_off: bool = False


class Exchange(Struct, frozen=True, omit_defaults=True):
    """A request, its reply, and why that held no usable program if it did not."""

    messages: list[Message]
    reply: Reply
    problem: str = ""


class Dialogue(NamedTuple):
    """The goal in words, and a function from a request's number and messages to its reply."""

    goal: str
    reply: Callable[[int, list[Message]], Reply]
