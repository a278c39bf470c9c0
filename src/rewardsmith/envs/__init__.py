"""The built-in worlds. Each folder holds one, with its task and its part of the report."""

from ._built_in import BuiltInTask, Section
from ._catalogue import BUILT_IN, EXTERNAL, current_versions, find_task, restore_task

__all__ = [
    "BUILT_IN",
    "EXTERNAL",
    "BuiltInTask",
    "Section",
    "current_versions",
    "find_task",
    "restore_task",
]
