import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.search import SEARCHES
from tests.synthetic import drifting, reshuffled, synthetic


@pytest.mark.parametrize("search", SEARCHES.values())
@pytest.mark.parametrize("task", [drifting(), rs.hungry_thirsty()], ids=["own", "built-in"])
@settings(max_examples=150)
@given(st.integers(20, 3000) | st.integers(20, 10**8), st.integers(20, 3000))
def test_a_plan_fits_its_budget_and_wastes_little(search, task, budget, extension):
    if search.finds_programs and not task.signals:
        task = rs.Task(lambda trial: None, rewards={"a": 1}, signals={"x": "any"}, generations=5)
    plan = search.plan(task, budget)
    assert 0.94 * budget - 6 < plan.trainings <= budget  # less than one race is left over
    assert plan.meta_gens >= 1
    assert (plan.test_seeds >= 40) == (budget >= 200)
    assert search.plan(task, extension, plan).trainings <= extension


@pytest.mark.parametrize("budget", [20, 21, 47, 199, 200, 640])
def test_a_run_never_exceeds_its_budget(budget):
    calls = []
    task = synthetic(lambda *given: calls.append(1) or reshuffled(*given))
    result = rs.evolve(task, budget=budget)
    plan = rs.evolve(task, budget=budget, dry_run=True)
    assert plan.costs["search"] / 2 < len(calls) == result.trainings <= budget


def test_a_users_task_gets_a_small_budget_by_default():
    assert 290 < rs.evolve(synthetic(reshuffled), dry_run=True).trainings <= 300
