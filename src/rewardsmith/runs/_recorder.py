"""Turning what a search does into the records of a run."""

from abc import ABC, abstractmethod

from rewardsmith.search import Conclusion, MetaGenStats, Observer, Timetable
from rewardsmith.trial import Controller, Job, Training

from ._format import Candidate, Entry, encode
from ._reader import Run


class Recorder(Observer, ABC):
    """Hands each record to ``take``: the writer stores it, and ``verify`` compares it."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @abstractmethod
    def take(self, table: str, number: int, body: str) -> None: ...

    def recall_timetable(self, candidate: int) -> Timetable:
        stored = self._run.records("candidates", Candidate, candidate, candidate + 1)
        return next((each.timetable for _, each in stored), ())

    def proposed(self, candidate: int, meta_gen: int, controller: Controller) -> None:
        genome = None if controller.timetable else controller.genome
        record = Candidate(meta_gen, genome, controller.timetable)
        self.take("candidates", candidate, encode(record))

    def trained(self, number: int, job: Job, training: Training, recalled: bool) -> None:
        if not recalled:
            self.take(
                "trainings", number, encode(Entry(job.phase, job.candidate, job.seed, training))
            )

    def searched(self, stats: MetaGenStats, seconds: float) -> None:
        self.take("stats", stats.meta_gen, stats.to_bytes().decode().rstrip())

    def concluded(self, stage: int, conclusion: Conclusion) -> None:
        self.take("conclusions", stage, encode(conclusion))
