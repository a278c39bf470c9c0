"""A user's task, loaded from the Python file that makes it."""

import copy
from pathlib import Path

from rewardsmith import _checks
from rewardsmith._errors import explained

from ._source import SourceModule
from ._task import BaseTask


def load_task(source: str) -> BaseTask:
    """Run the file of ``FILE.py:NAME`` as a module, and return its task of that name."""
    file, _, name = source.rpartition(":")
    if not file.endswith(".py"):
        raise ValueError(f"a task in a file is given as FILE.py:NAME, not {source!r}")
    path = Path(file).expanduser().resolve()
    if not path.is_file():
        raise ValueError(f"there is no file {file}")
    with explained(lambda: f"while {file} was loaded"):
        text = SourceModule.read(path)
        module = text.run()
    tasks = {each: value for each, value in vars(module).items() if isinstance(value, BaseTask)}
    if not tasks:
        raise ValueError(f"{file} makes no rewardsmith task at its top level")
    task = copy.copy(tasks[_checks.choice(f"task in {file}", name, tasks)])
    task.source = f"{path}:{name}"
    task.module = text
    return task
