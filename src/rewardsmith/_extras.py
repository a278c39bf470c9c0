"""Saying which extra to install, before the import that would fail."""

from importlib.util import find_spec


def require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        advice = f"in rewardsmith's clone, run pip install '.[{extra}]'"
        raise ImportError(f"this needs {module}: {advice}", name=module)
