"""Seeing a run: one page that works offline, the rows behind its charts, and replays.

A run stores scores and rewards, not agents. So what an agent does is shown by training it again
under its recorded rewards, and only if that gives the recorded scores. A user's task is never run.
"""

from ._notebook import result_html
from ._report import Report
from ._rerun import Rerun

__all__ = ["Report", "Rerun", "result_html"]
