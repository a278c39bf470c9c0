"""The fixtures that record figures, and what becomes of those when a test and the run end."""

import time

import msgspec
import pytest

from bench.figures import Figure, Run, markdown, rounded

# Work on one core is timed in processor time, which other programs disturb far less.
ONE_CORE = pytest.mark.benchmark(timer=time.process_time)

_RUN = pytest.StashKey[Run]()
_FIGURES = pytest.StashKey[list[Figure]]()
_INCOMPLETE = pytest.StashKey[set[str]]()


def best_seconds(work, repeats=3, clock=time.perf_counter):
    """Return the shortest of several timings of `work()`."""
    timings = []
    for _ in range(repeats):
        start = clock()
        work()
        timings.append(clock() - start)
    return min(timings)


def core_seconds(work, repeats=3):
    """Return the least processor time, to go with `ONE_CORE`."""
    return best_seconds(work, repeats, time.process_time)


@pytest.fixture
def rate(request, benchmark):
    """Record a figure; see `Figure`. The test fails at its end if that missed or dropped."""
    figures = request.node.stash.setdefault(_FIGURES, [])

    def record(value, unit, *, work=None, **comparison):
        untitled = f"{request.node.name}, figure {len(figures) + 1}"
        figures.append(Figure(work or untitled, float(value), unit, **comparison))
        benchmark.extra_info["figures"] = msgspec.to_builtins(figures)

    return record


@pytest.fixture
def ratio(rate):
    """Record `ours / peer`, both in `unit` and from this same run."""
    return lambda ours, peer, *, unit, **labels: rate(ours, unit, peer=float(peer), **labels)


def pytest_addoption(parser):
    parser.addoption(
        "--save-figures",
        action="store_true",
        help="make this the saved run, and rewrite the table of docs/speed.md from it",
    )


def pytest_configure(config):
    config.stash[_RUN] = Run.here()
    config.stash[_INCOMPLETE] = set()


def pytest_deselected(items):
    for item in items:
        item.config.stash[_INCOMPLETE].add(item.path.stem)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if not report.passed and not item.stash.get(_FIGURES, None):
        item.config.stash[_INCOMPLETE].add(item.path.stem)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """Judge a test's figures. A miss that the saved run has too is an expected failure."""
    try:
        yield
    except BaseException:
        item.stash[_FIGURES] = []  # they may be of work that went wrong
        raise
    run, saved, table = item.config.stash[_RUN], Run.saved(), item.path.stem
    compares = run.machine == saved.machine and not item.config.option.save_figures
    faults, known = [], []
    for figure in item.stash.get(_FIGURES, []):
        run.tables.setdefault(table, []).append(figure)
        before, found = saved.find(table, figure.work), f"{figure.work}: {rounded(figure.result)}"
        if before and compares and figure.has_dropped_from(before):
            faults.append(f"{found} is a drop from the saved {rounded(before.result)}")
        if figure.is_missed:
            listed = known if before and before.is_missed else faults
            listed.append(f"{found} misses its target of {figure.target:g}")
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)
    if known:
        pytest.xfail("\n".join(known))


def pytest_terminal_summary(terminalreporter, config):
    run, saved = config.stash[_RUN], Run.saved()
    for table, figures in run.tables.items():
        terminalreporter.section(table)
        terminalreporter.write(markdown(figures))
    if config.option.save_figures:
        picked = any("::" in each for each in config.args) or config.option.maxfail
        saved.update(run, whole=() if picked else run.tables.keys() - config.stash[_INCOMPLETE])
        saved.save()
    elif run.machine != saved.machine:
        terminalreporter.write_line(f"Not compared: the saved run is of {saved.machine}")
