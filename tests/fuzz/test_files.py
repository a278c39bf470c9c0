"""Spoilt files of each kind are refused, or else the kernels can run what was read from them."""

import dataclasses
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.envs import find_task
from rewardsmith.envs.skyline import SKYLINE_NEAT, level_text
from rewardsmith.runs import StudyFile
from rewardsmith.schedules import load_schedule
from tests.fuzz.edits import (
    each_field_spoilt,
    each_line_spoilt,
    edited_bytes,
    edited_text,
    edited_tree,
)
from tests.fuzz.outcomes import unshrunk, works_or_is_refused

pytestmark = pytest.mark.filterwarnings("ignore::rewardsmith.ConfigWarning")

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests/fixtures/format-1"
AFFORDABLE_GENES = 60_000  # a larger population is sound, but too slow to try

OWN_LEVEL = "name = mine\njump = 3.5\n..........\n...==..E..\n.S...C.##G\n###^^#####\n"
MARIO_LEVEL = "--?S--%%--\n-M--|-<>-F\n--g-B-[]--\nXXXXb-XXXX\n"
NUMBERED_LEVEL = "solid = 1, 4-6\nenemy = 9\n0,0,0,0,5,0\n0,0,9,0,0,0\n1,1,1,4,1,1\n"
LEGEND = {"tiles": {"1": ["solid", "ground"], "0": "air", "8-9": "enemy"}}
MAP = "S . . #\n. X . .\n. . . G\n"
TABLE = rs.Table({0: {"death_penalty": 10, "time_bonus": 1}, 2: {"death_penalty": 40}}, "a note")
GRID_STUDY = 'task = "shaping-grid"\nbudget = 30\nout = "runs/a"\ngenerations = 3\nperiod = 1\n'
SKYLINE_STUDY = """\
seed = 1
preset = "quick"
horizon = 2
skill = "novice"
level = [{ name = "mine", rows = ["S...G", "#####"], jump = 3 }]
neat = { population = 6, weight.mutate_rate = 0.5, activation.options = ["sin"] }
rewards = { clear_bonus = 10, time_bonus = { value = 1, low = 0.1, high = 2, log = true } }
extensions = [{ budget = 4000 }]
"""
TINY = rs.skyline(horizon=3, period=1, population=4)


def grown(recurrent):
    """Return a small population that has hidden nodes and several species."""
    shape = {"n_inputs": 2, "n_outputs": 2, "population": 8, "recurrent": recurrent}
    neat = rs.Neat(rs.NeatConfig(**shape, node_add_prob=1, compatibility_threshold=0.5), seed=1)
    breed(neat, 4)
    neat.metadata["epoch"] = [1, {"loss": 0.5}]
    return neat


def breed(neat, n_generations=2):
    for _ in range(n_generations):
        generation = neat.ask()
        generation.activate(np.ones((2, neat.config.n_inputs)))
        neat.tell([len(genome.nodes) for genome in generation])
    assert len(set(neat.ask().species)) == neat.n_species


def is_affordable(config):
    n_nodes = config.n_inputs + config.n_outputs + config.n_hidden
    return config.population * max(n_nodes**2, 200) < AFFORDABLE_GENES


def use_level(path):
    level = rs.read_level(path).level
    rs.solve(level, max_states=200)
    path.write_text(level_text(level), encoding="utf-8")
    assert rs.read_level(path).level.rows == level.rows


def use_legend(path):
    path.with_name("numbers.csv").write_text("0,0,0,9,0,0\n1,1,1,1,1,1\n")
    rs.solve(rs.read_level(path.with_name("numbers.csv"), path).level, max_states=200)


def use_schedule(path):
    schedule = load_schedule(path)
    assert rs.train(TINY, schedule).outcome.ticks > 0
    if isinstance(schedule, rs.Controller):
        steering = schedule.start()
        steering.report(score=1e9)
        assert all(map(math.isfinite, steering.rewards.values()))
    schedule.save(path)
    assert load_schedule(path) == schedule


def use_genome(path):
    genome = rs.Genome.load(path)
    assert len(genome.network().activate([1.0] * genome.n_inputs)) == genome.n_outputs
    if genome.n_inputs < 100:
        genome.to_svg()
        breed(rs.Neat(rs.NeatConfig(**genome.shape, population=4), seed=1, genomes=[genome]))


