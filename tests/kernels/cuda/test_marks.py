"""A function's mark decides how the GPU's compiler rewrites it, wherever the function lives."""

import numpy as np
import pytest

from rewardsmith.envs.skyline import SKYLINE_NEAT
from rewardsmith.envs.skyline._threads import thread_rules
from rewardsmith.kernels import jit
from rewardsmith.kernels.cuda import _primitives
from rewardsmith.kernels.cuda._episode import episode
from rewardsmith.kernels.fingerprint import fingerprint
from rewardsmith.kernels.portable import scalars
from rewardsmith.kernels.portable.scalars import is_portable, portable
from rewardsmith.tasks._training_batch import networks_of


def test_all_that_skyline_runs_kernel_calls_is_marked():
    reached = []
    primitives = scalars.mul, scalars.bits_of, scalars.from_bits
    primitives += _primitives.local, _primitives.offset_by
    collect = jit.Compiler(reached.append, dict.fromkeys(primitives))
    collect(episode(thread_rules(1, False), networks_of(SKYLINE_NEAT), 64))
    assert {"play", "move", "median", "tanh"} <= {each.__name__ for each in reached}
    assert [each.__name__ for each in reached if not is_portable(each)] == []


def test_the_mark_is_part_of_a_kernels_key():
    def doubled(x):
        return x + x

    before = fingerprint(doubled)
    assert fingerprint(portable(doubled)) not in (before, None)


@pytest.mark.heavy
def test_a_marked_function_has_plain_products_and_any_other_has_guarded_ones(compiler):
    def outcome(state, table, row):
        row[0] = np.float64(state.x[0]) * np.float64(state.y[0]) + np.float64(state.vx[0])

    def ptx():
        rules = thread_rules(1, False)._replace(outcome=outcome)
        return compiler.compile_kernel(episode(rules, networks_of(SKYLINE_NEAT), 64), rules).ptx

    assert "fma.rn.f64" not in ptx()
    portable(outcome)
    assert "fma.rn.f64" in ptx()
