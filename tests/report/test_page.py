"""The page of every kind of run, as text."""

import html
import math
import re
import shlex
import shutil
import signal
import statistics

import pytest

import rewardsmith as rs
from rewardsmith.envs import BUILT_IN, find_task
from rewardsmith.envs.skyline import SkylineTask
from rewardsmith.evidence import number
from rewardsmith.search import Observer
from tests.commands import LEARNS, calls, start, wait_until, write_study
from tests.report.pages import HOSTILE, Page, learner

SECTIONS = ["verdict", "effects", "learning", "schedule", "agents", "search", "settings"]


class StopAfter(Observer):
    def __init__(self, n_trainings, last_act=lambda: None):
        self.n_left, self.last_act = n_trainings, last_act

    def trained(self, *_):
        self.n_left -= 1
        if self.n_left == 0:
            self.last_act()
            raise KeyboardInterrupt


def small_task(**options):
    return rs.Task(learner, rewards={"weight": 1.0}, generations=4, period=1, **options)


def sections(page):
    return [each for each in page.ids if each in SECTIONS]


@pytest.mark.parametrize(
    ("run", "absent"),
    [("skyline_run", []), ("user_run", ["agents"]), ("grid_run", ["effects", "search"])],
)
def test_a_page_has_its_sections_and_the_verdict_and_points_nowhere_else(request, run, absent):
    result = request.getfixturevalue(run)
    page = Page.of(result.path)
    absent = absent + ["schedule"] * result.controller.is_constant
    assert sections(page) == [each for each in SECTIONS if each not in absent]
    assert result.verdict.advice in page.text
    assert number(result.verdict.margin, "+") in page.text
    assert result.verdict.checks.transfer.detail[1:] in page.text
    links = [value for name, value in page.attributes if name.endswith(("src", "href"))]
    assert all(link.startswith(("data:", "#")) for link in links)
    assert ("player" in page.ids, "policies" in page.ids) == (
        run == "skyline_run",
        run == "grid_run",
    )
    assert (HOSTILE in page.text) == (run != "grid_run")


def test_the_replay_is_of_the_median_seed_and_goes_as_far_as_was_recorded(skyline_run):
    report = rs.Report(skyline_run.path)
    margins = {row["seed"]: row["margin"] for row in report.tables["differences"]}
    assert margins[report.rerun.seed] == statistics.median_low(margins.values())
    at = skyline_run.sides.seeds.index(report.rerun.seed)
    for side, replay in report.replays.items():
        assert replay.outcome.max_px == max(getattr(skyline_run.sides, side)[at].scores)


@pytest.mark.parametrize("part", ["game", "engine"])
@pytest.mark.heavy
def test_another_version_loses_only_the_replay(skyline_run, monkeypatch, part):
    made_with = skyline_run.settings.versions[part]
    before = sections(Page.of(skyline_run.path))
    monkeypatch.setitem(BUILT_IN["skyline"].kind.versions, part, 99)
    page = Page.of(skyline_run.path)
    assert sections(page) == before
    assert "player" not in page.ids
    assert re.search(f"made with {part} version {made_with} .* is {part} version 99", page.text)


