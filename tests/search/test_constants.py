import rewardsmith as rs
from tests.synthetic import planted_gain, synthetic, with_noise

TASK = synthetic(with_noise(planted_gain))


def test_it_finds_planted_constants_and_they_are_what_was_tested():
    result = rs.evolve(TASK, budget=600, search="constants")
    assert result.verdict.recommended
    assert planted_gain(rs.train(TASK, result.constants)) > 0.8
    tested = {tuple(values) for each in result.sides.controller for _, values in each.rewards}
    assert tested == {tuple(result.constants.values())}
