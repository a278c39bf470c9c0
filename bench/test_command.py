"""The command as users meet it: start-up, large trainings, large runs and Ctrl-C."""

import os
import signal
import subprocess
import sys
from typing import NamedTuple

import pytest

import rewardsmith as rs
from bench import bowl
from bench.conftest import best_seconds

resource = pytest.importorskip("resource")
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

# Linux's VmHWM starts anew at exec, whereas ru_maxrss would include this process's own peak.
WATCHED = """
import atexit, re, runpy
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
runpy.run_module("rewardsmith", run_name="__main__")
"""
TINY_TRAININGS = 'population = 4\nskill = "novice"\nhorizon = 8\n'
FEW, MANY = 20_000, 100_000  # both buy the most test seeds that any budget does


class Cost(NamedTuple):
    seconds: float  # of processor time
    megabytes: float
    printed: bytes


def children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("command")


@pytest.fixture(scope="module")
def python(folder):
    """Run Python with its bytecode cached, as it is after an ordinary installation."""
    caching = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/pyc"}

    def run(*words):
        words = [sys.executable, *words]
        return subprocess.run(words, cwd=folder, env=caching, check=True, capture_output=True)

    run("-m", "rewardsmith", "evolve", "--task", "hungry-thirsty", "--budget", "150")
    return run


@pytest.fixture(scope="module")
def command(python):
    def run(line):
        start = children_seconds()
        printed = python("-c", WATCHED, *line.split()).stdout
        return Cost(children_seconds() - start, int(printed.split()[-1]) / 1024, printed)

    return run


@pytest.mark.parametrize(
    ("work", "words"),
    [
        ("import rewardsmith", ["-c", "import rewardsmith"]),
        ("rewardsmith --help", ["-m", "rewardsmith", "--help"]),
        ("rewardsmith evolve --help", ["-m", "rewardsmith", "evolve", "--help"]),
    ],
    ids=["import", "help", "evolve-help"],
)
def test_start_up(benchmark, ratio, python, work, words):
    benchmark.pedantic(python, words)
    ours, numpy = (
        1000 * best_seconds(lambda each=each: python(*each), 10, children_seconds)
        for each in (words, ["-c", "import numpy"])
    )
    ratio(ours, numpy, unit="ms", work=f"`{work}`", against="`import numpy`", target=2)


def test_a_smoke_run(benchmark, rate, python, command):
    cost = benchmark.pedantic(command, ("evolve --preset smoke",), rounds=2, warmup_rounds=1)
    assert b"report.html" in cost.printed
    bare = "import rewardsmith.cli, rewardsmith as rs; rs.evolve(rs.skyline(), preset='smoke')"
    added = cost.seconds - best_seconds(lambda: python("-c", bare), clock=children_seconds)
    rate(cost.seconds, "s", work="a smoke run, with start-up and its report")
    rate(added, "s", work="of which its folder and report", target=1)
    rate(cost.megabytes, "MB", work="a smoke run's memory", target=150)


def test_a_large_population(benchmark, ratio, command):
    small = min(command("train --population 1000") for _ in range(2))
    large = benchmark.pedantic(command, ("train --population 10000",))
    labels = {"against": "population 1,000", "target": 10}
    ratio(large.seconds, small.seconds, unit="s", work="`train --population 10000`", **labels)
    ratio(large.megabytes, small.megabytes, unit="MB", work="that training's memory", **labels)


def test_a_run_of_100_000_trainings(benchmark, ratio, folder, command):
    """Time may grow as the trainings do, with a tenth to spare, and memory hardly at all."""
    (folder / "tiny.toml").write_text(TINY_TRAININGS)

    def use(budget):
        costs = {"evolve": command(f"evolve tiny.toml --budget {budget} --out {budget}")}
        for name in "stats", "report":
            costs[name] = command(f"{name} {budget}")
        costs["resume"] = command(f"resume {budget} --budget {budget + 200}")
        assert costs["stats"].printed.count(b'"meta_gen"') > 10
        return costs

    small, large = use(FEW), benchmark.pedantic(use, (MANY,))
    for name, cost in large.items():
        work, against = f"`{name}`, {MANY:,} trainings", f"{FEW:,}"
        ratio(cost.seconds, small[name].seconds, unit="s", work=work, against=against, target=5.5)
        work = f"`{name}`'s memory then"
        ratio(cost[1], small[name].megabytes, unit="MB", work=work, against=against, target=1.25)


@pytest.mark.parametrize(("n_rewards", "budget"), [(15, 30), (40, 300), (200, 300)])
def test_ask_and_tell(benchmark, rate, folder, command, n_rewards, budget):
    """Each ``ask`` is a new process, which replays the search so far. Here half has been told."""
    name = f"study-{n_rewards}"
    study = rs.Study(folder / name, bowl.rewards(n_rewards), budget=budget)
    bowl.work_on(study, budget // 2)
    asks, tells = [], []

    def turn():
        asks.append(command(f"ask {name}"))
        tells.append(command(f"tell {name} {asks[-1].printed.split()[1].decode()} --score 1"))

    benchmark.pedantic(turn, rounds=3)
    for verb, costs in ("ask", asks), ("tell", tells):
        work = f"`{verb}`, {n_rewards} rewards, a budget of {budget:,}"
        rate(min(costs).seconds, "s", work=work, target=1)


def test_ctrl_c(benchmark, rate, tmp_path):
    def stop():
        process.send_signal(signal.SIGINT)
        return process.wait()

    signal.signal(signal.SIGINT, signal.default_int_handler)  # in case a shell left it ignored
    words = [sys.executable, "-m", "rewardsmith", "evolve"]
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE) as process:
        process.stderr.readline()  # the first line of progress
        assert benchmark.pedantic(stop) == 130
    rate(
        benchmark.stats["min"],
        "s",
        work="from Ctrl-C to exit, on the clock",
        target=1,
        steady=False,
    )
