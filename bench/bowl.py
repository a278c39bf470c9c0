"""A learner that costs next to nothing, for timing a search. Three of its rewards matter."""

import numpy as np

import rewardsmith as rs

GENERATIONS = 20


def rewards(count):
    return {f"term{index}": 1.0 for index in range(count)}


def curves(values, seed):
    """Return a training's scores, and its terms by name."""
    random, octaves = np.random.default_rng(seed), np.log2(list(values.values()))
    scores = random.normal(-np.sum((octaves[:3] - 1) ** 2), 0.3, GENERATIONS)
    terms = random.normal(octaves[:, None], 1, (len(values), GENERATIONS))
    return scores.tolist(), dict(zip(values, terms.tolist(), strict=True))


def task(n_rewards, n_guards=0):
    """The last terms are also the guards."""
    guards = dict.fromkeys(list(rewards(n_rewards))[n_rewards - n_guards :], "min")

    def train(trial):
        scores, terms = curves(trial.rewards, trial.seed)
        for at, score in enumerate(scores):
            totals = {name: curve[at] for name, curve in terms.items()}
            trial.report(score, terms=totals, metrics={name: totals[name] for name in guards})

    return rs.Task(
        train,
        rewards=rewards(n_rewards),
        generations=GENERATIONS,
        period=GENERATIONS,
        guards=guards,
    )


def work_on(study, n_trainings):
    for _ in range(n_trainings):
        job = study.ask()
        scores, terms = curves(job.rewards, job.seed)
        study.tell(job, scores, terms=terms)
