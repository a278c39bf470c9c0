"""Small training commands, for the tests of commands, studies and Slurm."""

import json
import subprocess
import sys
import textwrap
import time

import psutil

import rewardsmith as rs

PYTHON = [sys.executable, "-S"]
START = """\
import json, os, random, signal, subprocess, sys, time
seed, folder, rewards = int(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3])
name, rng = os.path.basename(folder), random.Random(seed)
with open("calls", "a") as calls:
    print(name, os.getpid(), file=calls)
"""
LEARNS = """
for _ in range(5):
    print("score", rng.gauss(0, 0.1) - abs(rewards["a"] / rewards["b"] - 3))
"""


def command_task(folder, *parts, **keywords):
    """Return the task of a script that has `seed`, `folder`, `name`, `rewards` and `rng`."""
    (folder / "train.py").write_text(START + "\n".join(map(textwrap.dedent, parts)))
    run = [*PYTHON, "train.py", "{seed}", "{dir}", "{rewards_json}"]
    usual = {"rewards": {"a": 1.0, "b": 1.0}, "log": "stdout", "score": r"score (\S+)"}
    return rs.CommandTask(keywords.pop("run", run), root=folder, **usual | keywords)


def write_study(folder, *parts, above="", within=""):
    """Write such a script, and a study file for it."""
    keywords = command_task(folder, *parts).keywords()
    table = "\n".join(f"{key} = {json.dumps(keywords[key])}" for key in ("run", "log", "score"))
    text = f"budget = 20\n{above}\n[command]\n{table}\n{within}\n[rewards]\na = 1\nb = 1\n"
    (folder / "robot.toml").write_text(text)
    return folder / "robot.toml"


def calls(folder):
    """Return the name and the process of each training that has begun."""
    text = (folder / "calls").read_text() if (folder / "calls").exists() else ""
    return [(name, int(pid)) for name, pid in map(str.split, text.splitlines())]


def objection(run):
    """Return why a run recommends nothing, whether it was refused or reached a verdict."""
    try:
        verdict = run().verdict
    except ValueError as error:
        return str(error)
    assert not verdict.recommended
    return verdict.advice


def start(folder, *arguments):
    """Start `rewardsmith` in a folder, without waiting for it."""
    words = [sys.executable, "-m", "rewardsmith", *map(str, arguments)]
    return subprocess.Popen(words, cwd=folder, stderr=subprocess.PIPE, text=True)


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
