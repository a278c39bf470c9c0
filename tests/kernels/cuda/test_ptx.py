"""The kernels compile without a GPU, to instructions that round as the CPU's do."""

import io
import operator
import re

import pytest

from rewardsmith.envs.skyline import SKYLINE_NEAT
from rewardsmith.envs.skyline._threads import thread_rules
from rewardsmith.kernels.cuda import Networks
from rewardsmith.kernels.cuda._episode import episode
from rewardsmith.kernels.portable import scalars
from rewardsmith.neat._kinds import ACTIVATIONS, AGGREGATIONS
from rewardsmith.tasks._training_batch import networks_of
from tests.kernels.cuda import maze

pytestmark = pytest.mark.heavy

EVERY_ACTIVATION = sum(ACTIVATIONS.values())
HIDDEN_ROOM = 64


def kernel_ptx(compiler, rules, networks):
    return compiler.compile_kernel(episode(rules, networks, HIDDEN_ROOM), rules).ptx


def inexact(ptx):
    """Return the instructions that fuse, approximate or flush, and the products that yet may fuse.

    The assembler is free to fuse a product with a sum if neither names its rounding.
    """
    instructions = set(re.findall(r"\b[a-z0-9]+(?:\.[a-z0-9]+)*\.f(?:32|64)\b", ptx))
    return {each for each in instructions if re.match(r"fma|mad|mul\.f|.*(ftz|approx|full)", each)}


def test_skyline_run_is_exact_and_stays_in_registers(compiler):
    ptx = kernel_ptx(compiler, thread_rules(1, False), networks_of(SKYLINE_NEAT))
    assert ptx.count("mul.rn.f32") > 48
    assert not inexact(ptx)
    # The thread's only memory is for the values of a sparse program.
    (size,) = re.findall(r"__local_depot\d+\[(\d+)\]", ptx)
    assert int(size) == pytest.approx(4 * (16 + 3 + HIDDEN_ROOM), abs=8)


def test_every_activation_and_aggregation_is_exact(compiler):
    networks = Networks(16, 3, True, EVERY_ACTIVATION | sum(AGGREGATIONS.values()))
    ptx = kernel_ptx(compiler, thread_rules(3, True), networks)
    assert "div.rn.f32" in ptx
    assert not inexact(ptx)


# From capability 10, the compiler has another back end.
@pytest.mark.parametrize("capability", [(7, 5), (9, 0), (10, 0), (12, 0)], ids=str)
@pytest.mark.parametrize("world", ["skyline", "maze"])
def test_each_capability_gets_an_exact_cubin_with_the_symbols_to_load(compiler, capability, world):
    from elftools.elf.elffile import ELFFile

    from rewardsmith.kernels.cuda._device import RAISED

    if world == "maze":
        task = maze.make_task()
        rules, networks = task.rules.thread_rules(), networks_of(task.neat)
        allowed = {"mul.f32", "mul.f64"}  # each goes straight to an add.rn
    else:
        rules, networks, allowed = thread_rules(1, False), networks_of(SKYLINE_NEAT), set()
    name, cubin, ptx = compiler.compile_kernel(episode(rules, networks, HIDDEN_ROOM), rules)
    assert ".target sm_{}{}".format(*capability) in ptx
    assert "add.rn.f64" in ptx or world == "skyline"
    assert inexact(ptx) <= allowed
    symbols = ELFFile(io.BytesIO(cubin)).get_section_by_name(".symtab").iter_symbols()
    exported = {
        each.name: (each["st_info"]["type"], each["st_size"])
        for each in symbols
        if each["st_info"]["bind"] == "STB_GLOBAL" and each["st_shndx"] != "SHN_UNDEF"
    }
    assert exported[name][0] == "STT_FUNC"
    assert exported[RAISED.decode()] == ("STT_OBJECT", 4)


def test_a_plain_product_would_be_caught(compiler, monkeypatch):
    monkeypatch.setitem(compiler.SWAPS, scalars.mul, operator.mul)
    ptx = kernel_ptx(compiler, thread_rules(1, False), networks_of(SKYLINE_NEAT))
    assert "fma.rn.f32" in inexact(ptx)


def test_what_only_the_cpu_can_compile_is_refused(compiler):
    def step(state, outputs, random, heights):
        state.climbed = sorted([state.wind, 1.0])[0]
        return False

    task = maze.make_task(step)
    with pytest.raises(ValueError, match=r"(?s)cannot compile this world for the GPU.*sorted"):
        kernel_ptx(compiler, task.rules.thread_rules(), networks_of(task.neat))
