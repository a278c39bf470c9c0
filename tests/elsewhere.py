"""What the tests of executors and of Ray share."""

import rewardsmith as rs

OWN_TASK = """
import threading
import rewardsmith as rs

BONUS = 10
LOCK = threading.Lock()  # which no pickle could carry

def train(trial):
    with LOCK:
        if trial.seed == 13:
            raise KeyError("unlucky")
    trial.report(trial.seed + BONUS * trial.rewards["a"])

task = rs.Task(train, rewards={"a": 1.0}, generations=1)
"""


def records(folder):
    """Return all that a run stores but its times."""
    with rs.Run(folder) as run:
        tables = "candidates", "trainings", "stats", "conclusions"
        return {table: list(run.bodies(table)) for table in tables}


def other_release(folder):
    """Return a folder that, first on a process's path, makes it report another release."""
    info = folder / "site" / "rewardsmith-99.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: rewardsmith\nVersion: 99.0\n")
    return info.parent
