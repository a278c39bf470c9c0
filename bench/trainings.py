"""Whole trainings with the hand-tuned rewards, on the calling thread."""

from tests.trainings import train_on_seeds


def alone(task, seeds):
    """Train one seed after another, as ``rs.train`` does, and return the trials."""
    trials = [task.trial(task.baseline, seed) for seed in seeds]
    for trial in trials:
        task.learn([trial])
    return trials


def together(task, seeds, n_candidates=1):
    """Train as a search does, with the lanes shared, and return the ticks simulated."""
    return ticks_of(train_on_seeds(task, {}, [*seeds] * n_candidates, workers=1))


def ticks_of(trials):
    return sum(trial.ticks for trial in trials)
