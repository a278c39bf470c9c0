"""What a test training leaves in its folder: its policy, and the actions of one episode."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from rewardsmith import _files
from rewardsmith.tasks import Trial, hash_seed

from ._policy import Policy, Space
from ._shaped import EPISODE_KEY, ShapedEnv, Shaping

GENOME, MODEL, STATISTICS = "policy.json", "model.zip", "vecnormalize.pkl"
EPISODE = "episode.json"
SHOWN_KEY = 3

Steps = Iterator[tuple[Any, dict[str, Any]]]  # each action, and the info that followed it


def keep(trial: Trial, save: Callable[[Path, int], None]) -> None:
    """Save what a test training learned. Its scores matter more, so a failure is only a warning."""
    if trial.is_worth_keeping:
        try:
            save(trial.dir, hash_seed(trial.seed, SHOWN_KEY))
        except Exception as error:
            logging.getLogger("rewardsmith").warning("%s is not all saved: %s", trial.name, error)


def save_genome(policy: Policy, shaping: Shaping, folder: Path, seed: int) -> None:
    def steps(env: ShapedEnv) -> Steps:
        policy.reset()
        observation, _ = env.reset(seed=seed)
        while True:
            observation, _, _, _, info = env.step(action := policy(observation))
            yield action, info

    policy.genome.save(folder / GENOME)
    if shaping.renders:
        with closing(ShapedEnv(shaping)) as env:
            _save_episode(folder, seed, env.action_space, steps(env))


def save_model(model: Any, shaping: Shaping, folder: Path, seed: int) -> None:
    """The episode is the first environment's, seen through the wrappers that the model has."""
    envs = model.get_env()

    def steps() -> Steps:
        envs.seed(seed)
        observations, state, dones = envs.reset(), None, None
        while True:
            actions, state = model.predict(observations, state, dones, deterministic=True)
            observations, _, dones, infos = envs.step(actions)
            yield actions[0], infos[0]

    model.save(folder / MODEL)
    if normaliser := model.get_vec_normalize_env():
        normaliser.save(folder / STATISTICS)
        normaliser.training = False
    if shaping.renders:
        _save_episode(folder, seed, envs.action_space, steps())


def _save_episode(folder: Path, seed: int, space: Space, steps: Steps) -> None:
    actions = []
    for action, info in steps:
        actions.append(action)
        if EPISODE_KEY in info:
            score = info[EPISODE_KEY].score
            episode = {"seed": seed, "score": score, "actions": space.to_jsonable(actions)}
            _files.replace(folder / EPISODE, json.dumps(episode).encode())
            return
