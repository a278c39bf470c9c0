"""A user's task, loaded from the Python file that makes it."""

import copy
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from rewardsmith import _checks
from rewardsmith._errors import explained
from rewardsmith.trial import BaseTask


def load_task(source: str) -> BaseTask:
    """Run the file of ``FILE.py:NAME`` as a module, and return its task of that name."""
    file, _, name = source.rpartition(":")
    if not file.endswith(".py"):
        raise ValueError(f"a task in a file is given as FILE.py:NAME, not {source!r}")
    path = Path(file).expanduser().resolve()
    if not path.is_file():
        raise ValueError(f"there is no file {file}")
    with explained(lambda: f"while {file} was loaded"):
        module = _run(path)
    tasks = {each: value for each, value in vars(module).items() if isinstance(value, BaseTask)}
    if not tasks:
        raise ValueError(f"{file} makes no rewardsmith task at its top level")
    task = copy.copy(tasks[_checks.choice(f"task in {file}", name, tasks)])
    task.source = f"{path}:{name}"
    return task


def _run(path: Path) -> ModuleType:
    """Import a file under its own name, by which workers and their children can import it too."""
    holder = sys.modules.get(path.stem)
    is_free = holder is None or getattr(holder, "__file__", None) == str(path)
    is_importable = is_free and "." not in path.stem
    name = path.stem if is_importable else f"rewardsmith_task_{path.stem.replace('.', '_')}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    # Its own imports are found as under `python FILE.py`, unless that would hide its namesake.
    sys.path.insert(0 if is_free else len(sys.path), str(path.parent))
    spec.loader.exec_module(module)
    if not is_importable:
        import cloudpickle  # type: ignore[import-untyped]

        cloudpickle.register_pickle_by_value(module)
    return module
