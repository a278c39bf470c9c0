"""Whole trainings have the CPU's bytes: in the simulator on tiny cases, and on a GPU."""

import dataclasses
import pickle

import pytest

import rewardsmith as rs
from rewardsmith.envs.skyline import SKYLINE_NEAT, make_kernel
from rewardsmith.kernels.cuda import _launching
from tests.kernels.cuda import maze

SHORT = rs.Level("short", ("." * 16, "." * 16, ".S...^.C..E....G", "###.############"))


def heavy(device):
    return pytest.param(device, marks=pytest.mark.heavy)


def trainings(task, seeds):
    """Return each training's record and best genome."""
    trials = [task.trial(task.baseline, seed) for seed in seeds]
    agents = task.learn(trials)
    return [(task.record(trial), agent[:2]) for trial, agent in zip(trials, agents, strict=True)]


def skyline(is_quick, skill="expert", **settings):
    if is_quick:
        levels = ["district01", "district02", "district03"]
        return rs.skyline(levels, skill, neat=dataclasses.replace(SKYLINE_NEAT, **settings))
    neat = dataclasses.replace(SKYLINE_NEAT, population=4, **settings)
    levels = [SHORT, dataclasses.replace(SHORT, name="quick", speed=6)]
    return rs.skyline(levels, skill, generations=2, neat=neat)


@pytest.mark.parametrize(
    "options",
    [{}, {"skill": "skilled", "recurrent": True, "node_add_prob": 0.5}],
    ids=["default", "recurrent"],
)
def test_skyline_run(gpu, is_quick, options):
    task, seeds = skyline(is_quick, **options), range(10 if is_quick else 3)
    assert len(set(map(task.level_for, seeds))) > 1
    assert trainings(task.on("cuda"), seeds) == trainings(task, seeds)


def test_every_column_of_progress(gpu, is_quick):
    def progress(task):
        trials = [task.trial(task.baseline, seed) for seed in (1, 2)]
        return task.begin([1, 2], 0).step(trials, 2)

    task = skyline(is_quick, "novice")
    expected = progress(task)
    assert expected[:, :, 6:].any()  # the terms
    assert progress(task.on("cuda")).tobytes() == expected.tobytes()


def test_work_too_large_for_the_device_goes_in_batches(gpu, is_quick, monkeypatch):
    task, seeds = skyline(is_quick, "novice"), range(4)
    words = 20_000 if is_quick else 512
    monkeypatch.setattr(gpu, "free_bytes", words * _launching.WORD * _launching.STREAMS_PER_DEVICE)
    prepared, prepare = [], _launching.BoundKernel.prepare

    def counted(*arguments):
        prepared.append(prepare(*arguments))
        return prepared[-1]

    monkeypatch.setattr(_launching.BoundKernel, "prepare", counted)
    assert trainings(task.on("cuda"), seeds) == trainings(task, seeds)
    assert {arguments["capacity"] for _, arguments in prepared} == {words}
    assert len(prepared) >= 2 * task.generations


def test_a_task_that_has_trained_on_the_gpu_can_go_to_a_cluster(simulated):
    task = skyline(False, "novice").on("cuda")
    here = trainings(task, [1])
    make_kernel.cache_clear()
    simulated.launches.clear()
    assert trainings(pickle.loads(pickle.dumps(task)), [1]) == here
    assert len(simulated.launches) == task.generations


@pytest.mark.parametrize("gpu", [heavy("simulated"), heavy("stand_in"), "real"], indirect=True)
def test_a_users_world(gpu, is_quick):
    task = maze.make_task(population=150 if is_quick else 10, node_add_prob=0.5)
    assert trainings(task.on("cuda"), range(3)) == trainings(task, range(3))


def strays(state, outputs, random, heights):
    state.steps += 1
    if outputs[0] == -1:  # which random play never has
        state.climbed = heights[state.steps + 5, 0]
    return False


def objects(state, outputs, random, heights):
    if outputs[0] == -1:
        raise ValueError("no")
    return False


@pytest.mark.parametrize("step", [strays, objects])
@pytest.mark.parametrize("gpu", [heavy("stand_in"), "real"], indirect=True)
def test_a_mistake_in_a_world_is_reported(gpu, step):
    task = maze.make_task(step, activation=rs.Choice("clamped"))
    with pytest.raises(ValueError, match="raised an exception on the GPU"):
        trainings(task.on("cuda"), [1])


@pytest.mark.parametrize("search", ["neat", "pbt"])
def test_a_run_is_begun_on_one_device_and_extended_and_verified_on_either(real, search, tmp_path):
    task = rs.skyline(settings=["weight_mutate_rate"])
    on_cpu = rs.evolve(task, budget=300, search=search, out=tmp_path / "cpu")
    on_gpu = rs.evolve(task, budget=300, search=search, out=tmp_path / "cuda", device="cuda")
    assert (on_gpu.stats, on_gpu.verdict) == (on_cpu.stats, on_cpu.verdict)
    longer = rs.resume(tmp_path / "cpu", budget=600, device="cuda")
    other = rs.resume(tmp_path / "cuda", budget=600, device="cpu")
    assert (longer.stats, longer.verdict) == (other.stats, other.verdict)
    assert rs.verify(tmp_path / "cuda", device="cuda") is None
