"""Whole trainings with the hand-tuned rewards, on the calling thread."""

from rewardsmith.trial import Lab, as_schedule


def alone(task, seeds):
    """Train one seed after another, as ``rs.train`` does, and return the trials."""
    trials = [task.trial(as_schedule({}, task.hand_tuned), seed) for seed in seeds]
    for trial in trials:
        task.learn([trial])
    return trials


def together(task, seeds, n_candidates=1):
    """Train as a search does, with the lanes shared, and return the ticks simulated."""
    with Lab(task, 1) as lab:
        baseline = as_schedule({}, task.hand_tuned)
        lab.cross("search", dict.fromkeys(range(n_candidates), baseline), list(seeds))
    return lab.n_ticks


def ticks_of(trials):
    return sum(trial.ticks for trial in trials)