def test_a_run_of_another_search_version_keeps_its_replay(tmp_path, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("rewardsmith.runs._format.SEARCH_VERSION", 0)
        rs.evolve(rs.skyline(population=10), preset="smoke", out=tmp_path)
    page = Page.of(tmp_path)
    assert "player" in page.ids
    assert "search 0" in page.text
    assert "proves nothing" in page.text


def test_a_training_that_does_not_repeat_is_not_shown(skyline_run, monkeypatch):
    monkeypatch.setattr(SkylineTask, "level_for", lambda *_: rs.Level("flat", ("S..G", "####")))
    with pytest.raises(ValueError, match="does not give its recorded scores"):
        _ = rs.Report(skyline_run.path).replays


def test_a_replay_that_ends_otherwise_is_refused(skyline_run, monkeypatch):
    monkeypatch.setattr("rewardsmith.envs.skyline._replay.hold_of", lambda skill: 60)
    with pytest.raises(ValueError, match="not the recorded Outcome"):
        _ = rs.Report(skyline_run.path).replays


def test_a_users_task_file_is_never_run(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(
        "import rewardsmith as rs\nfrom tests.report.pages import learner\n"
        "task = rs.Task(learner, rewards={'weight': 1.0}, generations=2)\n"
    )
    rs.evolve(find_task(f"{file}:task"), preset="smoke", workers=1, out=tmp_path / "run")
    file.write_text("raise SystemExit('the task file was run')\n")
    page = Page.of(tmp_path / "run")
    assert "learning" in page.ids
    assert "mine.py:task" in page.text
    with pytest.raises(ValueError, match="not built in"):
        _ = rs.Report(tmp_path / "run").replays


@pytest.mark.parametrize(("n_trainings", "budget"), [(1, 30), (12, 30), (50, 400)])
def test_a_run_has_a_page_while_it_is_going_and_once_it_is_stopped(tmp_path, n_trainings, budget):
    pages, task = [], small_task(direction="min")
    stop = StopAfter(n_trainings, lambda: pages.append(Page.of(tmp_path)))
    with pytest.raises(KeyboardInterrupt):
        rs.evolve(task, budget=budget, workers=1, out=tmp_path, observers=[stop])
    going, stopped = pages[0], Page.of(tmp_path)
    assert "has no verdict yet" in going.text
    assert f"after {n_trainings} of at most {budget} trainings" in stopped.text
    assert sections(stopped) == ["verdict", *["effects"] * (n_trainings > 1), "search", "settings"]
    with rs.Run(tmp_path) as run:
        best = min(x.training.objective for _, x in run.trainings() if x.candidate >= 0)
    assert f"Best so far{number(best)}" in stopped.text


def test_a_run_that_another_process_holds_shows_its_trainings_so_far(tmp_path):
    study = write_study(tmp_path, "time.sleep(60 * (len(open('calls').readlines()) > 3))", LEARNS)
    with start(tmp_path, "evolve", study, "--out", "run") as process:
        try:
            wait_until(lambda: len(calls(tmp_path)) > 3)
            wait_until(lambda: rs.Report(tmp_path / "run").n_trainings == 3)
            assert "after 3 of at most 20 trainings" in Page.of(tmp_path / "run").text
            assert process.poll() is None
        finally:
            process.send_signal(signal.SIGINT)


@pytest.mark.heavy
def test_an_extension_shows_the_old_test_until_it_has_its_own(tmp_path):
    first = rs.evolve(small_task(), budget=20, workers=1, out=tmp_path)
    with pytest.raises(KeyboardInterrupt):
        rs.resume(tmp_path, task=small_task(), budget=60, workers=1, observers=[StopAfter(30)])
    assert "from before it was extended" in Page.of(tmp_path).text
    assert rs.Report(tmp_path).result.sides == first.sides
    second = rs.resume(tmp_path, task=small_task(), workers=1)
    rows = rs.Report(tmp_path).tables["differences"]
    assert statistics.fmean(row["margin"] for row in rows) == pytest.approx(second.verdict.margin)
    assert not {row["seed"] for row in rows} & set(first.sides.seeds)


def test_failed_trainings_are_counted_on_the_page(tmp_path):
    def fragile(trial):
        for _ in range(trial.generations):
            trial.report(math.nan if trial.seed % 3 == 0 else trial.rewards["a"])

    task = rs.Task(fragile, rewards={"a": 1e-9}, generations=3)
    verdict = rs.compare(task, {"a": 2e-9}, seeds=20, workers=1, out=tmp_path)
    assert verdict.failures > 0
    assert f"Failed trainings{verdict.failures:.0%}" in Page.of(tmp_path).text


@pytest.mark.heavy
def test_the_command_on_the_page_repeats_the_run(command, tmp_path):
    task = rs.skyline(skill="novice", population=10, period=3, rewards={"time_bonus": 0.125})
    result = rs.evolve(task, preset="smoke", seed=11, out=tmp_path)
    source = rs.Report(result.path).write().read_text(encoding="utf-8")
    _, *words = shlex.split(html.unescape(re.search('<pre id="repeat">(.*?)<', source)[1]))
    printed = command(*words).stdout
    again = tmp_path / re.search(r"Report +(.*).report\.html", printed)[1]
    assert again != result.path
    assert rs.Report(again).stats == result.stats
    assert "player" in Page((again / "report.html").read_text(encoding="utf-8")).ids


def test_a_run_with_only_its_database_is_repeated_by_verify(user_run, tmp_path):
    shutil.copy(user_run.path / "run.sqlite", tmp_path)
    page = Page.of(tmp_path)
    assert "rewardsmith evolve" not in page.text
    assert "rewardsmith verify ." in page.text


@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.heavy
def test_a_page_holds_no_local_path_and_follows_no_link(command, tmp_path, is_linked):
    (tmp_path / "mine.py").write_text(
        "import rewardsmith as rs\n"
        "def train(trial):\n"
        "    if trial.name == 'search-000005': open(__file__ + '.missing')\n"
        "    trial.report(trial.seed % 7)\n"
        "task = rs.Task(train, rewards={'a': 1}, generations=1)\n"
    )
    command("evolve", "--task", "mine.py:task", "--budget", 20, "--out", tmp_path / "run")
    if is_linked:
        (tmp_path / "private.txt").write_text("token = 'mock-1234'")
        (tmp_path / "run/study.toml").unlink()
        (tmp_path / "run/study.toml").symlink_to(tmp_path / "private.txt")
    source = rs.Report(tmp_path / "run").write().read_text(encoding="utf-8")
    assert "mine.py.missing" in source
    assert "mock-1234" not in source
    assert tmp_path.name not in source


def test_a_familys_replay_is_on_the_level_that_its_seed_drew(tmp_path):
    task = rs.skyline("generated:3:60", population=20, horizon=2)
    rs.compare(task, {"death_penalty": 10}, seeds=3, workers=1, out=tmp_path)
    report = rs.Report(tmp_path)
    assert report.replays["baseline"].level == task.level_for(report.rerun.seed)
    assert {"player", "deaths"} <= set(Page.of(tmp_path).ids)


def test_runners_that_neat_python_bred_are_shown_too(tmp_path):
    task = find_task("skyline-neat-python", population=10, generations=2)
    rs.compare(task, {"death_penalty": 10}, seeds=3, workers=1, out=tmp_path)
    assert {"player", "deaths"} <= set(Page.of(tmp_path).ids)


def test_a_level_where_nobody_dies_has_no_map(tmp_path):
    task = rs.skyline(rs.Level("flat", ("S..G", "####")), population=10)
    rs.evolve(task, preset="smoke", out=tmp_path)
    text = Page.of(tmp_path).text
    assert "none of the 20 runners sampled died" in text
    assert "its training first cleared in generation 0" in text


def test_a_notebook_shows_the_edit_and_the_curves_without_a_folder_too(tmp_path):
    kept, bare = (
        rs.evolve(small_task(direction="min"), budget=30, workers=1, out=out)
        for out in (tmp_path / "run", None)
    )
    assert "depends on weight" in kept._repr_html_()
    shutil.rmtree(kept.path)
    for text in (Page(each._repr_html_()).text for each in (kept, bare)):
        assert text.startswith("Raise weight from 1 to")
        assert "lower is better" in text
        assert text.count("generation") == 1  # the chart's axis
