"""When a test looks at its results, and what it may conclude there with its error held."""

import math
from functools import lru_cache
from typing import Literal, NamedTuple

from ._intervals import Interval, mean_interval, t_quantile
from ._pairs import Pairs

ALPHA = 0.05

# A schedule that collapses on a tenth of the seeds shows no collapse in 0.9 ** n of its tests, and
# no interval can allow for what it never saw. At 40 seeds that is 1.5%.
MIN_SEEDS = 40

EARLY_SHARE = 0.2  # of α, for all the looks at a mean before the last
HOPELESS = 0.1  # a chance of being settled, under a hopeful view, at which a test gives up
HOPEFUL_SHARE = 0.85  # of seeds won

type Outcome = Literal["better", "usually better", "inconclusive", "usually worse", "worse"]


class Design(NamedTuple):
    """A test of at most ``n_seeds``: of the mean margin from 40 seeds, and below that of its sign.

    Attributes:
        is_sequential: Whether it stops once the answer is settled or hopeless.
        number: Which of its run's tests it is, from 1. Each halves α.
    """

    n_seeds: int
    is_sequential: bool = False
    number: int = 1

    @property
    def alpha(self) -> float:
        """The chance of a false outcome over all its looks, half of it in each direction."""
        return ALPHA / 2.0 ** (self.number - 1)

    @property
    def fewest_seeds(self) -> int:
        """The fewest that can give any outcome, if one side wins them all."""
        return math.ceil(math.log2(2 / self.alpha))

    @property
    def looks(self) -> list[int]:
        """The numbers of seeds at which it may stop."""
        last = self.n_seeds
        if not self.is_sequential:
            return [last]
        if last < MIN_SEEDS:
            return [*range(self.fewest_seeds, last), last]
        doubled = (MIN_SEEDS << times for times in range(last.bit_length()))
        return [n for n in doubled if n < last and (n == MIN_SEEDS or 1.5 * n <= last)] + [last]

    def margin(self, test: Pairs) -> Interval:
        """Return the mean margin, with an interval that holds at every look at once."""
        return mean_interval(test.margins, self._alpha_at(len(test)))

    def outcome(self, test: Pairs) -> Outcome:
        if self.n_seeds >= MIN_SEEDS:
            margin = self.margin(test)
            return "better" if margin.low > 0 else "worse" if margin.high < 0 else "inconclusive"
        needed = self._wins_needed()[test.n_won + test.n_lost]
        if max(test.n_won, test.n_lost) < needed:
            return "inconclusive"
        return "usually better" if test.n_won > test.n_lost else "usually worse"

    def is_over(self, test: Pairs) -> bool:
        """Whether to stop at this look."""
        if len(test) >= self.n_seeds or self.outcome(test) != "inconclusive":
            return True
        if self.n_seeds >= MIN_SEEDS:
            return self._chance_of_a_mean(test) < HOPELESS
        leading, n_left = max(test.n_won, test.n_lost), self.n_seeds - len(test)
        chance = _crossing(
            self._wins_needed(), HOPEFUL_SHARE, leading, test.n_won + test.n_lost, n_left
        )
        return chance < HOPELESS

    def detectable_gain(self) -> float | None:
        """Return the gain that it finds 4 times in 5, in deviations of the paired difference."""
        from scipy.special import ndtr

        count = self.n_seeds
        if count >= MIN_SEEDS:
            return (self._threshold() + t_quantile(count, 0.8)) / math.sqrt(count)
        gains = (hundredths / 100 for hundredths in range(400))
        needed = self._wins_needed()
        return next((x for x in gains if _crossing(needed, ndtr(x), 0, 0, count) >= 0.8), None)

    def _alpha_at(self, n_seeds: int) -> float:
        n_early = len(self.looks) - 1
        if self.n_seeds < MIN_SEEDS or not n_early:
            return self.alpha
        return self.alpha * (EARLY_SHARE / n_early if n_seeds < self.n_seeds else 1 - EARLY_SHARE)

    def _threshold(self) -> float:
        return t_quantile(self.n_seeds, 1 - self._alpha_at(self.n_seeds) / 2)

    def _chance_of_a_mean(self, test: Pairs) -> float:
        """Return the conditional power, were the gain a standard error larger than it seems."""
        margin, count = mean_interval(test.margins, ALPHA), len(test)
        error = (margin.high - margin.low) / 2 / t_quantile(count, 1 - ALPHA / 2)
        if not error:
            return 0.0
        seen, n_left = abs(margin.estimate) / error, self.n_seeds - count
        total = (count * seen + n_left * (seen + 1)) / math.sqrt(count)  # in deviations
        shortfall = self._threshold() * math.sqrt(self.n_seeds) - total
        return math.erfc(shortfall / math.sqrt(2 * n_left)) / 2

    def _wins_needed(self) -> tuple[int, ...]:
        return _sign_boundary(self.n_seeds, self.is_sequential, self.alpha / 2)


@lru_cache
def _sign_boundary(n_seeds: int, is_sequential: bool, error: float) -> tuple[int, ...]:
    """Return the wins that settle an exact sign test, for each number of seeds that did not tie.

    A sequential test stops at its first chance if one side has won every seed. It spends the rest
    of its error evenly over the seeds after that.
    """
    first = math.ceil(-math.log2(error))
    needed, chances, spent = [1], [1.0], 0.0  # by wins, of a fair coin that has not yet stopped
    for count in range(1, n_seeds + 1):
        chances = [(a + b) / 2 for a, b in zip([*chances, 0.0], [0.0, *chances], strict=True)]
        allowed = error
        if is_sequential and first <= count < n_seeds:
            allowed -= (error - 0.5**first) * (n_seeds - count) / (n_seeds - first)
        wins = next(x for x in range(count + 2) if spent + sum(chances[x:]) <= allowed + 1e-12)
        needed.append(wins)
        if is_sequential:
            spent += sum(chances[wins:])
            chances[wins:] = [0.0] * (count + 1 - wins)
    return tuple(needed)


def _crossing(needed: tuple[int, ...], share: float, wins: int, count: int, n_left: int) -> float:
    """Return the chance that a side which wins this share of seeds is ever far enough ahead."""
    chances = {wins: 1.0}
    for enough in needed[count + 1 : count + 1 + n_left]:
        chances = {
            won: share * chances.get(won - 1, 0.0) + (1 - share) * chances.get(won, 0.0)
            for won in range(enough)
        }
    return 1 - sum(chances.values())
