"""When trainings that raise mean that the whole run should stop."""

from collections import deque
from collections.abc import Sequence

from rewardsmith._errors import LearnerError

from ._job import BASELINE, Job

ENOUGH = 10  # trainings, to tell a broken learner from rewards that it cannot learn under
BASELINE_TRIES = 2  # seeds, if a round has so many


class StopRule:
    """Counts trainings in the order of their numbers, for failures tend to arrive first.

    Attributes:
        has_baseline: Whether any training of the baseline has finished.
    """

    def __init__(self) -> None:
        self.has_baseline = False
        self._expected: deque[Job] = deque()
        self._arrived: dict[int, LearnerError | None] = {}
        self._baseline_errors: list[LearnerError] = []
        self._recent: deque[Job] = deque(maxlen=ENOUGH)  # that raised, one after the other
        self._n_counted = self._n_raised = 0
        self._last_error = LearnerError()

    def expect(self, jobs: Sequence[Job]) -> None:
        self._expected = deque(jobs)

    def count(self, ended: Sequence[tuple[Job, LearnerError | None]]) -> None:
        """Take jobs' last attempts, and raise a ``LearnerError`` if the run should stop."""
        self._arrived |= {job.number: error for job, error in ended}
        while self._expected and self._expected[0].number in self._arrived:
            job = self._expected.popleft()
            self._judge(job, self._arrived.pop(job.number))

    def _judge(self, job: Job, error: LearnerError | None) -> None:
        self._n_counted += 1
        if error is None:
            self._recent.clear()
        else:
            self._n_raised += 1
            self._recent.append(job)
            self._last_error = error
            if job.candidate == BASELINE:
                self._baseline_errors.append(error)
        n_tries = len(self._baseline_errors)
        if not self.has_baseline and n_tries >= (BASELINE_TRIES if self._expected else 1):
            raise self._baseline_errors[0].saying("The hand-tuned rewards have never finished.")
        # A test trains in pairs, of which one side may always fail.
        is_even = self._n_counted >= ENOUGH and not self._n_counted % 2
        if is_even and 2 * self._n_raised > self._n_counted:
            raise self._last_error.saying(
                f"{self._n_raised} of {self._n_counted} trainings raised. If some rewards are the "
                "cause, narrow their ranges, and start a new run with this one as its warm start."
            )
        if len(self._recent) == ENOUGH and BASELINE in (x.candidate for x in self._recent):
            raise self._last_error.saying(f"The last {ENOUGH} trainings all raised.")
