"""Saying which extra to install, before the import that would fail."""

from importlib.util import find_spec


def require(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise ImportError(f"this needs {module}: pip install 'rewardsmith[{extra}]'", name=module)
