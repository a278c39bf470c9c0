"""The edit in words, in a form to paste, and where the best training's files are."""

import tomllib

import pytest

import rewardsmith as rs
from rewardsmith.runs import in_words, to_paste
from tests.synthetic import hill, scoring

REWARDS = {"death": 100, "fuel": -0.3, 'odd "name"': rs.Reward(0, -1, 1)}
SPEC = scoring(hill, rewards=REWARDS).spec()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"death": 20.0}, "lower death from 100 to 20 (0.2×), and leave the rest"),
        ({"fuel": -0.6}, "strengthen fuel from -0.3 to -0.6 (2×), and leave the rest"),
        ({'odd "name"': 0.9999}, 'change odd "name" from 0 to 0.9999, and leave the rest'),
    ],
)
def test_an_edit_is_one_sentence(changes, words):
    assert in_words(SPEC, changes) == words


def test_what_is_pasted_gives_the_tested_values():
    edits = {"fuel": -1.25e-7, 'odd "name"': 0.5}
    exec(to_paste(SPEC, edits)["Python"], scope := {"rewards": {"death": 100}})
    assert scope["rewards"] == {"death": 100} | edits
    forms = to_paste(rs.skyline().spec(), {"death_penalty": 20.5})
    assert forms["Arguments"] == "--reward death_penalty=20.5"
    assert tomllib.loads(forms["TOML"]) == {"rewards": {"death_penalty": 20.5}}


@pytest.mark.parametrize("sign", [1, -1])
def test_the_best_test_training_of_the_answer_is_found(tmp_path, sign):
    def train(trial):
        (trial.dir / "score").write_text(repr(score := sign * hill(trial)))
        trial.report(score)

    task = rs.Task(train, rewards={"a": 1}, generations=1, direction={1: "max", -1: "min"}[sign])
    result = rs.evolve(task, budget=20, out=tmp_path)
    best = max(sign * each.objective for each in result.sides.controller)
    assert sign * float((result.best_dir / "score").read_text()) == best
    assert rs.evolve(task, budget=20).best_dir is None