def use_config(path):
    config = rs.NeatConfig.from_file(path)
    config = dataclasses.replace(config, population=min(config.population, 6))
    if is_affordable(config):
        breed(rs.Neat(config, seed=1))


def use_checkpoint(path):
    neat = rs.Neat.load(path)
    if is_affordable(neat.config):
        breed(neat)


def use_map(path):
    world = rs.GridWorld.from_file(path)
    assert rs.train_q_learning(world, 2, max_steps=20).shape == (world.symbols.size, 4)


def use_study(path):
    study = StudyFile.load(path)
    task = find_task(study.task, **study.options).with_rewards(study.rewards)
    rs.evolve(task, seed=study.seed, preset=study.preset, budget=study.budget, dry_run=True)
    if task.generations < 20 and is_affordable(getattr(task, "neat", SKYLINE_NEAT)):
        rs.train(task)


class Syntax(NamedTuple):
    """How a file's bytes become nested lists and dicts, and those bytes again."""

    decode: Callable
    encode: Callable


def toml_bytes(tree):
    return msgspec.toml.encode(without_none(tree if isinstance(tree, dict) else {"task": tree}))


def without_none(tree):
    if isinstance(tree, dict):
        return {key: without_none(each) for key, each in tree.items() if each is not None}
    return [without_none(x) for x in tree if x is not None] if isinstance(tree, list) else tree


JSON = Syntax(json.loads, lambda tree: json.dumps(tree).encode())
MSGPACK = Syntax(msgspec.msgpack.decode, msgspec.msgpack.encode)
TOML = Syntax(msgspec.toml.decode, toml_bytes)

# A file's name: a sound one's text or what saves it, its syntax if it is a tree, and its use.
KINDS = {
    "own.txt": (OWN_LEVEL, None, use_level),
    "mario.txt": (MARIO_LEVEL, None, use_level),
    "numbered.csv": (NUMBERED_LEVEL, None, use_level),
    "legend.json": (json.dumps(LEGEND, indent=1), JSON, use_legend),
    "controller.json": (rs.Controller.load(STORED), JSON, use_schedule),
    "timetable.json": (rs.evolve(TINY, search="pbt", budget=20).controller, JSON, use_schedule),
    "table.csv": (TABLE, None, use_schedule),
    "table.json": (TABLE, JSON, use_schedule),
    "network.json": (grown(recurrent=False).best, JSON, use_genome),
    "recurrent.json": (grown(recurrent=True).best, JSON, use_genome),
    "xor.cfg": ((ROOT / "examples/neat_python/xor.cfg").read_text("utf-8"), None, use_config),
    "population": (grown(recurrent=False), MSGPACK, use_checkpoint),
    "map.txt": (MAP, None, use_map),
    "skyline.toml": (SKYLINE_STUDY, TOML, use_study),
    "grid.toml": (GRID_STUDY, TOML, use_study),
}


@pytest.fixture(params=KINDS)
def kind(request, tmp_path):
    """Return a sound file's bytes, its syntax, and a function that tries others in its place."""
    path, (sample, syntax, use) = tmp_path / request.param, KINDS[request.param]
    if isinstance(sample, str):
        path.write_text(sample, encoding="utf-8")
    else:
        sample.save(path)
    sound = path.read_bytes()
    use(path)

    def attempt(contents):
        path.write_bytes(contents)
        with works_or_is_refused():
            use(path)

    return sound, syntax, attempt


def test_a_file_with_a_few_random_edits_works_or_is_refused(kind):
    sound, syntax, attempt = kind
    edits = [edited_bytes(sound)]
    if syntax is not MSGPACK:
        edits.insert(0, edited_text(sound.decode()).map(str.encode))
    if syntax:
        edits.insert(0, edited_tree(syntax.decode(sound)).map(syntax.encode))
    unshrunk(given(contents=st.one_of(edits))(attempt))()


@pytest.mark.heavy
def test_a_file_with_any_odd_value_in_any_field_works_or_is_refused(kind):
    sound, syntax, attempt = kind
    if syntax:
        spoilt = map(syntax.encode, each_field_spoilt(syntax.decode(sound)))
    else:
        spoilt = map(str.encode, each_line_spoilt(sound.decode()))
    for contents in spoilt:
        attempt(contents)
