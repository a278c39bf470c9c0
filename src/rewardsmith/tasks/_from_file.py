"""A user's task, loaded from the Python file that makes it."""

import importlib.util
import sys
from pathlib import Path

from rewardsmith import _checks

from ._user import Task


def load_task(source: str) -> Task:
    """Run the file of ``FILE.py:NAME`` as a module, and return its task of that name."""
    file, _, name = source.rpartition(":")
    path = Path(file).resolve()
    spec = importlib.util.spec_from_file_location(f"rewardsmith_task_{path.stem}", path)
    if not (spec and spec.loader):
        raise ValueError(f"a task in a file is given as FILE.py:NAME, not {source!r}")
    if not path.is_file():
        raise ValueError(f"there is no file {file}")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    sys.path.insert(0, str(path.parent))  # as `python FILE.py` does, for its own imports
    spec.loader.exec_module(module)
    tasks = {each: value for each, value in vars(module).items() if isinstance(value, Task)}
    if not tasks:
        raise ValueError(f"{file} makes no rewardsmith.Task at its top level")
    task = tasks[_checks.choice(f"task in {file}", name, tasks)]
    task.source = f"{path}:{name}"
    return task
