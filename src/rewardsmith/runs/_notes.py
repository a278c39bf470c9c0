"""What a reader of a result should know, in sentences."""

from collections.abc import Iterator, Mapping, Sequence

from rewardsmith.schedules import Reward
from rewardsmith.search import COMPARE, SEARCHES, Conclusion
from rewardsmith.tasks import TaskSpec

from ._edits import MAX_NAMED, at_an_edge, changes_in
from ._format import Edit, Entry, Settings

NO_TERMS = (
    "No terms were logged. With each term's total (terms= in report, or in [command]), the report "
    "diagnoses the reward. They guide the search too, but on our held-out tasks that saved no "
    "trainings on average."
)


def plain_zeros(rewards: Mapping[str, Reward]) -> Iterator[str]:
    for name, reward in rewards.items():
        if reward.value == 0 and reward.low is None:
            yield (
                f"The reward {name} is a plain 0, so it stays 0. Give it a range to search it: "
                "Reward(0, low=..., high=...)."
            )


def notes_on(
    settings: Settings,
    answer: Conclusion,
    last: Conclusion,
    pilots: Sequence[Entry],
    edits: Sequence[Edit],
    ignored_seed: bool,
) -> Iterator[str]:
    if last.search != COMPARE and not SEARCHES[last.search].finds_programs:
        yield from plain_zeros(settings.task.rewards)
    if last.note:
        yield last.note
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
    if last.search != COMPARE and last.verdict:
        yield from _on_searching_again(settings.task, answer, pilots)
    if last.verdict is None:
        yield (
            "A smoke run is not evidence: the best of 6 controllers on one seed beats the "
            "baseline 6 times in 7 by luck alone. The quick preset ends in a verdict."
        )


def _on_searching_again(
    spec: TaskSpec, answer: Conclusion, pilots: Sequence[Entry]
) -> Iterator[str]:
    is_edit = answer.controller.is_constant and answer.verdict and answer.verdict.recommended
    if is_edit and (names := at_an_edge(spec, changes_in(spec, answer.constants))):
        listed = ", ".join(names[:MAX_NAMED]) + " and others" * (len(names) > MAX_NAMED)
        yield (
            f"The answer lies near the edge of the range of {listed}. A wider range "
            "may gain more; give this run as its warm start."
        )
    n_rewards = sum(not (each.is_setting or each.is_fixed) for each in spec.rewards.values())
    has_terms = any(each.training.terms for each in pilots)
    if answer.search == "constants" and n_rewards > 1 and not has_terms:
        yield NO_TERMS
