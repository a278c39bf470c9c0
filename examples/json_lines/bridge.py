"""Drive a trainer in another interpreter, for a simulator that pins an old Python.

TRAINER_PYTHON=/path/to/old/python rewardsmith evolve --task examples/json_lines/bridge.py:task
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import rewardsmith as rs

PYTHON = os.environ.get("TRAINER_PYTHON", sys.executable)
TRAINER = Path(__file__).with_name("old_trainer.py")


class Bridge:
    def __init__(self, seed):
        self.trainer = subprocess.Popen(
            [PYTHON, TRAINER, str(seed)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def set_rewards(self, rewards):
        self.rewards = dict(rewards)

    def step(self):
        print(json.dumps(self.rewards), file=self.trainer.stdin, flush=True)
        if not (line := self.trainer.stdout.readline()):
            raise RuntimeError(f"the trainer ended with status {self.trainer.wait()}")
        return rs.Progress(**json.loads(line))

    def close(self):
        """Called however the training ends, so that no trainer is left running."""
        self.trainer.terminate()
        self.trainer.communicate()


task = rs.Task(Bridge, rewards={"speed": 1.0, "energy": -1.0}, generations=20, timeout=600)
