"""What `resume` refuses to mix or to replace."""

import json

import pytest

import rewardsmith as rs
from tests.synthetic import hill, scoring

FILES = {
    "mine.py": """
import rewardsmith as rs
def train(trial):
    from helpers.level import level
    trial.report(level() + trial.seed % 7)  # the score
task = rs.Task(train, rewards={"a": 1.0}, generations=1)
""",
    "helpers/level.py": "def level(): return 11",
}


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("mine.py", "% 7", "% 5", "the file of the task"),
        ("helpers/level.py", "11", "10", "helpers/level.py"),
        ("mine.py", "  # the score", "\n\n", None),
        ("mine.py", "generations=1", "generations=1, timeout=60", None),
    ],
)
@pytest.mark.heavy
def test_an_edit_that_may_change_scores_stops_it_until_accepted(
    command, tmp_path, file, old, new, named
):
    (tmp_path / "helpers").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    command("evolve", "--task", "mine.py:task", "--budget", 20, "--out", "run")
    (tmp_path / file).write_text(FILES[file].replace(old, new))
    going_on = ["resume", "run", "--budget", 40, "--json"]
    if named:
        said = command(*going_on, status=2).stderr
        assert f"{named} has changed" in said
        assert "--accept-edit" in said
    notes = json.loads(command(*going_on, *["--accept-edit"] * bool(named)).stdout)["notes"]
    assert any("edited after" in note for note in notes) == bool(named)


def test_a_narrower_range_is_told_the_way_on(tmp_path):
    rs.evolve(scoring(hill), budget=20, out=tmp_path)
    with pytest.raises(ValueError, match="new run with this one as its warm start"):
        rs.resume(tmp_path, task=scoring(hill, rewards={"a": rs.Reward(1, 0.5, 2)}))


def test_an_extension_that_could_only_prove_less_is_refused_before_it_spends(tmp_path):
    assert rs.evolve(scoring(hill), budget=200, out=tmp_path).verdict.outcome == "better"
    with pytest.raises(ValueError, match="at least 400, for a test that can prove as much"):
        rs.resume(tmp_path, task=scoring(hill), budget=300)


@pytest.mark.heavy
def test_a_proven_answer_stands_when_an_extension_proves_nothing(tmp_path):
    task = scoring(lambda trial: hill(trial, noise=0.1 if int(trial.name[-6:]) < count else 100))
    count = 200
    before = rs.evolve(task, budget=200, out=tmp_path)
    count = before.trainings
    after = rs.resume(tmp_path, task=task, budget=400)
    assert (after.verdict, after.controller) == (before.verdict, before.controller)
    assert after.trainings > before.trainings
    assert rs.Controller.load(tmp_path) == before.controller
    assert "therefore stands" in after.notes[-1]
    assert rs.verify(tmp_path, task=task) is None
