"""Pausing learners and copying one over another, as population-based training does."""

import copy
import math
import random
from contextlib import closing

import pytest

import rewardsmith as rs
from rewardsmith.neat import files

GENERATIONS, PAUSE = 6, 3
EATS_SOON = {"hungry_thirsty": -0.05, "hungry": -0.01, "neither": 0.5}


class Walker:
    """A random walk that drifts by its reward."""

    def __init__(self, seed):
        self.random, self.position, self.closed = random.Random(seed), 0.0, False

    def set_rewards(self, rewards):
        self.drift = rewards["drift"]

    def step(self):
        self.position += self.drift + self.random.random()
        return rs.Progress(self.position)

    def copy(self, seed):
        twin = copy.copy(self)
        twin.random = random.Random(seed)
        return twin

    def close(self):
        self.closed = True


def noisy_keys(genomes, config, rewards):
    """Let the score show every counter that neat-python keeps."""
    for key, genome in genomes:
        genome.score = genome.fitness = key + max(genome.nodes) + random.random()


GROWING = rs.NeatConfig(
    n_inputs=2,
    n_outputs=1,
    population=12,
    node_add_prob=1,
    compatibility_threshold=9,
    **files.FIXED,
)
TASKS = {
    "skyline": lambda: rs.skyline(["district01", "district02"], generations=6, population=40),
    "hungry-thirsty": lambda: rs.hungry_thirsty(generations=GENERATIONS, rewards=EATS_SOON),
    "shaping-grid": lambda: rs.shaping_grid(generations=GENERATIONS),
    "gymnasium": lambda: rs.GymTask(
        "CartPole-v1",
        rewards={"alive": 1},
        terms={"alive": lambda step: 1},
        score=lambda step: 1,
        learner=rs.GymNeat(population=6, score_episodes=1),
        max_steps=60,
        generations=GENERATIONS,
    ),
    "neat-python": lambda: rs.neat_python_task(
        noisy_keys, GROWING, rewards={"gain": 1}, generations=GENERATIONS
    ),
    "skyline-neat-python": lambda: rs.skyline_neat_python(generations=GENERATIONS, population=12),
    "class": lambda: rs.Task(Walker, rewards={"drift": 1}, generations=GENERATIONS),
}


@pytest.fixture(params=TASKS, scope="module")
def task(request):
    return TASKS[request.param]()


def trials_for(task, seeds):
    return [task.trial(task.baseline, seed) for seed in seeds]


def alone(task, seed):
    (trial,) = trials_for(task, [seed])
    task.learn([trial])
    return trial.scores, trial.successes, trial.ticks


def after_copies(task, seeds, copies):
    """Return each learner's later progress, when (target, source, seed) are copied at the pause."""
    pairs = [(task.begin(part, 3), trials_for(task, part)) for part in (seeds[:2], seeds[2:])]
    for learners, trials in pairs:
        learners.advance(trials, PAUSE)
    for target, source, seed in copies:
        pairs[target // 2][0].copy(target % 2, pairs[source // 2][0], source % 2, seed)
    later = []
    for learners, trials in pairs:
        before = [trial.ticks for trial in trials]
        with closing(learners):
            learners.advance(trials, GENERATIONS)
        later += [(x.scores[PAUSE:], x.ticks - n) for x, n in zip(trials, before, strict=True)]
    return later


def test_a_paused_learner_trains_as_it_would_without_a_pause(task):
    task.check_copying()
    trials = trials_for(task, [3, 2])
    with closing(task.begin([3, 2], 3)) as learners:
        for until in (1, 4, GENERATIONS):
            learners.advance(trials, until)
    assert (trials[0].scores, trials[0].successes, trials[0].ticks) == alone(task, 3)


def test_a_copy_keeps_nothing_of_the_learner_that_it_replaced(task):
    untouched = after_copies(task, [1, 2, 3, 4], [])
    source, near, far, reseeded = after_copies(
        task, [1, 2, 3, 4], [(1, 0, 9), (2, 0, 9), (3, 0, 10)]
    )
    assert source == untouched[0]
    assert near == far
    assert len({str(each) for each in (source, near, reseeded, untouched[1])}) == 4


def test_a_copy_of_a_batch_on_the_same_seed_is_its_original():
    task = rs.skyline(generations=GENERATIONS, population=60)
    original, twin, *_ = after_copies(task, [1, 2, 3], [(1, 0, 1)])
    assert twin == original


def test_a_copy_of_a_life_has_learned_what_its_original_has():
    task = rs.shaping_grid(generations=26)
    trained, fresh = task.begin([1], 0), task.begin([2], 0)
    (first,) = trials_for(task, [1])
    idle = rs.shaping_grid(generations=26, settings={"learning_rate": 0})
    (second,) = trials_for(idle, [2])
    trained.advance([first], 25)
    fresh.advance([second], 25)
    fresh.copy(0, trained, 0, 3)
    fresh.advance([second], 26)
    assert second.scores[-1] < min(second.scores[:-1]) / 2


@pytest.mark.parametrize("name", ["skyline", "hungry-thirsty"])
def test_a_kernel_refuses_a_copy_that_cannot_work(name):
    task = TASKS[name]()
    ahead, behind = task.begin([1, 2], 1), task.begin([3], 1)
    ahead.advance(trials_for(task, [1, 2]), 2)
    for others, source in [(behind, 0), (ahead, 0)]:
        with pytest.raises(ValueError, match="is copied over another"):
            ahead.copy(0, others, source, 5)
    with pytest.raises(IndexError):
        ahead.copy(0, ahead, 2, 5)


def test_every_learner_of_a_class_is_closed_once_it_is_replaced_or_done():
    learners = TASKS["class"]().begin([1, 2], 0)
    kept, replaced = learners.members
    learners.copy(1, learners, 0, 3)
    assert (kept.closed, replaced.closed) == (False, True)
    learners.close()
    assert [each.closed for each in learners.members] == [True, True]


def test_a_learner_that_diverged_rests():
    class Diverging(Walker):
        def step(self):
            return rs.Progress(math.nan)

    task = rs.Task(Diverging, rewards={"drift": 1}, generations=3)
    learners, trials = task.begin([1], 0), trials_for(task, [1])
    learners.advance(trials, 3)
    assert trials[0].failed
    assert trials[0].scores[1:] == [None, None]


def test_a_learner_that_cannot_be_copied_is_told_what_it_lacks():
    class Plain:
        set_rewards = step = None

    class Selfish(Walker):
        def copy(self, seed):
            return self

    def task_of(train):
        return rs.Task(train, rewards={"drift": 1}, generations=3)

    with pytest.raises(ValueError, match=r"copy\(seed\), and Plain has none"):
        task_of(Plain).check_copying()
    with pytest.raises(ValueError, match=r"copy\(seed\), and print is a function"):
        task_of(print).check_copying()
    learners = task_of(Selfish).begin([1, 2], 0)
    with pytest.raises(ValueError, match="must return a new learner"):
        learners.copy(1, learners, 0, 3)
