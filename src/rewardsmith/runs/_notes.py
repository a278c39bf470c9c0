"""What a reader of a result should know, in sentences."""

from collections.abc import Iterator, Mapping, Sequence

from rewardsmith.schedules import Reward
from rewardsmith.search import COMPARE, Conclusion

from ._format import Edit, Entry, Settings


def plain_zeros(rewards: Mapping[str, Reward]) -> Iterator[str]:
    for name, reward in rewards.items():
        if reward.value == 0 and reward.low is None:
            yield (
                f"The reward {name} is a plain 0, so it stays 0. Give it a range to search it: "
                "Reward(0, low=..., high=...)."
            )


def notes_on(
    settings: Settings,
    last: Conclusion,
    pilots: Sequence[Entry],
    edits: Sequence[Edit],
    ignored_seed: bool,
) -> Iterator[str]:
    if last.search != COMPARE:
        yield from plain_zeros(settings.task.rewards)
    if ignored_seed:
        yield (
            "The learner does not follow its seed: the same training, run twice, scored "
            "differently. So it is treated as deterministic=False. The verdict stands, but "
            "the run cannot be repeated, and verify works from the stored scores."
        )
    if any(each.training.read_once for each in pilots):
        yield (
            "The learner does not read its rewards and settings anew in each generation, so it "
            "cannot follow a schedule"
            + (", and the run searched constants." if last.verdict else ".")
        )
    if last.errors:
        yield (
            f"{last.errors:,} of the trainings raised twice, and count as failed. The run keeps "
            f"each traceback. The first ended in: {last.first_error.splitlines()[-1]}"
        )
    for edit in edits:
        if edit.trainings:
            yield f"The learner's code was edited after {edit.trainings:,} trainings."
    if not last.stands:
        yield "The last extension proved less than an earlier test, whose answer therefore stands."
    if last.verdict is None:
        yield (
            "A smoke run is not evidence: the best of 6 controllers on one seed beats the "
            "baseline 6 times in 7 by luck alone. The quick preset ends in a verdict."
        )
