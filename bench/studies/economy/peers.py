"""Optuna's searches over constant rewards, as a careful user would set them up."""

from collections.abc import Callable
from itertools import islice
from statistics import fmean
from typing import NamedTuple

import optuna
from optuna.pruners import NopPruner, SuccessiveHalvingPruner, WilcoxonPruner
from optuna.samplers import TPESampler

from rewardsmith.tasks import Stream, seeds_from
from tests.trainings import train_on_seeds

RUN_OFF_SHARE = 1 / 6
FINALISTS = 4

optuna.logging.set_verbosity(optuna.logging.ERROR)


class Peer(NamedTuple):
    """Every trial has the same seeds, and the first is the hand-tuned rewards.

    With `run_off`, the last sixth of the budget trains the best four trials again on new seeds.
    """

    n_seeds: int
    pruner: Callable = NopPruner
    run_off: bool = True

    def answers(self, task, seed, budgets):
        """Yield each budget and the rewards picked with it. One study serves all the budgets."""
        study = optuna.create_study(
            sampler=TPESampler(seed=seed), pruner=self.pruner(), direction="maximize"
        )
        study.enqueue_trial({name: abs(x.value) if x.low is None else x.value
                             for name, x in task.rewards.items()})  # fmt: skip
        seeds = list(islice(seeds_from(Stream.SEARCH, seed), self.n_seeds))
        ranked, spent = [], 0
        for budget in budgets:
            spare = int(budget * RUN_OFF_SHARE) * self.run_off
            while spent + self.n_seeds <= budget - spare:
                rewards, scores = self._try(study, task, seeds)
                ranked.append((len(scores), fmean(scores), rewards))
                spent += len(scores)
            best = [each[2] for each in sorted(ranked, key=lambda x: x[:2], reverse=True)]
            if not self.run_off:
                yield budget, best[0]
                continue
            fresh = list(islice(seeds_from(Stream.VALIDATION, seed), (budget - spent) // FINALISTS))
            yield budget, max(best[:FINALISTS], key=lambda each: fmean(train(task, each, fresh)))

    def _try(self, study, task, seeds):
        trial = study.ask()
        rewards = {name: suggest(trial, name, each) for name, each in task.rewards.items()}
        if self.pruner is NopPruner:
            scores = train(task, rewards, seeds)
        else:
            scores, by_seed = [], self.pruner is WilcoxonPruner
            for step, seed in enumerate(seeds, 1):
                scores += train(task, rewards, [seed])
                trial.report(scores[-1] if by_seed else fmean(scores), step)
                if step < len(seeds) and trial.should_prune():
                    break
            # Optuna's manual has a trial that Wilcoxon's test stops return its mean so far.
            if len(scores) < len(seeds) and not by_seed:
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                return rewards, scores
        study.tell(trial, fmean(scores))
        return rewards, scores


def suggest(trial, name, reward):
    """Draw a value from the range that a controller has."""
    if reward.low is not None:
        return trial.suggest_float(name, reward.low, reward.high, log=reward.log)
    size = abs(reward.value)
    return trial.suggest_float(name, size / 4, size * 4, log=True) * reward.value / size


def train(task, schedule, seeds):
    """Return the objective on each seed, with a sign such that more is better."""
    trainings = train_on_seeds(task, schedule, seeds, workers=1)
    return [task.sign * each.objective for each in trainings]


def halving():
    return SuccessiveHalvingPruner(min_resource=2, reduction_factor=3)


PEERS = {
    "TPE, 1 seed": Peer(1),
    "TPE, 4 seeds": Peer(4),
    "TPE, 12 seeds": Peer(12),
    "TPE, 12 seeds, no run-off": Peer(12, run_off=False),
    "TPE, 24 seeds, halving": Peer(24, halving),
    "TPE, 24 seeds, Wilcoxon": Peer(24, WilcoxonPruner),
}
