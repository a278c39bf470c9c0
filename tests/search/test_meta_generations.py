"""The outer loop's rules, worked out again from a log of every training."""

from collections import defaultdict
from statistics import fmean, geometric_mean

import pytest

import rewardsmith as rs
from rewardsmith.search import Observer
from tests.synthetic import changing_gain, planted_gain, reacting, synthetic, with_noise


class Log(Observer):
    def __init__(self):
        self.born = {}
        self.jobs = []
        self.meta_gens = []  # for each: {candidate: {seed: training}}
        self._open = defaultdict(dict)

    def proposed(self, candidate, meta_gen, controller):
        self.born[candidate] = controller

    def trained(self, finished, recalled):
        for job, training in finished:
            self.jobs.append((job, training))
            if job.phase == "search":
                self._open[job.candidate][job.seed] = training

    def searched(self, stats, seconds):
        self.meta_gens.append(self._open)
        self._open = defaultdict(dict)

    def phase(self, name):
        return [(job, training) for job, training in self.jobs if job.phase == name]


def logged(task, **options):
    log = Log()
    return rs.evolve(task, observers=[log], **options), log


@pytest.fixture(scope="module")
def smoke():
    return logged(rs.skyline(), preset="smoke")


@pytest.fixture(scope="module")
def noisy():
    return logged(synthetic(with_noise(changing_gain)), budget=1000, seed=3)


def test_a_smoke_run_has_the_stated_size(smoke):
    result, log = smoke
    assert (result.trainings, len(log.jobs), result.verdict) == (21, 21, None)
    assert [each.candidate_count for each in result.stats] == [7, 7, 7]
    assert result.ticks == sum(x.ticks for x in result.stats) == sum(x.ticks for _, x in log.jobs)
    for job, training in log.jobs:
        assert len(training.scores) == 13
        assert [at for at, _ in training.rewards] == ([0, 5, 10] if job.candidate else [0])
    assert "not evidence" in " ".join(result.notes)


def test_the_first_controllers_are_48_direct_connections_and_open_as_the_baseline(smoke):
    _, log = smoke
    for candidate in range(1, 7):
        genome = log.born[candidate].genome
        assert (genome.n_inputs, genome.n_outputs, genome.n_enabled) == (12, 4, 48)
        assert {(node.bias, node.activation) for node in genome.nodes} == {(0, "identity")}
        (training,) = log.meta_gens[0][candidate].values()
        assert training.rewards[0] == (0, [250, 1500, 0.5, 25])


def test_every_candidate_and_the_baseline_share_the_meta_generations_seed(smoke):
    result, log = smoke
    for number, (stats, trainings) in enumerate(zip(result.stats, log.meta_gens, strict=True)):
        seed = rs.hash_seed(7, number, 0x1177)
        assert stats.inner_seeds == (seed,)
        assert [list(each) for each in trainings.values()] == [[seed]] * 7
        scores = {candidate: each[seed].objective for candidate, each in trainings.items()}
        assert stats.baseline_fitness == scores.pop(0)
        assert stats.best_fitness == max(scores.values())
        assert stats.mean_fitness == pytest.approx(fmean(scores.values()))
        assert stats.margin == stats.best_fitness - stats.baseline_fitness


def scripted(baselines, bests):
    """Run the smoke preset where meta-generation g's seed gives these scores."""
    index = {rs.hash_seed(7, number, 0x1177): number for number in range(3)}

    def train(trial):
        changed = False
        for _ in range(trial.generations):
            changed |= trial.rewards["a"] != 1
            trial.report((bests if changed else baselines)[index.get(trial.seed, 0)])

    task = rs.Task(train, rewards={"a": 1}, generations=3, period=1, objective="final")
    return rs.evolve(task, preset="smoke").stats


def test_the_champion_goes_by_margin_so_its_raw_score_may_fall():
    stats = scripted([1248.14, 952.25, 2000], [1274.04, 1043.85, 2010])
    assert [each.champion_meta_gen for each in stats] == [0, 1, 1]
    assert [each.best_meta_fitness for each in stats] == [1274.04, 1043.85, 1043.85]
    assert [each.champion_baseline_fitness for each in stats] == [1248.14, 952.25, 952.25]


def test_the_baseline_is_not_among_the_controllers_so_a_margin_may_be_negative():
    assert [each.margin for each in scripted([10, 10, 10], [7, 8, 6])] == [-3, -2, -4]


