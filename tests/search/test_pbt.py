import copy
import hashlib
import itertools
import math
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.search._lineages import Lineages
from tests.search.test_contract import TASK, found, with_learner
from tests.synthetic import Drifting, reshuffled, synthetic

CALLS = itertools.count()


class Diarist(Drifting):
    """Logs its rewards, from a memory that its copies inherit."""

    diary = ()

    def step(self):
        self.diary += (self.octaves[0],)
        return rs.Progress(super().step().score, metrics={"sum": sum(self.diary)})


def test_it_follows_a_best_reward_that_changes_and_so_beats_any_constants():
    result = rs.evolve(TASK, budget=1000, search="pbt")
    assert rs.train(TASK, result.controller).gain > Drifting.BEST_CONSTANTS + 0.15
    assert result.table.rows[0]["a"] > 1 > result.table.rows[19]["a"]


def test_a_lineage_is_the_rewards_that_its_learner_and_its_ancestors_had(tmp_path):
    task = with_learner(Diarist)
    result = rs.evolve(task, preset="smoke", search="pbt", out=tmp_path)
    with rs.Run(tmp_path) as run:
        candidates = dict(run.candidates())
        entries = [each for _, each in run.trainings() if each.phase == "search" and each.candidate]
    for entry in entries:
        octaves = [math.log2(x["a"]) for x in candidates[entry.candidate].schedule.rows.values()]
        assert entry.training.metrics[-1][1]["sum"] == pytest.approx(5 * sum(octaves))
    openings = {tuple(each.schedule.rows[0].values()) for each in candidates.values()}
    assert len(openings) < len(candidates) == 18
    assert result.controller in [each.schedule for each in candidates.values()]


def test_it_selects_on_the_true_objective_and_not_on_what_the_learner_is_paid():
    class Overpaid:
        """Is paid most when `a` is large, and does best when it is small."""

        def __init__(self, seed):
            self.total = 0

        def set_rewards(self, rewards):
            self.a = rewards["a"]

        def step(self):
            self.total += self.a
            return rs.Progress(-self.total, mean=self.total, metrics={"paid": self.total})

        def copy(self, seed):
            return copy.copy(self)

    result = rs.evolve(with_learner(Overpaid), budget=100, search="pbt")
    assert max(row["a"] for row in result.table.rows.values()) < 0.7


@pytest.mark.parametrize("task", [rs.hungry_thirsty(), rs.skyline(population=20, horizon=8)])
def test_the_baseline_and_a_member_that_was_never_replaced_train_as_they_would_alone(task):
    kept = []

    class Keeper(rs.search.Observer):
        def trained(self, finished, recalled):
            for job, training in finished:
                kept.append((job, training))

    rs.evolve(task, preset="smoke", search="pbt", observers=[Keeper()])
    task = task.for_smoke()
    for job, training in kept[:7]:
        trial = task.trial(job.schedule, job.seed)
        task.learn([trial])
        if job.candidate == 0:
            assert (trial.scores, trial.ticks) == (training.scores, training.ticks)
        assert trial.scores[:5] in [each.scores[:5] for _, each in kept[:7]] or job.candidate


@given(st.lists(st.none() | st.integers(-3, 3), min_size=4, max_size=40), st.integers(0, 99))
def test_only_a_worse_member_is_replaced_and_by_one_that_stays(merits, seed):
    lineages = Lineages(((0.0, 0.9),) * 2, [(-1, 0), (-1, 1)], len(merits), seed)
    before = lineages.answers
    parents = lineages.go_on(merits)
    for member, (source, new_seed) in enumerate(parents):
        assert lineages.answers[member][:1] == before[source]
        assert -1 <= lineages.answers[member][1][0] <= 0
        assert (source == member) == (new_seed is None)
        if source != member:
            assert parents[source].seed is None
            assert merits[member] is None or merits[member] < merits[source]
        else:
            assert merits[member] is not None or set(merits) == {None}
    assert any(each.seed is not None for each in parents) == (len(set(merits)) > 1)


def test_a_built_in_task_gives_the_recorded_bytes():
    stats = rs.evolve(rs.hungry_thirsty(), preset="smoke", search="pbt").stats
    assert (
        hashlib.sha256(b"".join(each.to_bytes() for each in stats)).hexdigest()[:16]
        == "b3f187d65c782573"
    )


