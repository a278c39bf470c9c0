import cmaes
import pytest

import rewardsmith as rs
from tests.search.test_searches import Interrupter
from tests.synthetic import planted_gain, synthetic, with_noise

TASK = synthetic(with_noise(planted_gain))


def test_it_finds_planted_constants_and_they_are_what_was_tested():
    result = rs.evolve(TASK, budget=600, search="constants")
    assert result.verdict.recommended
    assert planted_gain(rs.train(TASK, result.constants)) > 0.9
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
