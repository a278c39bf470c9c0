"""Make the manual's replay and chart: ``python docs/media/make.py [DIR]``.

DIR holds the run of ``rewardsmith evolve --reward death_penalty=100``. If not, that is run first.
"""

import sys
from pathlib import Path

import rewardsmith as rs
from rewardsmith.runs import DATABASE

SPEED = 3
CHART_PIXELS = 1284  # twice the GIF's width, so it is sharp when shown at the same size


def make_pictures(report: rs.Report, folder: Path) -> None:
    report.write_gif(folder / "replay.gif", speed=SPEED)
    figure = report.figure()
    figure.savefig(folder / "learning.png", dpi=CHART_PIXELS / figure.get_figwidth())


if __name__ == "__main__":
    run = Path(sys.argv[1] if sys.argv[1:] else "runs/repair")
    if not (run / DATABASE).exists():
        rs.evolve(rs.skyline(rewards={"death_penalty": 100}), out=run)
    make_pictures(rs.Report(run), Path(__file__).parent)