def test_a_learner_that_cannot_be_copied_is_refused_before_anything_is_written(tmp_path):
    uncopied = type("Uncopied", (), {"set_rewards": None, "step": None})
    for task in (synthetic(reshuffled), with_learner(uncopied)):
        with pytest.raises(ValueError, match=r"needs a class with copy\(seed\)"):
            rs.evolve(task, search="pbt", out=tmp_path)
    assert not list(tmp_path.iterdir())


def test_every_learner_is_closed_and_an_error_says_where_it_came():
    alive = set()

    class Leaky(Drifting):
        def __init__(self, seed):
            super().__init__(seed)
            alive.add(self)

        def copy(self, seed):
            alive.add(twin := super().copy(seed))
            twin.step = lambda: 1 / 0
            return twin

        def close(self):
            alive.remove(self)

    result = rs.evolve(with_learner(Leaky), budget=40, search="pbt")
    assert re.search(r"ZeroDivisionError.*in search-.*generation 5", result.notes[0])
    assert not alive


def test_nobody_is_replaced_until_the_objective_can_be_worked_out(tmp_path):
    task = with_learner(Drifting, objective=lambda scores: max(scores[12:]))
    rs.evolve(task, preset="smoke", search="pbt", out=tmp_path)
    with rs.Run(tmp_path) as run:
        standings = [x.training.standings for _, x in run.trainings() if x.phase == "search"]
    assert {tuple(each is None for each in own) for own in standings} == {(True, True, False)}


def test_a_long_training_is_stopped_at_most_twenty_times():
    result = rs.evolve(rs.hungry_thirsty(generations=45, period=1), budget=20, search="pbt")
    assert (result.controller.period, len(result.controller.rows)) == (3, 15)


def test_processes_and_executors_give_the_bytes_of_one_worker():
    alone = found(rs.evolve(TASK, budget=40, search="pbt"))
    assert found(rs.evolve(TASK, budget=40, search="pbt", workers=2)) == alone
    with ThreadPoolExecutor(2) as executor:
        assert found(rs.evolve(TASK, budget=40, search="pbt", executor=executor)) == alone


def test_built_in_learners_stay_at_home_and_the_run_says_so(caplog):
    options = {"budget": 60, "search": "pbt"}
    with ThreadPoolExecutor(2) as executor:
        result = rs.evolve(rs.hungry_thirsty(), executor=executor, **options)
    assert found(result) == found(rs.evolve(rs.hungry_thirsty(), **options))
    assert caplog.text.count("on this machine") == 1


def test_a_learner_that_cannot_travel_is_told_what_would_work():
    class Locked(Drifting):
        def __init__(self, seed):
            super().__init__(seed)
            self.lock = threading.Lock()

    with ThreadPoolExecutor(1) as executor, pytest.raises(ValueError, match="one local worker"):
        rs.evolve(with_learner(Locked), budget=20, search="pbt", executor=executor)


@pytest.mark.heavy
def test_a_member_that_runs_out_of_time_is_replaced(tmp_path):
    class Stuck(Drifting):
        def step(self):
            if self.generation == 2 and self.octaves[0] < -0.4:
                threading.Event().wait()
            return super().step()

    task = with_learner(Stuck, timeout=1)
    rs.evolve(task, budget=20, search="pbt", out=tmp_path)
    with rs.Run(tmp_path) as run:
        late = [
            x.training for _, x in run.trainings() if x.training.timed_out and x.phase == "search"
        ]
    assert late
    assert all(each.standings[0] is None and each.objective is not None for each in late)
    assert rs.verify(tmp_path, task=task) is None


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(1)])
def test_a_member_that_raises_once_is_trained_again_to_the_same_bytes(executor):
    class Flaky(Drifting):
        def step(self):
            if self.generation == 12 and next(sys.modules[__name__].CALLS) % 50 == 8:
                raise MemoryError
            return super().step()

    calm = found(rs.evolve(TASK, budget=40, search="pbt"))
    assert found(rs.evolve(with_learner(Flaky), budget=40, search="pbt", executor=executor)) == calm
