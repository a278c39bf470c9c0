"""What every schedule does."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

import msgspec

from rewardsmith import _files

from ._progress import Scale
from ._rewards import Reward, settings_among
from ._steering import Steering

FORMAT = "rewardsmith controller"
FORMAT_VERSION = 2
MAX_GENERATIONS = 10_000_000


class Schedule(
    msgspec.Struct,
    frozen=True,
    dict=True,
    omit_defaults=True,
    forbid_unknown_fields=True,
    tag_field="kind",
    tag=str.lower,
):
    """Anything that sets rewards during a training, as a run's answer does."""

    # A subclass has `period`, `rewards` and the first three methods, and is listed in `_kinds`.

    if TYPE_CHECKING:

        @property
        def period(self) -> int:
            """The rewards may change only ahead of generations that are multiples of this."""

        @property
        def rewards(self) -> dict[str, Reward]:
            """The hand-tuned values and ranges of the task that it was made for, if known."""

    def answer(self, steering: Steering) -> dict[str, float]:
        """Return the rewards and settings for the generation that is about to begin."""
        raise NotImplementedError

    def extremes(self) -> Sequence[Mapping[str, float]]:
        """Return answers that include the lowest and the highest value of all that it sets."""
        raise NotImplementedError

    def for_task(self, hand_tuned: Mapping[str, float]) -> Self:
        """Return it with a value for each of a task's rewards, or refuse it if it sets others."""
        raise NotImplementedError

    @property
    def is_constant(self) -> bool:
        """Whether the rewards stay the same through every training."""
        first, *others = self.extremes()
        return all(each == first for each in others)

    def score_scale(self) -> Scale | None:
        """Return how it scales the scores, if it reads them."""
        return None

    def start(self, rewards: Collection[str] | None = None) -> Steering:
        """Begin steering a loop of your own: read ``rewards`` and ``settings``, then ``report``.

        Args:
            rewards: The loop's rewards or their names, to refuse a schedule made for others.
        """
        settings = settings_among(self.rewards)
        if rewards is not None:
            self.check_names([*rewards, *(name for name in settings if name not in rewards)])
        return Steering(self, self.score_scale() or Scale(0, 1), settings)

    def by_generation(self, generations: int) -> list[dict[str, float]]:
        """Return what it sets in each generation of a training that reports nothing."""
        steering, rows = Steering(self, Scale(0, 1)), []
        for _ in range(generations):
            rows.append(steering.rewards)
            steering.report()
        return rows

    def check_names(self, rewards: Collection[str]) -> None:
        """Raise a ``ValueError`` unless these, in any order, are the rewards that it sets."""
        own = self.rewards or self.extremes()[0]
        if set(rewards) != set(own):
            raise ValueError(
                f"the schedule sets the rewards {', '.join(own)}, "
                f"but the task has {', '.join(map(str, rewards))}"
            )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as JSON. A file that is there is replaced whole or not at all."""
        # The order of the rewards matters, and tools that tidy JSON are free to sort its keys.
        heading = {"format": FORMAT, "version": FORMAT_VERSION, "order": list(self.rewards)}
        fields = heading | msgspec.to_builtins(self)
        _files.replace(Path(path), msgspec.json.format(msgspec.json.encode(fields)) + b"\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Schedule:
        """Read the schedule in a file or a run's folder, of whichever kind it is.

        Raises:
            ValueError: The file is missing, damaged, not a schedule, or from a newer release.
        """
        from ._kinds import read_tagged

        return read_tagged(Path(path))
