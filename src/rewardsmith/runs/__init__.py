"""Runs: ``evolve`` and ``compare``, and keeping, reading, resuming and verifying what they do.

A search is a function of its seed and its trainings. So a run stores trainings, not the search's
state, and resuming replays the search over them until it reaches one that is missing.
"""

from ._compare import compare
from ._database import DATABASE, FORMAT_VERSION
from ._edits import at_an_edge, in_words, to_paste
from ._evolve import evolve
from ._folder import PAGE, REPLAY
from ._format import CONTROLLER, Candidate, Entry, Settings
from ._notes import plain_zeros
from ._reader import Run
from ._result import Result
from ._resume import resume
from ._study import Study, StudyJob, first_command
from ._study_file import STUDY, StudyFile
from ._verify import verify

__all__ = [
    "CONTROLLER",
    "DATABASE",
    "FORMAT_VERSION",
    "PAGE",
    "REPLAY",
    "STUDY",
    "Candidate",
    "Entry",
    "Result",
    "Run",
    "Settings",
    "Study",
    "StudyFile",
    "StudyJob",
    "at_an_edge",
    "compare",
    "evolve",
    "first_command",
    "in_words",
    "plain_zeros",
    "resume",
    "to_paste",
    "verify",
]
