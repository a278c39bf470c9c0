"""What the search for constants and population-based training both promise."""

import json
import shutil
from statistics import fmean

import pytest

import rewardsmith as rs
from rewardsmith.search import Observer
from tests.report.pages import Page
from tests.runs.test_store import rewrite
from tests.synthetic import HAND_TUNED, Drifting, drifting

SEARCHES = ["constants", "pbt"]
TASK = drifting()


@pytest.fixture(scope="module", params=SEARCHES)
def original(request, tmp_path_factory):
    return rs.evolve(TASK, budget=300, search=request.param, out=tmp_path_factory.mktemp("run"))


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original.path, tmp_path / "run")


def found(result):
    return result.stats, result.controller, result.constants, result.verdict, result.trainings


def with_learner(learner, **options):
    options = {"rewards": HAND_TUNED, "generations": 20, "objective": "final"} | options
    return rs.Task(learner, **options)


class Interrupter(Observer):
    def __init__(self, at):
        self.at = at

    def trained(self, finished, recalled):
        for job, _ in finished:
            if job.number == self.at:
                raise KeyboardInterrupt


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("budget", [20, 21, 47, 200])
def test_the_budget_counts_every_generation_that_is_trained(search, budget):
    steps = []

    class Counted(Drifting):
        def step(self):
            steps.append(1)
            return super().step()

    result = rs.evolve(with_learner(Counted), budget=budget, search=search)
    assert 0.8 * budget <= len(steps) / 20 == result.trainings <= budget


def test_the_verdict_is_on_the_answer_trained_from_scratch(original):
    for schedule in (original.controller, original.table):
        ends = [rs.train(TASK, schedule, seed=seed) for seed in original.sides.seeds]
        assert fmean(each.gain + each.noise for each in ends) == original.verdict.mean
    assert rs.Controller.load(original.path) == original.controller


def test_storing_a_run_does_not_change_it(original):
    assert found(rs.evolve(TASK, budget=300, search=original.settings.search)) == found(original)


@pytest.mark.parametrize("at", [1, 9, 40, 260])
def test_an_interrupted_run_ends_as_if_it_had_not_been(original, tmp_path, at):
    search = original.settings.search
    with pytest.raises(KeyboardInterrupt):
        rs.evolve(TASK, budget=300, search=search, out=tmp_path, observers=[Interrupter(at)])
    assert rs.verify(tmp_path, task=TASK) is None
    assert found(rs.resume(tmp_path, task=TASK)) == found(original)


def test_an_extension_searches_on_in_the_same_way(original, folder):
    longer = rs.resume(folder, task=TASK, budget=500)
    assert longer.stats[: len(original.stats)] == original.stats
    assert len(longer.stats) > len(original.stats)
    assert original.trainings < longer.trainings <= 500
    assert type(longer.controller) is type(original.controller)
    assert rs.verify(folder, task=TASK) is None


def test_verify_finds_a_candidate_that_was_altered(folder):
    rewrite(folder, "candidates", 3, lambda record: record.update(meta_gen=99))
    assert " differs at " in rs.verify(folder, task=TASK)


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.heavy
def test_a_learner_that_cannot_be_repeated_is_verified_and_resumed_untrained(search, tmp_path):
    made = []

    class Unseeded(Drifting):
        def __init__(self, seed):
            made.append(seed)
            super().__init__(len(made))

    task = with_learner(Unseeded)
    result = rs.evolve(task, budget=80, search=search, out=tmp_path)
    count = len(made)
    assert result.ignored_seed
    assert rs.verify(tmp_path) is None
    assert found(rs.resume(tmp_path, task=task)) == found(result)
    assert len(made) == count


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.heavy
def test_a_loss_is_minimised_as_a_gain_is_maximised(search):
    class Losing(Drifting):
        def step(self):
            return rs.Progress(-super().step().score)

    losing = rs.evolve(with_learner(Losing, direction="min"), budget=100, search=search)
    assert losing.table == rs.evolve(TASK, budget=100, search=search).table


@pytest.mark.parametrize("search", SEARCHES)
def test_rewards_stay_in_their_ranges_even_if_only_one_can_move(search):
    seen = []

    class Watched(Drifting):
        def set_rewards(self, rewards):
            seen.append(dict(rewards))
            super().set_rewards(rewards)

    rewards = {name: rs.Reward(value, value, value) for name, value in HAND_TUNED.items()}
    rewards["b"] = rs.Reward(-0.5, -0.5, -0.3)
    result = rs.evolve(with_learner(Watched, rewards=rewards), budget=400, search=search)
    assert all(each | {"b": -0.5} == HAND_TUNED and -0.5 <= each["b"] <= -0.3 for each in seen)
    assert result.constants["b"] > -0.45  # the best is -0.25


@pytest.mark.parametrize("search", SEARCHES)
def test_rewards_that_make_the_learner_diverge_are_left_behind(search):
    class Fragile(Drifting):
        def step(self):
            progress = super().step()
            return rs.Progress(float("nan")) if self.octaves[1] < -0.5 else progress

    result = rs.evolve(with_learner(Fragile), budget=300, search=search)
    assert result.verdict.failures == 0


@pytest.mark.parametrize("search", SEARCHES)
def test_a_learner_that_ignores_its_rewards_is_found_out(search):
    class Deaf(Drifting):
        def set_rewards(self, rewards):
            super().set_rewards(HAND_TUNED)

    assert not rs.evolve(with_learner(Deaf), budget=60, search=search).verdict.rewards_mattered


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize(
    "task",
    [rs.hungry_thirsty(generations=12), rs.skyline(population=20, horizon=6, period=3)],
    ids=["tabular", "skyline"],
)
@pytest.mark.heavy
def test_the_number_of_threads_changes_nothing(search, task):
    one, three = (rs.evolve(task, budget=40, search=search, workers=count) for count in (1, 3))
    assert found(one) == found(three)


def test_the_report_shows_what_was_found(original, folder):
    page = Page.of(folder)
    assert "network" not in page.text
    if original.settings.search == "constants":
        pasted = " ".join(json.dumps(original.constants, indent=1).split())
        assert (pasted in page.text) == original.verdict.recommended
    else:
        assert "every seed gets the same schedule" in page.text


def test_an_unknown_search_is_refused_by_name(tmp_path):
    with pytest.raises(ValueError, match=r"unknown search 'cma'.*neat, constants, pbt"):
        rs.evolve(TASK, search="cma", out=tmp_path)
    assert not list(tmp_path.iterdir())
