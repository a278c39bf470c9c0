"""How often `rs.diagnose` names a planted fault, and how often it raises an alarm without one.

python -m bench.studies.diagnoses

A fault is one of a task's best known weights, multiplied by a factor. It counts only if other seeds
show that it does the harm of its kind. Each diagnosis has three trainings, and is a miss if they
all diverge. The thresholds were chosen on the tuning half alone. The 95% intervals are over seeds,
for these tasks and faults.
"""

import json
from collections import defaultdict

import numpy as np

import rewardsmith as rs
from bench.suite import FIRST_FRESH_SEED, HELD_OUT, TUNING
from bench.suite._problem import BEST
from rewardsmith.evidence import mean_interval, share_interval

FACTORS = {"dead": [1e-4], "dominant": [1000], "opposed": [-30, -5, 30]}
N_FAULTY, N_HEALTHY = 10, 50  # diagnoses of each set of weights
OTHER_SEEDS = range(FIRST_FRESH_SEED, FIRST_FRESH_SEED + 60)


def diagnoses(problem, weights, count):
    """Yield each diagnosis, or None if all its trainings diverged."""

    def train(trial):
        scores, terms = problem.train(trial.reward_values, trial.seed)
        for score, row in zip(scores, terms, strict=True):
            trial.report(score, terms=dict(zip(problem.rewards, row, strict=True)))

    rewards = dict(zip(problem.rewards, weights.tolist(), strict=True))
    task = rs.Task(train, rewards=rewards, generations=problem.generations)
    for seed in range(count):
        try:
            yield rs.diagnose(task, seed=seed)
        except ValueError as error:
            if "finite score" not in str(error):
                raise
            yield None


def changed(weights, at, value):
    return np.where(np.arange(len(weights)) == at, value, weights)


def objectives(problem, weights):
    """Every score of the suite is at least 0, which is what a divergence counts as."""
    return np.nan_to_num(problem.objectives(weights, OTHER_SEEDS))


def loses(worse, better):
    return mean_interval((worse - better).tolist(), 0.05).high < 0


def is_harmful(kind, problem, faulty, at, sound_objectives):
    """Dead costs anything and dominant half. Opposed pays more as a third of the score goes."""
    if kind == "dead":
        return loses(objectives(problem, faulty), sound_objectives)
    if kind == "dominant":
        return objectives(problem, faulty).mean() < sound_objectives.mean() / 2
    trainings = [problem.train(faulty, seed) for seed in OTHER_SEEDS]
    scores, terms = (np.mean(each, axis=0) for each in zip(*trainings, strict=True))
    peak, end = scores.argmax(), slice(-(len(scores) // 4), None)
    pay = faulty[at] * terms[:, at]
    has_fallen = scores[end].mean() < 2 / 3 * scores[peak] and scores[peak] > 5
    return has_fallen and pay[end].mean() > pay[peak]


def measure(problem, seen):
    names = list(problem.rewards)
    best = np.array([*json.loads(BEST.read_text())["tasks"][problem.name]["weights"].values()])
    sound_objectives = objectives(problem, best)
    for kind, factors in FACTORS.items():
        for at, factor in ((at, x) for at in np.flatnonzero(best) for x in factors):
            faulty = changed(best, at, factor * best[at])
            if not is_harmful(kind, problem, faulty, at, sound_objectives):
                continue
            found = list(diagnoses(problem, faulty, N_FAULTY))
            own = [x for each in found if each for x in each.findings if x.reward == names[at]]
            hits = [each for each in own if each.kind == kind]
            seen[f"{kind}: named"] += [at < len(hits) for at in range(N_FAULTY)]
            seen[f"{kind}: all trainings diverged"] += [each is None for each in found]
            if hits and hits[0].value is not None:
                tried = objectives(problem, changed(faulty, at, hits[0].value))
                seen[f"{kind}: the first value to try gains"].append(
                    loses(objectives(problem, faulty), tried)
                )
    for weights in (best, problem.hand_tuned):
        before = objectives(problem, weights)
        is_needed = {
            name: loses(objectives(problem, changed(weights, at, 0)), before)
            for at, name in enumerate(names)
        }
        for found in filter(None, diagnoses(problem, weights, N_HEALTHY)):
            for kind in ("dominant", "opposed", "dead"):
                seen[f"no fault: any term is called {kind}"].append(bool(getattr(found, kind)))
            seen["no fault: one that it hurts to drop is called dead"].append(
                any(is_needed[name] for name in found.dead)
            )


if __name__ == "__main__":
    for half, problems in {"tuning": TUNING, "held out": HELD_OUT}.items():
        seen = defaultdict(list)
        for problem in problems.values():
            measure(problem, seen)
        print(half)
        for label, outcomes in sorted(seen.items()):
            share = share_interval(int(sum(outcomes)), len(outcomes), 0.05)
            rate = f"{share.estimate:.1%} ({share.low:.1%} to {share.high:.1%})"
            print(f"  {label:<52}{rate} of {len(outcomes)}", flush=True)
