"""Ratios against a peer, measured in one run and listed at its end."""

import time

import pytest

_RATIOS = pytest.StashKey[list[str]]()


def best_seconds(work, repeats=3, clock=time.perf_counter):
    """Return the shortest of several timings of `work()`."""
    timings = []
    for _ in range(repeats):
        start = clock()
        work()
        timings.append(clock() - start)
    return min(timings)


@pytest.fixture
def ratio(request, benchmark):
    """Record `ours / peer`, both rates in `unit`, and fail if it is below `target`."""

    def check(ours, peer, *, unit, target):
        benchmark.extra_info.update(ours=ours, peer=peer, unit=unit, ratio=ours / peer)
        line = f"{request.node.name}: {ours:,.4g} against {peer:,.4g} {unit}"
        line += f", {ours / peer:,.2f}x (target {target:g}x)"
        request.config.stash.setdefault(_RATIOS, []).append(line)
        assert ours / peer >= target, line

    return check


@pytest.fixture
def rate(request, benchmark):
    """Record a figure that has no peer."""

    def record(value, unit):
        benchmark.extra_info.update(value=value, unit=unit)
        line = f"{request.node.name}: {value:,.3g} {unit}"
        request.config.stash.setdefault(_RATIOS, []).append(line)

    return record


def pytest_terminal_summary(terminalreporter, config):
    if lines := config.stash.get(_RATIOS, []):
        terminalreporter.section("figures")
        terminalreporter.write_line("\n".join(lines))
