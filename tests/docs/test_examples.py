"""The manual's examples run, in each page's order, as a reader would type them."""

import functools
import inspect
import re
import shutil
import sys
from pathlib import Path

import pytest

import rewardsmith as rs
from rewardsmith import runs
from rewardsmith.cli import app
from rewardsmith.search import MIN_BUDGET
from tests.docs import stand_ins
from tests.docs.pages import ROOT, blocks, commands, each_page

pytestmark = pytest.mark.filterwarnings("ignore::rewardsmith.ConfigWarning")

FILES = {"toml": "study.toml", "csv": "by-hand.csv", "level": "by-hand.txt"}  # by language
ELSEWHERE = ("device", "cluster")  # an example with these keywords runs on this machine's CPU
NEEDS_A_CLUSTER = re.compile(r"\bray\b|RayExecutor|distributed")  # so it is only compiled

# The task of `runs/first`, on the pages that use that run without making it.
FIRST_RUNS = {
    "report.md": rs.skyline,
    "study-file.md": rs.skyline,
    "schedules.md": lambda: stand_ins.task,
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("TRAINER_PYTHON", sys.executable)
    yield
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)


@pytest.fixture
def small_budgets(monkeypatch):
    """Cut each search and comparison to the least, both in Python and under the command."""

    def cut(module, name, change):
        whole = getattr(module, name)

        @functools.wraps(whole)
        def small(*arguments, **keywords):
            inspect.signature(whole).bind(*arguments, **keywords)
            local = {key: each for key, each in keywords.items() if key not in ELSEWHERE}
            return whole(*arguments, **local | change(keywords))

        for holder in (rs, module):  # in this order, as `rs` looks the name up in the module
            monkeypatch.setattr(holder, name, small)

    cut(
        runs,
        "evolve",
        lambda given: {} if given.get("preset") == "smoke" else {"budget": MIN_BUDGET},
    )
    cut(runs, "resume", lambda given: {"budget": given.get("budget") and 2 * MIN_BUDGET})
    cut(runs, "verify", lambda _: {})
    cut(runs, "compare", lambda _: {"seeds": 3, "budget": None})


def follow(page, chosen=slice(None)):
    """Run a page's Python and its `rewardsmith` commands, and save its files."""
    names = stand_ins.NAMES | {"__name__": "__main__"}
    listed = blocks(page)[chosen]
    for language, text in reversed(listed):  # the first of a kind is the one that is used
        if language in FILES:
            Path(FILES[language]).write_text(text, encoding="utf-8")
    for language, text in listed:
        if named := re.match(r"# (\w+\.py)\n", text):
            Path(named[1]).write_text(text, encoding="utf-8")
        elif language == "python":
            code = compile(text, page.name, "exec")
            if not NEEDS_A_CLUSTER.search(text):
                exec(code, names)
        elif language == "toml":
            Path("any.toml").write_text(text, encoding="utf-8")
            assert runs.StudyFile.load(Path("any.toml")).make_task()
        elif language == "csv":
            assert rs.Table.load(FILES[language]).rows
        elif language == "level":
            assert rs.solve(rs.read_level(FILES[language]).level).status == "cleared"
        elif language == "sh":
            for words in commands(re.sub(rf"--({'|'.join(ELSEWHERE)})[ =]\S+", "", text)):
                assert not app(words, standalone_mode=False), words


@pytest.mark.heavy
@pytest.mark.usefixtures("small_budgets")
@each_page
def test_every_example_runs(page, tmp_path):
    stand_ins.write_files(tmp_path)
    if page.name in FIRST_RUNS:
        rs.evolve(FIRST_RUNS[page.name](), out="runs/first")
    if page.name == "diagnose.md":
        shutil.copy("examples/command/study.toml", "robot.toml")
        rs.evolve(runs.StudyFile.load(Path("robot.toml")).make_task(), out="runs/first")
        shutil.copytree("runs/first/trials/pilot-000000", "logs/go1")
    follow(page)


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("README.md", r"\{'speed': (1\.[6-9]|2\.[0-4])\d*\} Use it"),
        ("docs/reference/skyline-run.md", r"Outcome\(max_px=3\d\d, .*deaths=3\)"),
        ("docs/reference/neat.md", r"\d+ \[(1\.0|0\.[6-9]\d*)\]"),
        ("docs/reference/formats.md", r"\n20 search \d+ \d+ \d+"),
    ],
)
def test_a_pages_first_python_prints_what_it_should(name, printed, capsys):
    at = [language for language, _ in blocks(ROOT / name)].index("python")
    follow(ROOT / name, slice(at, at + 1))
    assert re.search(printed, capsys.readouterr().out)


@pytest.mark.heavy
def test_the_tutorials_courier_gains_what_the_text_says(capsys):
    page = ROOT / "docs/tutorial.md"
    follow(page, slice([language for language, _ in blocks(page)].index("python"), None))
    printed = capsys.readouterr().out
    ours, baseline = re.search(r"Objective +(\S+) against the baseline's (\S+)", printed).groups()
    assert 2 < float(ours) / float(baseline) < 3
    outcomes = re.findall(
        r"^(?:Verdict +)?((?:usually )?better|inconclusive)", printed, re.MULTILINE
    )
    assert outcomes[:2] == ["usually better", "better"]
    assert "inconclusive" not in outcomes
    assert "repeats exactly" in printed
    assert float(re.search(r"drives at (\S+)", printed)[1]) > 0.3


def test_the_readme_shows_the_examples_study_file():
    shown = next(text for language, text in blocks(ROOT / "README.md") if language == "toml")
    assert shown == (ROOT / "examples/cartpole/study.toml").read_text("utf-8")
