"""Seeing a run: one page that works offline, the rows behind its charts, and replays.

A run stores scores and rewards, not agents. So what an agent does is shown by training it again
under its recorded rewards, and only if that gives the recorded scores. A user's task is never run.
"""

from ._notebook import diagnosis_html, result_html
from ._report import Report, write_diagnosis
from ._rerun import Rerun

__all__ = ["Report", "Rerun", "diagnosis_html", "result_html", "write_diagnosis"]
