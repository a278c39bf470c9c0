"""Turning what a search does into the records of a run."""

from abc import ABC, abstractmethod

from rewardsmith.search import Conclusion, MetaGenStats, Observer
from rewardsmith.trial import Controller, Job, Training

from ._format import Candidate, Entry, encode


class Recorder(Observer, ABC):
    """Hands each record to ``take``: the writer stores it, and ``verify`` compares it."""

    @abstractmethod
    def take(self, table: str, number: int, body: str) -> None: ...

    def proposed(self, candidate: int, meta_gen: int, controller: Controller) -> None:
        self.take("candidates", candidate, encode(Candidate(meta_gen, controller.genome)))

    def trained(self, number: int, job: Job, training: Training, recalled: bool) -> None:
        if not recalled:
            self.take(
                "trainings", number, encode(Entry(job.phase, job.candidate, job.seed, training))
            )

    def searched(self, stats: MetaGenStats, seconds: float) -> None:
        self.take("stats", stats.meta_gen, stats.to_bytes().decode().rstrip())

    def concluded(self, stage: int, conclusion: Conclusion) -> None:
        self.take("conclusions", stage, encode(conclusion))
