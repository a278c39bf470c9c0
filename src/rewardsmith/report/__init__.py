"""Seeing a run: one page that works offline, the rows behind its charts, and replays.

A run stores scores and rewards, not agents. So what an agent does is shown by training it again
under its recorded rewards, and only if that gives the recorded scores. A user's task is never run.
"""

from ._notebook import result_html
from ._replays import replay_of
from ._report import PAGE, Report

__all__ = ["PAGE", "Report", "replay_of", "result_html"]
