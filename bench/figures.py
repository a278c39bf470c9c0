"""Measured figures: their targets, the saved run that they are held against, and their tables."""

import platform
import re
from pathlib import Path

import cpuinfo
import msgspec

from rewardsmith.kernels import ISA

SAVED = Path(__file__).with_name("saved.json")
PAGES = sorted((Path(__file__).parents[1] / "docs").glob("*.md"))
TABLE = re.compile(r"(<!-- (machine|test_\w+) -->\n).*?(<!-- end -->)", re.DOTALL)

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
        """Write the file, and each table between ``<!-- test_name -->`` and ``<!-- end -->``."""
        SAVED.write_bytes(msgspec.json.format(msgspec.json.encode(self), indent=1) + b"\n")
        texts = {table: markdown(figures) for table, figures in self.tables.items()}
        texts["machine"] = f"{self.machine}.\n"

        def fill(found):
            return found[1] + texts.get(found[2], "Not measured on this machine.\n") + found[3]

        for page in PAGES:
            page.write_text(TABLE.sub(fill, page.read_text("utf-8")), "utf-8")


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
