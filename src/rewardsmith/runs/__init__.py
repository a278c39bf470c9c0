"""Runs: starting a search, keeping it in a folder, and reading, resuming and verifying it.

A search is a function of its seed and its trainings. So a run stores trainings, not the search's
state, and resuming replays the search over them until it reaches one that is missing.
"""

from ._evolve import evolve, resume
from ._format import CONTROLLER, DATABASE, Candidate, Entry, Settings, Stage
from ._reader import Run
from ._result import Result
from ._sides import Sides
from ._study_file import STUDY, StudyFile
from ._verify import verify

__all__ = [
    "CONTROLLER",
    "DATABASE",
    "STUDY",
    "Candidate",
    "Entry",
    "Result",
    "Run",
    "Settings",
    "Sides",
    "Stage",
    "StudyFile",
    "evolve",
    "resume",
    "verify",
]
