"""``diagnose``: on a real learner with each fault planted, on plain curves, and on logs."""

import json
import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from tests.commands import calls, command_task, write_study
from tests.report.pages import HOSTILE, Page

SOUND = {"metres": 1.0, "energy": -0.2, "spin": -0.5}
LOGS_TERMS = """
for at in range(8):
    print("score", 8 - at, "a", 3 + at * at, "b", 8 - at)
"""


def cart(trial):
    """Hill-climb a throttle and a wheelspin, which slows the cart."""
    rng, policy = random.Random(trial.seed), (0.3, 0.05)

    def terms(throttle, spin):
        metres = 10 * throttle * (1 - spin) + rng.gauss(0, 0.05)
        return {"metres": metres, "energy": 20 * throttle**2, "spin": 5 * spin, "flips": 0}

    def paid(policy):
        return sum(trial.rewards.get(name, 0) * x for name, x in terms(*policy).items())

    for _ in range(trial.generations):
        tried = [[min(max(x + rng.gauss(0, 0.05), 0), 1) for x in policy] for _ in range(6)]
        policy = max(tried, key=paid)
        trial.report((totals := terms(*policy))["metres"], terms=totals)


def of_curves(rewards, scores, direction="max", **terms):
    def train(trial):
        for at, score in enumerate(scores):
            trial.report(score, terms={name: each[at] for name, each in terms.items()})

    task = rs.Task(train, rewards=rewards, generations=len(scores), direction=direction)
    return rs.diagnose(task, seeds=1)


def kinds(found):
    return found.dead, found.dominant, found.opposed


@pytest.mark.parametrize(
    ("planted", "expected"),
    [
        ({}, ([], [], [])),
        ({"spin": -1e-5}, (["spin"], [], [])),
        ({"flips": 5.0}, (["flips"], [], [])),
        ({"energy": -200.0}, ([], ["energy"], ["energy"])),
        ({"spin": 3.0}, ([], ["spin"], ["spin"])),
    ],
)
def test_a_planted_fault_is_named_and_the_value_to_try_is_in_the_range(planted, expected):
    task = rs.Task(cart, rewards=SOUND | planted, generations=24)
    found = rs.diagnose(task)
    assert kinds(found) == expected
    for each in found.findings:
        assert each.low <= task.hand_tuned[each.reward] <= each.high
        assert each.value is None or each.low <= each.value <= each.high


@pytest.mark.parametrize("planted", [{"spin": 3.0}, {"energy": -200.0}])
def test_the_value_to_try_mends_the_fault(planted):
    task = rs.Task(cart, rewards=SOUND | planted, generations=24)
    first = rs.diagnose(task).findings[0]
    assert rs.compare(task, {first.reward: first.value}, seeds=6).outcome == "usually better"


def test_shares_are_those_of_the_weighted_sizes():
    found = of_curves({"a": 2, "b": -1, "c": 0, "d": 1}, [1, 2], a=[1, 3], b=[6, 2], c=[9, 9])
    assert found.terms["a"].shares == [0.25, 0.75]
    assert (found.terms["b"].share, found.terms["b"].pay) == (0.5, -4)
    assert list(found.terms) == ["a", "b"]
    assert [each.rpartition(" ")[2] for each in found.notes] == ["d.", "c.", "opposed."]


@pytest.mark.parametrize("bonus", [[0] * 19 + [0.001], [0.0002] * 20])
def test_a_rare_large_bonus_is_not_dead(bonus):
    rising = [5.0 * at for at in range(20)]
    curves = {"a": rising, "b": rising[::-1], "prize": bonus}
    assert of_curves({"a": 1, "b": -1, "prize": 100}, rising, **curves).dead == []
    assert of_curves({"a": 1, "b": -1, "prize": 0.01}, rising, **curves).dead == ["prize"]


def test_of_two_terms_the_tiny_one_is_dead_if_the_other_follows_the_score():
    rising = list(range(12))
    assert of_curves({"a": 1, "b": -1e-6}, rising, a=rising, b=rising).dead == ["b"]


def test_an_offset_neither_drowns_nor_kills_the_others():
    rising = list(range(12))
    found = of_curves({"alive": 1e4, "a": 1, "b": -1}, rising, alive=[1] * 12, a=rising, b=rising)
    assert kinds(found) == ([], [], [])


def test_a_collapse_that_also_lowers_a_cost_is_not_hacking():
    falling = list(range(12, 0, -1))
    assert of_curves({"a": 1, "cost": -0.8}, falling, a=falling, cost=falling).opposed == []


def test_a_loss_that_rises_is_a_score_that_gets_worse():
    rising = list(range(12))
    curves = {"a": rising, "b": [9] * 12}
    assert of_curves({"a": 1, "b": 1}, rising, **curves).opposed == []
    assert of_curves({"a": 1, "b": 1}, rising, "min", **curves).opposed == ["a"]


NUMBERS = st.none() | st.sampled_from([0, 1, -1e150, 1e-150]) | st.floats(-100, 100)