def test_an_easy_seed_changes_nothing_that_spans_meta_generations():
    def controllers(ease):
        def train(trial):
            first = trial.rewards["a"]
            trial.report()
            trial.report(round(50 * (first + trial.rewards["a"])) + ease * (trial.seed % 7))

        task = rs.Task(
            train, rewards={"a": 1}, generations=2, period=1, objective="final", check_score=False
        )
        born = logged(task, budget=1500)[1].born.values()
        return [each.genome for each in born if isinstance(each, rs.Controller)]

    assert controllers(4096) == controllers(0)


def test_rounds_drop_the_worst_and_pair_margins_over_the_seeds_that_were_run(noisy):
    result, log = noisy
    plan = rs.evolve(synthetic(planted_gain), budget=1000, dry_run=True)
    for stats, trainings in zip(result.stats, log.meta_gens, strict=True):

        def margin(candidate, seeds, trainings=trainings):
            return fmean(
                trainings[candidate][x].objective - trainings[0][x].objective for x in seeds
            )

        field = [each for each in trainings if each and stats.inner_seeds[0] in trainings[each]]
        n_seeds = 0
        for n_controllers, more in plan.rounds:
            field, n_seeds = field[:n_controllers], n_seeds + more
            seeds = stats.inner_seeds[:n_seeds]
            ran = {each for each in trainings if seeds[-1] in trainings[each]}
            assert {0, *field} <= ran
            assert len(ran - {0, *field}) <= (n_seeds > more)  # the champion may join in
            field.sort(key=lambda each, seeds=seeds: -margin(each, seeds))
        assert stats.margin == pytest.approx(margin(field[0], stats.inner_seeds))


def test_the_title_changes_hands_only_on_fresh_seeds_that_both_ran(noisy):
    result, log = noisy
    first_round = rs.evolve(synthetic(planted_gain), budget=1000, dry_run=True).rounds[0].seeds
    holder, n_changes = None, 0
    for stats, trainings in zip(result.stats, log.meta_gens, strict=True):

        def score(candidate, seeds, trainings=trainings):
            return fmean(trainings[candidate][seed].objective for seed in seeds)

        early, fresh = stats.inner_seeds[:first_round], stats.inner_seeds[first_round:]
        entrants = [each for each in trainings if each and early[0] in trainings[each]]
        if holder is None:
            finished = [each for each in entrants if fresh[0] in trainings[each]]
            holder = max(finished, key=lambda each: score(each, stats.inner_seeds))
            continue
        challenger = max(entrants, key=lambda each: score(each, early))
        wins = score(challenger, fresh) > score(holder, fresh)
        assert (stats.champion_meta_gen == stats.meta_gen) == wins
        if wins:
            holder, n_changes = challenger, n_changes + 1
            assert stats.champion_baseline_fitness == pytest.approx(score(0, fresh))
            assert stats.best_meta_fitness == pytest.approx(score(holder, fresh))
    assert 0 < n_changes < len(result.stats) - 1


def test_validation_picks_the_controller_and_the_test_seeds_are_used_once(noisy):
    result, log = noisy
    seeds = defaultdict(set)
    for job, _ in log.jobs:
        seeds[job.phase].add(job.seed)
    assert seeds.pop("control") < seeds["test"]
    assert sum(map(len, seeds.values())) == len(set().union(*seeds.values()))

    finalists = defaultdict(list)
    for job, training in log.phase("validation"):
        finalists[job.candidate].append(training)
    chosen = max(finalists, key=lambda each: fmean(x.objective for x in finalists[each]))
    assert result.controller == log.born[chosen]
    assert {job.candidate for job, _ in log.phase("test")} == {0, chosen}
    # A plain reward's constant is the geometric mean of the values that it had.
    values = [row[0] for each in finalists[chosen] for _, row in each.rewards]
    assert result.constants["a"] == pytest.approx(geometric_mean(values), rel=1e-5)
    gains = [x.objective * (1 if job.candidate else -1) for job, x in log.phase("test")]
    assert result.verdict.margin == pytest.approx(2 * fmean(gains))


@pytest.mark.heavy
def test_a_controller_learns_to_react_where_no_timetable_gains_anything():
    task = reacting(noise=0.1)
    found = [rs.evolve(task, budget=3000, seed=seed).controller for seed in range(3)]
    assert fmean(rs.train(task, each, seed=seed) for each in found for seed in (0, 1)) > 0.5


@pytest.mark.heavy
def test_few_trainings_find_a_narrow_optimum_beside_the_hand_tuned_rewards():
    gains = [
        rs.evolve(rs.hungry_thirsty(), seed=seed, budget=600).verdict.margin for seed in range(3)
    ]
    assert fmean(gains) > 5000  # random search needs thousands of trainings for that
