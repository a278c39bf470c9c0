"""``stats`` and ``verify``."""

import sys

from typer import Exit

from . import _options as options
from ._own_code import MovedTask, own_code


def stats(folder: options.RunFolder) -> None:
    """Print each meta-generation of a run's search, as JSON Lines."""
    from rewardsmith.runs import Run

    with Run(folder) as run:
        run.check()
        sys.stdout.buffer.writelines(each.to_bytes() for each in run.stats)


def verify(
    folder: options.RunFolder,
    task: MovedTask = None,
    workers: options.Workers = None,
    device: options.Device = "cpu",
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Recompute a run and compare the bytes. Exits with 1 at the first difference."""
    from rewardsmith import runs

    from ._display import Display

    with own_code(), Display() as display:
        difference = runs.verify(
            folder, task=task, workers=workers, device=device, cluster=cluster, observers=[display]
        )
    with runs.Run(folder) as run:
        retrained = run.is_repeatable
    if as_json:
        options.print_json(
            {"verified": difference is None, "difference": difference, "retrained": retrained}
        )
    elif difference:
        print(f"Not verified: {difference}")
    elif retrained:
        print(f"Verified: {folder} repeats exactly.")
    else:
        print(
            f"Verified: {folder} follows from its stored scores. "
            "Its learner is not deterministic, so nothing was trained again."
        )
    if difference:
        raise Exit(1)
