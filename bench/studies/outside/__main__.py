"""Run the three studies, and write their table to results.md beside this file.

    python -m bench.studies.outside FOLDER [--python TRAINERS_PYTHON] [--workers N]

The trainers' Python needs `pip install rl_zoo3 tensorboard highway-env "gymnasium[mujoco,box2d]"`.
The runs stay in FOLDER, and the same command goes on after an interruption.
"""

import argparse
import os
import sys
from pathlib import Path

import rewardsmith as rs
from rewardsmith.evidence import number
from rewardsmith.runs import DATABASE, StudyFile

HERE = Path(__file__).parent
STUDIES = "hopper", "highway", "lander"
HEADER = "study", "verdict", "hand-tuned", "tested", "margin", "seeds won", "trainings", "changes"


def run(name, folder, workers):
    if (folder / DATABASE).exists():
        return rs.resume(folder, workers=workers)
    study = StudyFile.load(HERE / f"{name}.toml")
    return rs.evolve(study.make_task(), out=folder, workers=workers, **study.search_keywords())


def row(name, result):
    verdict, rewards = result.verdict, result.settings.task.rewards
    changes = [
        f"`{each}` {rewards[each].value:g} to {rewards[each].rounded(value):g}"
        for each, value in result.constants.items()
        if value != rewards[each].value
    ]
    if not verdict.seeds:
        return [name, "no change found", "", "", "", "", str(result.trainings), "none"]
    margin, low, high = (number(x, "+") for x in (verdict.margin, verdict.low, verdict.high))
    return [
        name,
        verdict.outcome,
        number(verdict.baseline_mean),
        number(verdict.mean),
        f"{margin} ({low} to {high})",
        f"{round(verdict.won * verdict.seeds)} of {verdict.seeds}",
        str(result.trainings),
        ", ".join(changes) or "none",
    ]


def table(rows):
    lines = [HEADER, ["---"] * len(HEADER), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--python", type=Path, default=Path(sys.executable))
    parser.add_argument("--workers", type=int, default=1)
    given = parser.parse_args()
    os.environ["PATH"] = f"{given.python.absolute().parent}{os.pathsep}{os.environ['PATH']}"
    rows = []
    for name in STUDIES:
        rows.append(row(name, run(name, given.folder / name, given.workers)))
        (HERE / "results.md").write_text(table(rows), encoding="utf-8")
    print(table(rows), end="")


if __name__ == "__main__":
    main()
