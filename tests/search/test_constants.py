import cmaes
import pytest

import rewardsmith as rs
from rewardsmith.search import Plan, Study
from rewardsmith.search._plan import Round
from rewardsmith.trial import Lab
from tests.search.test_searches import Interrupter
from tests.synthetic import planted_gain, synthetic, with_noise

TASK = synthetic(with_noise(planted_gain))


def test_it_finds_planted_constants_and_they_are_what_was_tested():
    result = rs.evolve(TASK, budget=600, search="constants")
    assert result.verdict.recommended
    assert planted_gain(rs.train(TASK, result.constants)) > 0.8
    tested = {tuple(values) for each in result.sides.controller for _, values in each.rewards}
    assert tested == {tuple(result.constants.values())}


def test_resuming_reads_the_stored_candidates_when_other_ones_are_drawn(tmp_path, monkeypatch):
    with pytest.raises(KeyboardInterrupt):
        rs.evolve(TASK, budget=200, search="constants", out=tmp_path, observers=[Interrupter(30)])
    with rs.Run(tmp_path) as run:
        before, stats = dict(run.candidates()), run.stats
    ask = cmaes.CMA.ask
    monkeypatch.setattr(cmaes.CMA, "ask", lambda self: ask(self)[::-1])  # as another BLAS might
    result = rs.resume(tmp_path, task=TASK)
    monkeypatch.undo()
    with rs.Run(tmp_path) as run:
        assert before.items() < dict(run.candidates()).items()
    assert result.stats[: len(stats)] == stats != []
    assert rs.verify(tmp_path, task=TASK) is None


@pytest.mark.filterwarnings("error")
def test_a_long_search_reaches_a_corner_of_the_ranges_and_stays_there():
    def train(trial):
        trial.report(trial.rewards["a"] + trial.rewards["b"])

    task = rs.Task(train, rewards={"a": 1.0, "b": 1.0}, generations=1)
    plan = Plan(
        pilot_seeds=2, meta_gens=400, rounds=(Round(8, 1),), finalists=2, validation_seeds=1
    )
    with Lab(task) as lab:
        study = Study(lab, 1, search="constants")
        study.run_stage(plan, plan.trainings)
    assert study.conclusions[0].constants == {"a": 4, "b": 4}
