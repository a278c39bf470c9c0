"""Parts of neat-python's interface that have no counterpart here."""

from typing import NoReturn

from ..files import STAY


class Refused:
    """An attribute that can be neither read nor set, and says what to do instead."""

    def __init__(self, advice: str) -> None:
        self._advice = advice

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> Refused:
        return self if instance is None else self.__set__(instance, None)

    def __set__(self, instance: object, value: object) -> NoReturn:
        raise refusal(f"{type(instance).__name__}.{self._name}", self._advice)


def refusal(what: str, advice: str) -> ValueError:
    return ValueError(f"{what} is not supported by this engine: {advice}, or {STAY}")
