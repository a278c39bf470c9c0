"""Where a run keeps its trainings: in memory, or as the records of a stored run."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from rewardsmith.execution import Finished, Job
from rewardsmith.schedules import Schedule
from rewardsmith.search import PILOT, Conclusion, Exchange, MetaGenStats, Observer, Plan, Reply
from rewardsmith.tasks import TrialResult

from ._database import encode
from ._format import Candidate, Entry
from ._reader import Run

type Record = tuple[str, int, str]  # its table, number and body


class Store(Observer):
    """Hears of all that a run does, and may know some of its trainings already."""

    def recall(self, jobs: Sequence[Job]) -> Finished:
        """Return those of a round's jobs that need no training, with their results."""
        return ()

    def recall_reply(self, number: int) -> Reply | None:
        """Return a language model's reply, or None if it must be asked."""
        return None


class MemoryStore(Store):
    """Holds on to the trainings that a result needs, for a run that has no folder."""

    def __init__(self) -> None:
        self._entries: dict[int, Entry] = {}

    def planned(self, plans: Sequence[Plan]) -> None:
        self._keeps_search = plans[-1].is_smoke

    def trained(self, finished: Finished, recalled: bool) -> None:
        for job, result in finished:
            if job.phase != "search" or self._keeps_search:
                self._entries[job.number] = Entry(job.phase, job.candidate, job.seed, result)

    def entries(self, *, pilots: bool) -> list[Entry]:
        """Return the pilot's trainings, or else the others."""
        ordered = (self._entries[number] for number in sorted(self._entries))
        return [each for each in ordered if (each.phase == PILOT) == pilots]


class RunStore(Store, ABC):
    """Recalls from a stored run, and hands each new record to ``put``."""

    def __init__(self, run: Run) -> None:
        self.run = run

    @abstractmethod
    def put(self, records: Sequence[Record]) -> None: ...

    def stored(self, jobs: Sequence[Job]) -> Finished:
        """Return the jobs, whose numbers run without a gap, that the run has finished."""
        found, first = [], jobs[0].number
        for number, entry in self.run.trainings(first, first + len(jobs)):
            job = jobs[number - first]
            if (entry.phase, entry.candidate, entry.seed) != (job.phase, job.candidate, job.seed):
                raise ValueError(
                    f"stored training {number} is not the one that the search asks for"
                )
            found.append((job, entry.training))
        return found

    def recall(self, jobs: Sequence[Job]) -> Finished:
        """A population is stored whole, with the objective that each member had at each stop."""
        stored = self.stored(jobs)
        if not (segment := jobs[0].segment):
            return stored
        if len(stored) < len(jobs):
            return ()
        if segment.is_last:
            return stored
        return [(job, TrialResult(x.standings[segment.number], [], [])) for job, x in stored]

    def recall_reply(self, number: int) -> Reply | None:
        stored = self.run.records("replies", Exchange, number, number + 1)
        return next((exchange.reply for _, exchange in stored), None)

    def replied(self, number: int, exchange: Exchange) -> None:
        self.put([("replies", number, encode(exchange))])

    def records_of(self, finished: Finished) -> list[Record]:
        return [
            ("trainings", job.number, encode(Entry(job.phase, job.candidate, job.seed, result)))
            for job, result in finished
        ]

    def proposed(self, candidate: int, meta_gen: int, schedule: Schedule) -> None:
        self.put([("candidates", candidate, encode(Candidate(meta_gen, schedule)))])

    def searched(self, stats: MetaGenStats, seconds: float) -> None:
        self.put([("stats", stats.meta_gen, stats.to_bytes().decode().rstrip())])

    def concluded(self, stage: int, conclusion: Conclusion) -> None:
        self.put([("conclusions", stage, encode(conclusion))])
