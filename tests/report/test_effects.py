"""The top of the page, and which rewards matter, on learners whose truth is known."""

import math
import shutil
from pathlib import Path

import pandas as pd
import pytest

import rewardsmith as rs
from tests.commands import LEARNS, calls, command_task
from tests.report.pages import Page
from tests.synthetic import hill, luck, scoring

FIXTURES = Path(__file__).parents[1] / "fixtures"


def truth(rewards):
    """`far` gains 10 for each doubling, `peak` is best at half its value, and `idle` is idle."""
    return 10 * math.log2(rewards["far"]) - 3 * (math.log2(-rewards["peak"]) + 1) ** 2


def known_task(sign=1, energy=lambda rewards: 5.0):
    def train(trial):
        rewards, noise = trial.rewards, luck(trial.seed, *trial.rewards.values())
        metrics = {"energy": energy(rewards) + 0.1 * luck(noise)}
        trial.report(sign * (truth(rewards) + noise), metrics=metrics)
        (trial.dir / "weights").touch()

    options = {"direction": "max" if sign > 0 else "min", "guards": {"energy": "min"}}
    return rs.Task(train, rewards={"idle": 5, "far": 1, "peak": -1}, generations=1, **options)


@pytest.fixture(scope="module", params=[1, -1])
def known(request, tmp_path_factory):
    return rs.evolve(known_task(request.param), budget=60, out=tmp_path_factory.mktemp("known"))


def test_the_page_and_a_notebook_lead_with_the_edit_and_its_form_pastes(known):
    for page in (Page.of(known.path), Page(known._repr_html_())):
        assert 0 <= page.text.index("Raise far from 1 to") < 60
        rewards = {}
        exec(page.text[page.text.index("rewards |= ") : page.text.index("}") + 1])
        assert rewards == known.edits
        assert known.best_dir.name in page.text
        assert "The best value of far lies at the edge of its range" in page.text
        guard = known.verdict.guards["energy"]
        assert page.text.index(f"{guard.mean:.4g}") < page.text.index("depends on")


def test_effects_and_curves_are_the_true_ones_in_the_objectives_units(known):
    tables, sign = rs.Report(known.path).tables, 1 if known.verdict.mean > 0 else -1
    far, peak, idle = tables["importance"]
    assert [x["status"] for x in (far, peak, idle)] == ["matters", "matters", "matters little"]
    assert (far["size"], peak["size"]) == pytest.approx((40, 27), rel=0.2)
    assert peak["best"] == pytest.approx(-0.5, rel=0.3)
    assert (far["is_at_edge"], peak["is_at_edge"]) == (True, False)
    curves = pd.DataFrame(tables["response"])
    curves["true"] = [
        sign * truth(known.constants | {x.reward: x.value}) for x in curves.itertuples()
    ]
    assert (curves["mean"] - curves.true).abs().median() < 1
    assert (curves.low <= curves["mean"] + 0.1).all()
    assert (curves.high >= curves["mean"] - 0.1).all()


def test_a_large_run_is_sampled_and_still_finds_them(tmp_path):
    rs.evolve(known_task(), budget=700, search="constants", out=tmp_path)
    report = rs.Report(tmp_path)
    assert [x.reward for x in report.effects if x.status == "matters"] == ["far", "peak"]
    assert f"320 trainings sampled from all {report.n_trainings}" in Page.of(tmp_path).text


def test_noise_alone_shows_no_reward_that_matters(tmp_path):
    task = scoring(lambda x: luck(x.seed, x.generation, x.rewards), rewards=dict.fromkeys("abc", 1))
    rs.evolve(task, budget=30, out=tmp_path)
    assert "cannot tell which rewards matter" in Page.of(tmp_path).text


def test_an_edit_that_a_guard_forbids_is_not_offered_to_paste(tmp_path):
    task = known_task(energy=lambda rewards: rewards["far"])
    rs.compare(task, {"far": 2}, seeds=8, out=tmp_path)
    page = Page.of(tmp_path)
    assert "but makes a guard worse" in page.text
    assert "The edit was to raise far from 1 to 2" in page.text
    assert "|=" not in page.text + rs.Report(tmp_path).result._repr_html_()
    assert not {"effects", "search"} & set(page.ids)
    means = pd.DataFrame(rs.Report(tmp_path).tables["guards"]).set_index("side")["mean"]
    assert means.to_dict() == pytest.approx({"controller": 2, "baseline": 1}, abs=0.1)


def test_a_search_that_finds_no_change_says_so_and_shows_no_margin(tmp_path):
    result = rs.evolve(scoring(hill, rewards={"a": 2.0}), budget=30, out=tmp_path)
    assert result.verdict.seeds == 0
    for text in (Page.of(tmp_path).text, Page(result._repr_html_()).text):
        assert "found no change worth testing" in text
        assert "No value is clearly better than the hand-tuned one" in text
        assert "margin" not in text.lower()
    with pytest.raises(ValueError, match="no change worth testing"):
        rs.Report(tmp_path).figure()


@pytest.mark.heavy
def test_a_commands_edit_comes_as_arguments_and_the_command_is_not_run(tmp_path):
    result = rs.compare(command_task(tmp_path, LEARNS), {"a": 3}, seeds=6, out=tmp_path / "run")
    before = calls(tmp_path)
    assert result.recommended
    assert "[rewards] a = 3.0" in Page.of(tmp_path / "run").text
    assert calls(tmp_path) == before


@pytest.mark.parametrize("name", ["own-constants", "own-neat"])
def test_a_released_run_shows_its_reward_that_matters(tmp_path, name):
    shutil.copy(FIXTURES / "0.1.0" / name / "run.sqlite", tmp_path)
    assert "The objective depends on speed." in Page.of(tmp_path).text
