"""Runs: ``evolve`` and ``compare``, and keeping, reading, resuming and verifying what they do.

A search is a function of its seed and its trainings. So a run stores trainings, not the search's
state, and resuming replays the search over them until it reaches one that is missing.
"""

from ._compare import compare
from ._database import DATABASE, FORMAT_VERSION
from ._diagnose import DIAGNOSIS_SEEDS, diagnose
from ._diagnosis import Diagnosis, Finding
from ._edits import EDGE, at_an_edge, changes_in, in_words, to_paste
from ._evolve import evolve
from ._folder import PAGE, REPLAY
from ._format import CONTROLLER, Candidate, Entry, Settings
from ._notes import plain_zeros
from ._reader import Run
from ._replay import median_seed, replay_file
from ._result import Result
from ._resume import resume
from ._study import Study, StudyJob, first_command
from ._study_file import STUDY, StudyFile
from ._survey import Brief, Survey, evenly
from ._verify import verify
from ._warm_start import mean_rewards

__all__ = [
    "CONTROLLER",
    "DATABASE",
    "DIAGNOSIS_SEEDS",
    "EDGE",
    "FORMAT_VERSION",
    "PAGE",
    "REPLAY",
    "STUDY",
    "Brief",
    "Candidate",
    "Diagnosis",
    "Entry",
    "Finding",
    "Result",
    "Run",
    "Settings",
    "Study",
    "StudyFile",
    "StudyJob",
    "Survey",
    "at_an_edge",
    "changes_in",
    "compare",
    "diagnose",
    "evenly",
    "evolve",
    "first_command",
    "in_words",
    "mean_rewards",
    "median_seed",
    "plain_zeros",
    "replay_file",
    "resume",
    "to_paste",
    "verify",
]
