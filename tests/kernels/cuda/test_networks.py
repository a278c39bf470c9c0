"""A thread's outputs have the bits of the CPU's, for every kind of network and program."""

import numpy as np
import pytest

import rewardsmith as rs
from rewardsmith.envs.skyline import make_world
from rewardsmith.kernels import core
from rewardsmith.kernels.cuda import BoundKernel, Kernel, Rules, _kernel
from rewardsmith.neat import Choice
from rewardsmith.neat._kinds import ACTIVATIONS, AGGREGATIONS
from rewardsmith.tasks._training_batch import networks_of

N_INPUTS, N_OUTPUTS, N_STEPS, WIDTH = 16, 3, 3, 10  # a batch needs a world: these fit Skyline Run
STATE = np.dtype([("step", np.int32), ("seen", np.float32, (N_STEPS * N_OUTPUTS,))])


def reset(state, data, variant, low, high):
    pass


def observe(state, data, inputs):
    for index in range(N_INPUTS):
        inputs[index] = data[state.step * N_INPUTS + index]


def step(state, data, outputs):
    for index in range(N_OUTPUTS):
        state.seen[state.step * N_OUTPUTS + index] = outputs[index]
    state.step += 1
    return state.step == N_STEPS


def outcome(state, data, row):
    for index in range(N_STEPS * N_OUTPUTS):
        row[index] = np.float64(state.seen[index])


def evolved(config, n_generations):
    """Return genomes of every age, bred to be large."""
    neat, genomes = rs.Neat(config, seed=3), []
    for _ in range(n_generations):
        population = list(neat.ask())
        genomes += population
        neat.tell([len(each.nodes) for each in population])
    return genomes


def assert_same_bits(config, genomes, samples):
    rules = Rules(STATE, samples.dtype, reset, observe, step, outcome, WIDTH, finite_inputs=False)
    rules = rules._replace(finite_inputs=bool(np.isfinite(samples).all()))
    queue = BoundKernel(Kernel(rules, networks_of(config)), samples).queue()
    world = make_world([rs.Level.built_in("district01")], "expert")
    batch = core.GenomeBatch(world, genomes[0].shape, [each.to_native() for each in genomes], queue)
    ours = batch.play(0, 0)[:, : N_STEPS * N_OUTPUTS]
    networks = [genome.network() for genome in genomes]
    theirs = np.reshape([[each.activate(x) for x in samples.tolist()] for each in networks], (-1,))
    assert len(set(theirs.tolist())) > len(genomes) // 2
    # A NaN's sign and payload differ between processors, and nothing ever reads them.
    ours, theirs = (np.where(np.isnan(each), 0.123, each) for each in (ours.ravel(), theirs))
    assert ours.tobytes() == theirs.tobytes()


def samples_of(scale=1.0):
    return np.float32(np.random.default_rng(5).normal(size=(N_STEPS, N_INPUTS)) * scale)


def any_of(names):
    return Choice("random", options=tuple(names), mutate_rate=0.3)


def config_of(is_quick, **settings):
    usual = {"population": 400 if is_quick else 8, "node_add_prob": 0.8, "conn_add_prob": 0.9}
    return rs.NeatConfig(n_inputs=N_INPUTS, n_outputs=N_OUTPUTS, **usual | settings)


@pytest.mark.parametrize("recurrent", [False, True])
@pytest.mark.parametrize("aggregations", [["sum"], AGGREGATIONS], ids=["sum", "any"])
def test_every_activation_and_aggregation(gpu, is_quick, recurrent, aggregations):
    config = config_of(
        is_quick,
        recurrent=recurrent,
        activation=any_of(ACTIVATIONS),
        aggregation=any_of(aggregations),
        connected_share=0.3,
    )
    genomes = evolved(config, 12)
    nodes = [node for genome in genomes for node in genome.nodes]
    assert {node.activation for node in nodes} == set(ACTIVATIONS)
    assert {node.aggregation for node in nodes} == set(aggregations)
    hidden = {len(genome.nodes) - N_OUTPUTS for genome in genomes}
    assert hidden >= set(range(7))  # dense programs, and sparse ones
    assert_same_bits(config, genomes, samples_of())


def test_denormal_numbers_are_not_flushed(gpu, is_quick):
    still = rs.Trait(init_stdev=0, mutate_rate=0, replace_rate=0)
    config = config_of(is_quick, activation=Choice("identity"), bias=still)
    assert_same_bits(config, evolved(config, 3), samples_of(1e-40))


def test_an_input_that_is_not_finite_reaches_only_what_it_is_connected_to(gpu, is_quick):
    config = config_of(is_quick, activation=Choice("identity"), connected_share=0.2)
    samples = samples_of()
    samples[:, 2], samples[1, 7] = np.inf, np.nan
    assert_same_bits(config, evolved(config, 8), samples)


def test_networks_that_outgrow_the_kernel_get_a_larger_one(gpu, is_quick, monkeypatch):
    monkeypatch.setattr(_kernel, "LEAST_HIDDEN", 4)
    config = config_of(is_quick, recurrent=True)
    genomes = evolved(config, 12)
    assert max(len(genome.nodes) for genome in genomes) > 8
    assert_same_bits(config, genomes, samples_of())
