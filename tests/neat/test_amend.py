import numpy as np
import pytest
from msgspec.structs import replace

import rewardsmith as rs
from rewardsmith.neat import Node


@pytest.fixture
def neat():
    return rs.Neat(rs.NeatConfig(n_inputs=2, n_outputs=1, population=12), seed=1)


def test_an_amended_genome_is_run_and_bred_from(neat):
    better = replace(neat.ask()[5], nodes=(Node(0, bias=20.0),))
    neat.amend({5: better})
    assert neat.ask().activate([[0, 0]])[5].item() == pytest.approx(1)
    neat.tell(np.arange(12) == 5)
    assert better in list(neat.ask())


def test_a_node_that_the_population_never_invented_is_refused(neat):
    before = list(neat.ask())
    with pytest.raises(ValueError, match="genome 5 must keep"):
        neat.amend({4: before[0], 5: replace(before[5], nodes=(Node(0), Node(9)))})
    with pytest.raises(ValueError, match="index"):
        neat.amend({12: before[0]})
    assert list(neat.ask()) == before
