"""Measured figures: their targets, the saved run that they are held against, and their tables."""

import platform
import re
from pathlib import Path

import cpuinfo
import msgspec

from rewardsmith.kernels import ISA

SAVED = Path(__file__).with_name("saved.json")
PAGE = Path(__file__).parents[1] / "docs" / "speed.md"
TABLE = re.compile(r"(<!-- (machine|figures) -->\n).*?(<!-- end -->)", re.DOTALL)

# The page's main rows: each figure's `work`, and how it reads away from its own test file.
SHOWN = {
    "a whole training, to CartPole": "a training on Skyline Run, to CartPole",
    "a whole training, to Breakout's frames": "a training on Skyline Run, to PufferLib's Breakout",
    "a whole training of 50 generations, seed 7": "a training on Skyline Run, to neat-python",
    "a search of 300 trainings, avx512": "a search on Skyline Run, with AVX-512",
    "a search of 300 trainings, avx2": "a search on Skyline Run, with AVX2",
    "the README's first search on 2 threads": "the README's first search, on 2 threads",
    "`SkylineRun-v0`, no policy": "`SkylineRun-v0`, with no policy",
    "breeding and speciation, 150 genomes": "breeding 150 genomes, to neat-python",
    "solving XOR": "solving XOR, to neat-python",
    "a cart-pole world": "a cart-pole as a Numba world",
    "a Numba world: cart-pole": "that world's whole trainings",
    "`rs.train_q_learning`, 500 episodes in a 5 × 5 world": "Q-learning on a 5 × 5 grid",
    "a whole Hungry-Thirsty search of 10,000 trainings": "a Hungry-Thirsty search of 10,000",
    "`GymNeat`: CartPole, array terms": "`GymNeat` on CartPole",
    "`Study.ask` and `tell`, a budget of 30": "our own work in a study of 30",
    "a function, 15 rewards": "our overhead on a Python learner with 15 rewards",
    "`evolve`, 100,000 trainings": "a run of 100,000 tiny trainings",
    "`evolve`'s memory then": "that run's memory",
    "of which its folder and report": "a smoke run's folder and report",
    "`quick` on Ray": "a search on Skyline Run, on Ray",
}

TOLERANCE = 1.25  # how much worse than its saved value a figure may be, before that is a drop
COSTS = ("s", "ms", "µs", "MB", "cycles")  # of a figure in these units, less is better


class Figure(msgspec.Struct, omit_defaults=True):
    """One row of a table.

    Attributes:
        work: What was measured. It is unique within a test file.
        against: What gave ``peer``, the value in the same unit that ours is divided by.
        target: For that ratio or, with no peer, for the value. For a cost it is a ceiling.
        steady: If not, it varies too much between runs to be held against the saved one.
    """

    work: str
    value: float
    unit: str
    against: str = ""
    peer: float | None = None
    target: float | None = None
    steady: bool = True

    @property
    def result(self):
        return self.value / self.peer if self.peer else self.value

    @property
    def is_cost(self):
        return self.unit.split(" ")[0].rstrip(",") in COSTS

    def falls_short_of(self, bar, slack=1):
        return self.result > bar * slack if self.is_cost else self.result < bar / slack

    @property
    def is_missed(self):
        return self.target is not None and self.falls_short_of(self.target)

    def has_dropped_from(self, saved):
        return self.steady and self.falls_short_of(saved.result, TOLERANCE)

    def cells(self):
        row = dict.fromkeys(("work", "ours", "against", "ratio", "target"), "")
        row |= {"work": self.work, "ours": f"{rounded(self.value)} {self.unit}"}
        if self.peer:
            row["against"] = f"{self.against}: {rounded(self.peer)}".removeprefix(": ")
            row["ratio"] = f"{rounded(self.result)}×"
        if self.target is not None:
            bar = f"{'≤' if self.is_cost else '≥'} {self.target:g}{'×' if self.peer else ''}"
            row["target"] = f"**{bar}, missed**" if self.is_missed else bar
        return row


class Run(msgspec.Struct):
    """Figures from one machine, by the name of their test file."""

    machine: str
    tables: dict[str, list[Figure]] = {}

    @classmethod
    def here(cls):
        cpu = cpuinfo.get_cpu_info()
        return cls(
            f"{cpu.get('brand_raw')} (family {cpu.get('family')}, model {cpu.get('model')}), "
            f"{cpu['count']} cores, {ISA}, {platform.system()}, "
            f"Python {'.'.join(platform.python_version_tuple()[:2])}"
        )

    @classmethod
    def saved(cls):
        return msgspec.json.decode(SAVED.read_bytes(), type=cls)

    def find(self, table, work):
        return next((each for each in self.tables.get(table, []) if each.work == work), None)

    def update(self, fresh, whole):
        """Take a newer run's figures. The tables named in ``whole`` keep none of their old rows."""
        if fresh.machine != self.machine:
            self.machine, self.tables = fresh.machine, {}
        for table, figures in fresh.tables.items():
            kept = [] if table in whole else self.tables.get(table, [])
            self.tables[table] = list({each.work: each for each in kept + figures}.values())

    def save(self):
        """Write the file, and the page's table of the main figures and the missed targets."""
        SAVED.write_bytes(msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n")
        figures = [each for table in self.tables.values() for each in table]
        main = [
            msgspec.structs.replace(each, work=label)
            for work, label in SHOWN.items()
            for each in figures
            if each.work == work
        ]
        missed = [each for each in figures if each.is_missed and each.work not in SHOWN]
        texts = {"machine": f"{self.machine}.\n", "figures": markdown(main + missed)}
        page = TABLE.sub(lambda x: x[1] + texts[x[2]] + x[3], PAGE.read_text("utf-8"))
        PAGE.write_text(page, "utf-8")


def rounded(value):
    """Write three significant digits, with M for millions."""
    value = float(f"{value:.3g}")
    if value >= 1e6:
        return f"{value / 1e6:,g} M"
    return f"{value:,g}"


def markdown(figures):
    rows = [figure.cells() for figure in figures]
    columns = [column for column in rows[0] if any(row[column] for row in rows)]
    lines = [columns, ["---"] * len(columns), *([row[each] for each in columns] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
