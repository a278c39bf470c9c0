"""A controller: a network that reads a training's progress and sets its rewards."""

import os
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import msgspec

from rewardsmith import _checks, _files
from rewardsmith.kernels import core
from rewardsmith.learners.neat import Genome

from ._progress import Scale
from ._rewards import Reward, settings_among
from ._steering import N_SIGNALS, Steering

if TYPE_CHECKING:
    from rewardsmith.kernels._core import Network

FORMAT = "rewardsmith controller"
FORMAT_VERSION = 1
MAX_GENERATIONS = 10_000_000


class Controller(
    msgspec.Struct, frozen=True, dict=True, omit_defaults=True, forbid_unknown_fields=True
):
    """An evolved reward schedule, with all that it needs to run.

    Attributes:
        rewards: The value and range of each reward and setting, in the order of the outputs.
        horizon: The planned length of a training. Past it, the controller goes on answering.
        period: Generations from one answer to the next.
        scale: How scores are scaled for its inputs.
        timetable: If the search fixed its answers in advance, a row of them for each period. The
            last row holds to the end, and the network is not asked.
    """

    rewards: dict[str, Reward]
    horizon: int
    period: int
    scale: Scale
    genome: Genome
    timetable: tuple[tuple[float, ...], ...] = ()

    def __post_init__(self) -> None:
        _checks.whole("horizon", self.horizon, 1, MAX_GENERATIONS)
        _checks.whole("period", self.period, 1, MAX_GENERATIONS)
        n_rewards, genome = len(self.rewards), self.genome
        if (genome.n_inputs, genome.n_outputs) != (N_SIGNALS + n_rewards, n_rewards):
            raise ValueError(
                f"a controller of {n_rewards} rewards has {N_SIGNALS + n_rewards} inputs and "
                f"{n_rewards} outputs, not {genome.n_inputs} and {genome.n_outputs}"
            )
        if genome.recurrent:
            raise ValueError("a controller's genome must be feed-forward")
        for row in self.timetable:
            if len(row) != n_rewards or not all(-1 <= t <= 1 for t in row):
                raise ValueError(f"a timetable's row is {n_rewards} answers within ±1, not {row}")

    @cached_property
    def _network(self) -> "Network":
        return self.genome.network()

    def answer(self, steering: Steering) -> dict[str, float]:
        if rows := self.timetable:
            steering.t = list(rows[min(steering.generation // self.period, len(rows) - 1)])
        else:
            inputs = steering.signals(self.horizon) + (steering.t or [0.0] * len(self.rewards))
            steering.t = list(map(core.exact_tanh, self._network.activate(inputs)))
        return self.rewards_at(steering.t)

    def rewards_at(self, t: list[float]) -> dict[str, float]:
        """Return the rewards that these answers, one for each and from -1 to 1, stand for."""
        pairs = zip(self.rewards.items(), t, strict=True)
        return {name: reward.at(answer) for (name, reward), answer in pairs}

    def check_names(self, rewards: Collection[str]) -> None:
        """Raise a ``ValueError`` unless these, in any order, are the rewards that it sets."""
        if set(rewards) != set(self.rewards):
            raise ValueError(
                f"the controller sets the rewards {', '.join(self.rewards)}, "
                f"but the task has {', '.join(map(str, rewards))}"
            )

    def start(self, rewards: Collection[str] | None = None) -> Steering:
        """Begin steering a loop of your own: read ``rewards`` and ``settings``, then ``report``.

        Args:
            rewards: The loop's rewards or their names, to refuse a controller made for others.
        """
        settings = settings_among(self.rewards)
        if rewards is not None:
            self.check_names([*rewards, *(name for name in settings if name not in rewards)])
        return Steering(self, self.scale, settings)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the controller as JSON. A file that is there is replaced whole or not at all."""
        # The order of the rewards matters, and tools that tidy JSON are free to sort its keys.
        heading = {"format": FORMAT, "version": FORMAT_VERSION, "order": list(self.rewards)}
        fields = heading | msgspec.to_builtins(self)
        _files.replace(Path(path), msgspec.json.format(msgspec.json.encode(fields)) + b"\n")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a controller's file, or the one in a run's folder.

        Raises:
            ValueError: The file is missing, damaged, not a controller, or from a newer release.
        """
        file = Path(path, "controller.json") if Path(path).is_dir() else Path(path)
        fields = _files.read_json(file)
        if not (isinstance(fields, dict) and fields.pop("format", None) == FORMAT):
            raise ValueError(f"{file} is not a rewardsmith controller")
        if (version := fields.pop("version", None)) != FORMAT_VERSION:
            raise ValueError(
                f"{file} has format version {version!r}, and this release reads {FORMAT_VERSION}; "
                "a newer rewardsmith may open it"
            )
        try:
            order = msgspec.convert(fields.pop("order", None), list[str] | None)
            if order is not None and isinstance(rewards := fields.get("rewards"), dict):
                if sorted(order) != sorted(rewards):
                    raise ValueError('its "order" must name each of its "rewards" once')
                fields["rewards"] = {name: rewards[name] for name in order}
            return msgspec.convert(fields, cls)
        except (ValueError, msgspec.ValidationError) as error:
            raise ValueError(f"{file} is not a sound controller: {error}") from None
