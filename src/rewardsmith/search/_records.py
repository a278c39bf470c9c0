"""What a search leaves behind."""

import json

from msgspec import Struct, structs

from rewardsmith.evidence import Verdict
from rewardsmith.trial import Controller


class MetaGenStats(Struct, frozen=True, kw_only=True):
    """One meta-generation. Its margins were used to select, so they are not evidence.

    Attributes:
        inner_seeds: The seeds of its rounds, all of which the baseline and the best ran.
        candidate_count: The controllers and the baseline.
        best_fitness: The best controller's mean objective.
        mean_fitness: The mean over the controllers, each on the seeds that it ran.
        margin: The best controller's gain over the baseline; it may be negative.
        champion_meta_gen: When the champion took its title.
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


class Conclusion(Struct, frozen=True):
    """How a stage of a run ended.

    Attributes:
        candidate: The number of the controller that validation picked.
        constants: Its mean answers over the validation trainings, as plain rewards.
        verdict: None for a smoke run.
        trainings: The run's total so far, as is ``ticks``.
    """

    candidate: int
    controller: Controller
    constants: dict[str, float]
    verdict: Verdict | None
    trainings: int
    ticks: int
