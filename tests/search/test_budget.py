import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.search import make_plan
from tests.synthetic import reshuffled, synthetic


@settings(max_examples=400)
@given(st.integers(20, 3000) | st.integers(20, 10**8), st.booleans(), st.integers(20, 3000))
def test_a_plan_fits_its_budget_and_wastes_little(budget, needs_pilot, extension):
    plan = make_plan(budget, needs_pilot=needs_pilot)
    assert budget - 6 < plan.trainings <= budget
    assert plan.meta_gens >= 1
    assert (plan.test_seeds >= 40) == (budget >= 200)
    extended = make_plan(extension, needs_pilot=False, earlier=plan)
    assert extended.trainings <= extension
    assert extended.population == plan.population


@pytest.mark.parametrize("budget", [20, 21, 47, 199, 200, 640])
def test_a_run_never_exceeds_its_budget(budget):
    calls = []
    task = synthetic(lambda *given: calls.append(1) or reshuffled(*given))
    result = rs.evolve(task, budget=budget)
    assert 0.8 * budget <= len(calls) == result.trainings <= budget


def test_a_users_task_gets_a_small_budget_by_default():
    assert 290 < rs.evolve(synthetic(reshuffled), dry_run=True).trainings <= 300
