"""Execution: jobs in, results out.

A job is a pure function of task, schedule and seed. So the back end that runs it, whether in turn,
on threads, in processes or on a cluster, never changes its bytes.
"""

from ._job import BASELINE, Finished, Job, Round, Segment
from ._options import ExecutionOptions
from ._ray import RayExecutor
from ._runner import Runner
from ._threads import check_workers

__all__ = [
    "BASELINE",
    "ExecutionOptions",
    "Finished",
    "Job",
    "RayExecutor",
    "Round",
    "Runner",
    "Segment",
    "check_workers",
]
