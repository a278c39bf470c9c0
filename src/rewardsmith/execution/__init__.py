"""Execution: jobs in, results out.

A job is a pure function of task, schedule and seed. So the back end that runs it, whether in turn,
on threads, in processes or on a cluster, never changes its bytes.
"""

from ._apart import call_apart
from ._job import BASELINE, Finished, Job, Round, Segment, job_name
from ._options import ExecutionOptions
from ._ray import RayExecutor
from ._runner import Runner
from ._slurm import Slurm, has_jobs_on_slurm
from ._threads import check_workers
from ._training import failure

__all__ = [
    "BASELINE",
    "ExecutionOptions",
    "Finished",
    "Job",
    "RayExecutor",
    "Round",
    "Runner",
    "Segment",
    "Slurm",
    "call_apart",
    "check_workers",
    "failure",
    "has_jobs_on_slurm",
    "job_name",
]
