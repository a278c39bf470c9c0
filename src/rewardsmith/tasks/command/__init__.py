"""A trainer that is only a command: its rewards go in as arguments, and its log comes out."""

from ._task import CommandTask

__all__ = ["CommandTask"]
