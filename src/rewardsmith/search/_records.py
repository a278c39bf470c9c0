"""What a search leaves behind."""

import json
from collections.abc import Sequence

from msgspec import Struct, structs

from rewardsmith.evidence import Verdict
from rewardsmith.schedules import AnySchedule


class MetaGenStats(Struct, frozen=True, kw_only=True):
    """One meta-generation. Its margins were used to select, so they are not evidence.

    Attributes:
        inner_seeds: The seeds of its rounds, all of which the baseline and the best ran.
        candidate_count: The candidates and the baseline.
        best_fitness: The best candidate's mean objective.
        mean_fitness: The mean over the candidates, each on the seeds that it ran.
        margin: The best candidate's gain over the baseline; it may be negative.
        champion_meta_gen: When the champion, the best candidate so far, became so.
        best_meta_fitness: The champion's objective then, which is not the highest seen.
        champion_baseline_fitness: The baseline's on the same seeds.
        baseline_clears: The baseline's trainings with a clear; ``best_clears``, the best's.
        champion_nodes: Its outputs and hidden nodes; ``champion_connections``, those enabled.
    """

    meta_gen: int
    inner_seeds: tuple[int, ...]
    candidate_count: int
    baseline_fitness: float
    best_fitness: float
    mean_fitness: float
    margin: float
    champion_meta_gen: int
    best_meta_fitness: float
    champion_baseline_fitness: float
    baseline_clears: int
    best_clears: int
    species: int
    champion_nodes: int
    champion_connections: int
    trainings: int
    ticks: int

    def to_bytes(self) -> bytes:
        """Return the canonical form, one line of JSON, which the determinism promise is about."""
        return json.dumps(structs.asdict(self), separators=(",", ":")).encode() + b"\n"


class Conclusion(Struct, frozen=True, kw_only=True):
    """How a stage of a run ended.

    Attributes:
        candidate: The number of the answer, and ``controller`` its schedule, of whichever kind.
        constants: What that sets on average, as plain rewards.
        verdict: None for a smoke run.
        trainings: The run's total so far, as are ``ticks`` and the ``errors`` of trainings.
        search: The search that was used, which the pilot may have changed.
        first_shown: The number of the first training that a result shows.
        stands: False if an earlier stage's answer is better proven, and so remains the run's.
    """

    candidate: int
    controller: AnySchedule
    constants: dict[str, float]
    verdict: Verdict | None
    trainings: int
    ticks: int
    search: str
    first_shown: int
    stands: bool = True
    errors: int = 0
    first_error: str = ""
    note: str | None = None

    def gives_way(self, candidate: int, verdict: Verdict | None) -> bool:
        """A proven answer is replaced only by one as well proven, or by evidence against itself."""
        if not (self.verdict and self.verdict.recommended and verdict):
            return True
        if verdict.recommended:
            return verdict.outcome in ("better", self.verdict.outcome)
        is_refuted = (
            verdict.outcome.endswith("worse") or verdict.checks.failures.status == "refuted"
        )
        return candidate == self.candidate and is_refuted


def standing_among(conclusions: Sequence[Conclusion]) -> Conclusion | None:
    """Return the conclusion that holds a run's answer."""
    return next((each for each in reversed(conclusions) if each.stands), None)
