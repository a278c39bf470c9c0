"""``stats`` and ``verify``."""

import sys

from typer import Exit

from . import _options as options


def stats(folder: options.RunFolder) -> None:
    """Print a run's meta-generations in their canonical bytes, as JSON Lines."""
    from rewardsmith.runs import Run

    with Run(folder) as run:
        run.check()
        sys.stdout.buffer.writelines(each.to_bytes() for each in run.stats)


def verify(
    folder: options.RunFolder, workers: options.Workers = None, as_json: options.Json = False
) -> None:
    """Recompute a run and compare the bytes. Exits with 1 at the first difference."""
    from rewardsmith import runs

    from ._display import Display

    with Display() as display:
        difference = runs.verify(folder, workers=workers, observers=[display])
    if as_json:
        options.print_json({"verified": difference is None, "difference": difference})
    else:
        print(
            f"Not verified: {difference}" if difference else f"Verified: {folder} repeats exactly."
        )
    if difference:
        raise Exit(1)
