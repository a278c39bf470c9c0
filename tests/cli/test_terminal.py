"""Progress and the closing summary, on a terminal and piped."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from rich.text import Text

import rewardsmith as rs
from rewardsmith.cli import _display, _summary
from rewardsmith.execution import Job
from rewardsmith.tasks import TrialResult


@pytest.fixture
def terminal(monkeypatch):
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "80"}.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def pipe(monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)


def train_one_a_second(monkeypatch, count, ticks, n_recalled=0):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(_display, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    job, training = Job("validation", 1, rs.Table({}), 0), TrialResult(0.0, [], [], ticks=ticks)
    with _display.Display(total=150_000) as display:
        for number in range(n_recalled + count):
            clock.now += number >= n_recalled
            display.trained([(job, training)], recalled=number < n_recalled)


@pytest.mark.parametrize(
    ("ticks", "rate"), [(250, "250"), (2_500_000, "2.5 M"), (125_000_000, "125 M")]
)
def test_piped_progress_is_plain_lines_that_time_only_new_work(
    pipe, monkeypatch, capsys, ticks, rate
):
    train_one_a_second(monkeypatch, 15, ticks, n_recalled=149_000)
    assert capsys.readouterr() == (
        "",
        f"validation: 149,002/150,000 trainings, 0:16:38 left, {rate} ticks/s\n"
        f"validation: 149,012/150,000 trainings, 0:16:28 left, {rate} ticks/s\n",
    )


def test_a_terminal_gets_one_line_that_fits_and_is_then_erased(terminal, monkeypatch, capsys):
    train_one_a_second(monkeypatch, 10, 125_000_000, n_recalled=149_000)
    written = capsys.readouterr().err
    drawn = Text.from_ansi(written.rpartition("\n")[0].rpartition("\r")[2]).plain
    assert re.fullmatch(
        r". validation .* 149,010/150,000 trainings, 0:16:30 left, 125 M ticks/s", drawn
    )
    assert len(drawn) <= 80
    assert written.count("\n") == 1
    assert written.endswith("\x1b[2K")


@pytest.mark.parametrize("n_rewards", [4, 60])
def test_the_summary_fits_one_screen(terminal, capsys, n_rewards):
    def train(trial):
        trial.report(sum(trial.rewards.values()), success=trial.seed % 2)

    rewards = {f"[red]reward_{number}": 1.0 for number in range(n_rewards)}
    result = rs.evolve(rs.Task(train, rewards=rewards, generations=1), budget=200, workers=1)
    _summary.print_result(result, Path("runs", "report.html"))
    text = Text.from_ansi(capsys.readouterr().out).plain
    assert sum(-(-len(line) // 80) for line in text.splitlines()) <= 23
    assert re.match(r"Edit +raise \[red\]reward_\d+ from 1 to ", text)
    assert re.search(f"Verdict +{result.verdict.outcome}\n", text)
    assert ("[red]reward_3" if n_rewards == 4 else "--json") in text


def test_output_is_utf_8_where_the_system_would_choose_a_narrow_encoding(command):
    assert "→" in command("gridworld", env={"PYTHONIOENCODING": "cp1252"}).stdout