@pytest.mark.filterwarnings("error")
@given(st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS), max_size=9), st.sampled_from([1e-9, 1, 1e9]))
def test_any_curves_give_finite_numbers_and_shares_that_sum_to_one(rows, weight):
    scores, a, b = zip((1, 1, None), *rows, strict=True)
    found = of_curves({"a": weight, "b": -1}, scores, a=a, b=b)
    assert sum(each.share for each in found.terms.values()) == pytest.approx(1)
    assert all(math.isfinite(x.low + x.high + (x.value or 0)) for x in found.findings)


def test_a_learner_without_terms_is_refused_after_one_training():
    seeds = []

    def train(trial):
        seeds.append(trial.seed)
        trial.report(1.0)

    with pytest.raises(ValueError, match="give terms="):
        rs.diagnose(rs.Task(train, rewards={"a": 1}, generations=1))
    assert len(seeds) == 1


def csv_task(folder, **keywords):
    usual = {"log": "log.csv", "score": "score", "weighted_terms": "{name}", "generations": 8}
    return command_task(folder, "", rewards={"a": 2.0, "b": -1.0}, **usual | keywords)


def write_log(file, a, columns="score,a,b"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join([columns, *(f"{at},{a},-1" for at in range(8))]))


@pytest.mark.parametrize("log", ["log.csv", "eval/log.csv"])
def test_each_dated_folder_is_a_training_and_one_that_crashed_is_left_out(tmp_path, log):
    write_log(tmp_path / "logs/go1/2027-01-01" / log, 1)
    write_log(tmp_path / "logs/go1/2027-01-02" / log, 5)
    write_log(tmp_path / "logs/go1/2027-01-03" / log, 9, "step,a,b")
    found = rs.diagnose(csv_task(tmp_path, log=log), logs=tmp_path / "logs")
    assert (found.trainings, found.terms["a"].pay) == (2, 3)
    assert "2027-01-03 is left out" in found.notes[1]
    assert calls(tmp_path) == []


def test_a_trainings_score_and_terms_may_lie_in_two_folders(tmp_path):
    for seed in "12":
        write_log(tmp_path / "logs" / seed / "eval/log.csv", 0, "score,x,y")
        write_log(tmp_path / "logs" / seed / "train/log.csv", 4, "z,a,b")
    task = csv_task(tmp_path, log="log.jsonl")
    for file in tmp_path.rglob("log.csv"):
        names, *rows = (line.split(",") for line in file.read_text().splitlines())
        lines = (json.dumps(dict(zip(names, map(float, row), strict=True))) for row in rows)
        file.with_suffix(".jsonl").write_text("\n".join(lines))
    found = rs.diagnose(task, logs=tmp_path / "logs")
    assert (found.trainings, found.terms["a"].pay) == (2, 4)


@pytest.mark.parametrize(
    ("keywords", "logs", "cause"),
    [
        ({}, "nowhere", "there is no folder"),
        ({"log": "other.csv"}, "logs", "has no other.csv"),
        ({"score": "scroe"}, "logs", "no number for 'scroe'"),
        ({"weighted_terms": "reward/{name}"}, "logs", "no number for 'reward/a'"),
        ({"weighted_terms": None}, "logs", "needs each reward's term"),
    ],
)
def test_logs_that_cannot_be_used_are_refused_with_the_cause(tmp_path, keywords, logs, cause):
    write_log(tmp_path / "logs/1/log.csv", 1)
    with pytest.raises(ValueError, match=cause):
        rs.diagnose(csv_task(tmp_path, **keywords), logs=tmp_path / logs)


def test_of_a_run_only_the_hand_tuned_trainings_count_and_its_report_agrees(tmp_path):
    task = rs.Task(cart, rewards=SOUND | {"spin": 3.0}, generations=24)
    rs.evolve(task, budget=30, out=tmp_path)
    with rs.Run(tmp_path) as run:
        seeds = {each.seed for _, each in run.trainings() if each.candidate == 0}
    found = rs.diagnose(logs=tmp_path)
    assert (found.trainings, found.opposed) == (len(seeds), ["spin"])
    (tmp_path / "trials").mkdir()
    assert found == rs.diagnose(task, logs=tmp_path / "trials")
    assert found.findings[-1].observation in Page.of(tmp_path).text
    with pytest.raises(ValueError, match="other hand-tuned rewards"):
        rs.diagnose(task.with_rewards({"spin": 1}), logs=tmp_path)


def test_names_stay_text_on_the_page_and_in_a_notebook(tmp_path):
    found = of_curves({HOSTILE: 1, "b": 1}, [1, 2], **{HOSTILE: [0, 0], "b": [1, 2]})
    for source in (found.write(tmp_path / "a.html").read_text("utf-8"), found._repr_html_()):
        assert HOSTILE not in source
        assert f"The term {HOSTILE} looks dead." in Page(source).text
        assert "not verdicts" in Page(source).text


@pytest.mark.heavy
def test_the_command_trains_once_and_then_reads_what_it_left(command, tmp_path):
    study = write_study(tmp_path, LOGS_TERMS, within=r"terms = ' {name} (\S+)'")
    printed = command("diagnose", study, "--seeds", 2, "--out", "first").stdout
    assert "Opposed       a: Its pay rose" in printed
    read = json.loads(command("diagnose", study, "--logs", "first", "--json").stdout)
    assert (read["opposed"], read["trainings"], len(calls(tmp_path))) == (["a"], 2, 2)
    assert "not verdicts" in Page((tmp_path / read["page"]).read_text("utf-8")).text
