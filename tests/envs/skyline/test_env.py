"""SkylineRun-v0 plays the game's own rules, alone and as a vector."""

import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import rewardsmith as rs
from rewardsmith.envs.skyline import HAND_TUNED, SKILLS
from rewardsmith.envs.skyline.drawing import Painter

ID = "rewardsmith:SkylineRun-v0"
LEVEL = rs.Level.built_in("district01")
FLAT = rs.Level("flat", ("........", "S..C...G", "########"))
PIT = rs.Level("pit", ("..........", "S........G", "##......##"))


def mostly_right(seed, shape):
    return np.random.default_rng(seed).choice(
        8, shape, p=[0.02, 0.02, 0.3, 0.02, 0.02, 0.02, 0.58, 0.02]
    )


def run_out(env, action):
    env.reset()
    steps = [env.step(action)]
    while not any(steps[-1][2:4]):
        steps.append(env.step(action))
    return steps


def test_it_passes_gymnasiums_checker_without_a_warning():
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(ID).unwrapped)


@pytest.mark.parametrize(
    "imports",
    [
        "import gymnasium",
        "import rewardsmith; assert not {'gymnasium', 'numpy'} & set(sys.modules);"
        "importlib.util.find_spec('gymnasium'); import gymnasium",
    ],
    ids=["gymnasium first", "rewardsmith first"],
)
def test_the_id_is_found_whichever_package_is_imported_first(imports):
    code = (
        f"import importlib.util, sys; {imports}; print(gymnasium.make({ID!r}).action_space);"
        "assert '_registration' not in repr((sys.meta_path, type(gymnasium.__spec__.loader)))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("Discrete(8)\n", "")


@pytest.mark.parametrize("skill", SKILLS)
def test_an_episode_is_a_run_of_the_game_and_pays_its_fitness(skill):
    env, game = gymnasium.make(ID, skill=skill), rs.Game(LEVEL)
    senses, _ = env.reset()
    paid = 0.0
    for action in mostly_right(1, LEVEL.tick_cap):
        assert senses.tolist() == game.observe()
        assert senses in env.observation_space
        senses, reward, terminated, truncated, _ = env.step(action)
        running = [game.tick(action) for _ in range(SKILLS[skill])][-1]
        paid += reward
        assert running != (terminated or truncated)
        if not running:
            break
    end = game.outcome
    assert not end.cleared
    assert paid == end.max_px + 250 * end.checkpoints - 25 * end.deaths


def test_info_holds_the_unweighted_terms_of_a_clear():
    env = gymnasium.make(ID, level=FLAT, rewards={"checkpoint_bonus": 7})
    steps = run_out(env, rs.Game.RIGHT)
    unused = FLAT.tick_cap - len(steps)
    assert {key: sum(step[4][key] for step in steps) for key in steps[0][4]} == {
        "distance": 7 * 32,
        "checkpoint_bonus": 1,
        "clear_bonus": 1,
        "time_bonus": unused,
        "death_penalty": 0,
        "is_success": 1,
    }
    assert sum(step[1] for step in steps) == 7 * 32 + 7 + 1500 + unused / 2
    assert steps[-1][2:4] == (True, False)


def test_the_last_death_terminates_and_a_stall_truncates():
    fallen = run_out(gymnasium.make(ID, level=PIT), rs.Game.RIGHT)
    assert fallen[-1][2:4] == (True, False)
    assert sum(step[4]["death_penalty"] for step in fallen) == -3
    assert run_out(gymnasium.make(ID), 0)[-1][2:4] == (False, True)


@pytest.mark.parametrize("level", [LEVEL, FLAT, PIT], ids=lambda level: level.name)
@pytest.mark.parametrize("limit", [None, 1, 45])
def test_the_native_vector_equals_gymnasiums_own_vector_of_single_environments(level, limit):
    options = {"level": level, "skill": "skilled", "max_episode_steps": limit}
    count = 35  # more than a block of lanes
    native = gymnasium.make_vec(ID, count, **options)
    plain = gymnasium.make_vec(ID, count, vectorization_mode="sync", **options)
    assert type(native).__name__ == "SkylineVectorEnv"
    np.testing.assert_array_equal(native.reset(seed=0)[0], plain.reset(seed=0)[0])
    n_ended = 0
    for number, actions in enumerate(mostly_right(2, (300, count))):
        if number == 20:
            mask = np.arange(count) % 3 == 0
            ours, theirs = (env.reset(options={"reset_mask": mask})[0] for env in (native, plain))
            np.testing.assert_array_equal(ours, theirs)
        *ours, our_info = native.step(actions)
        *theirs, their_info = plain.step(actions)
        for our, their in zip(ours, theirs, strict=True):
            assert our.dtype == their.dtype
            assert np.array_equal(our, their)
        assert all(np.array_equal(our_info[key], their_info[key]) for key in their_info)
        n_ended += (ours[2] | ours[3]).sum()
    assert n_ended > 0


def test_each_runner_is_drawn_as_the_game_is():
    envs = gymnasium.make_vec(ID, 2, render_mode="rgb_array")
    envs.reset()
    games = [rs.Game(LEVEL), rs.Game(LEVEL)]
    for _ in range(30):
        envs.step([2, 6])
        games[0].tick(2)
        games[1].tick(6)
    frames = envs.render()
    assert not np.array_equal(*frames)
    for frame, game in zip(frames, games, strict=True):
        np.testing.assert_array_equal(frame, Painter(LEVEL).frame(game))


@pytest.mark.parametrize("actions", [[0, 8], [-1, 0], [0], [0.5, 1], [[0, 1]], 3])
def test_wrong_actions_are_refused_and_change_nothing(actions):
    envs, fresh = gymnasium.make_vec(ID, 2), gymnasium.make_vec(ID, 2)
    with pytest.raises(ValueError, match="action"):
        envs.step(actions)
    np.testing.assert_array_equal(envs.step([2, 6])[0], fresh.step([2, 6])[0])


def test_a_misspelt_reward_gets_the_nearest():
    with pytest.raises(ValueError, match="did you mean 'death_penalty'"):
        gymnasium.make(ID, rewards={"death_penalti": 1})


def test_the_example_finds_that_jumping_goes_further():
    example = Path(__file__).parents[3] / "examples" / "skyline_gymnasium.py"
    done = subprocess.run([sys.executable, example], capture_output=True, text=True, check=True)
    walking, jumping = (float(line.split()[-2]) for line in done.stdout.splitlines())
    assert 0 < walking < jumping


def test_its_terms_pass_the_baseline_check_of_a_gymnasium_task():
    task = rs.GymTask(
        lambda: gymnasium.make(ID, level=FLAT),
        rewards={"distance": 1, **HAND_TUNED},
        score="distance",
        learner=rs.GymNeat(population=20, score_episodes=1),
        generations=2,
    )
    env, policy = task.make_env(), rs.train(task)
    senses, ended = env.reset()[0], False
    while not ended:
        senses, _, terminated, truncated, info = env.step(policy(senses))
        ended = terminated or truncated
    assert info["is_success"]
