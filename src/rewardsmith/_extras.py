"""Saying which extra to install, before the import that would fail."""

from importlib.util import find_spec


class MissingExtraError(ImportError, ValueError):
    """Also a ``ValueError``, so that the command gives the advice with no traceback."""


def require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        advice = f"in rewardsmith's clone, run pip install '.[{extra}]'"
        raise MissingExtraError(f"this needs {module}: {advice}", name=module)
