"""A built-in task: a run can make it again, and a report can show its agents."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from rewardsmith.tasks import BaseTask, TaskSpec

if TYPE_CHECKING:
    from rewardsmith.report import Rerun


class Section(NamedTuple):
    """A part of a report: a template's path within this package, and what it shows."""

    template: str
    values: dict[str, Any]


class BuiltInTask(BaseTask):
    score_name: ClassVar[str]

    @classmethod
    @abstractmethod
    def restore(cls, spec: TaskSpec) -> Self:
        """Make a run's task again."""

    @abstractmethod
    def show_agents(self, rerun: Rerun) -> Section:
        """Train both sides of a run again, and show what they learned."""

    @classmethod
    def title(cls, spec: TaskSpec) -> str:
        return cls.kind

    @classmethod
    def curve(cls, scores: Sequence[float | None]) -> Sequence[float | None]:
        """Return the scores as the objective reads them."""
        return scores

    def replay(self, seed: int, agent: Any) -> Any:
        """Return a replay of what a training learned."""
        raise ValueError(f"the task {self.kind} has no replays")

    def write_gif(self, path: Path, replays: dict[str, Any], speed: int, zoom: int) -> None:
        """Write replays side by side, under their captions."""
        raise NotImplementedError
