"""Both sides' best runners, simulated again from their genomes."""

from rewardsmith.learners.skyline.drawing import Replay
from rewardsmith.tasks import SkylineAgent, SkylineTask

from ._rerun import Rerun


def replay_of(task: SkylineTask, seed: int, agent: SkylineAgent) -> Replay:
    """Replay a training's best runner, and refuse a replay that ends in another outcome."""
    replay = Replay.of_genome(task.level_for(seed), agent.genome, task.skill)
    if replay.outcome != agent.outcome:
        raise ValueError(f"the replay ends in {replay.outcome}, not the recorded {agent.outcome}")
    return replay


def replays(rerun: Rerun) -> dict[str, Replay]:
    task = rerun.task
    if not isinstance(task, SkylineTask):
        raise ValueError(f"only Skyline Run has replays, and its task is {task.kind}")
    return {side: replay_of(task, rerun.seed, agent) for side, agent in rerun.agents().items()}
