"""Tasks whose seeds draw their levels, and runs that keep those levels."""

from collections import Counter, defaultdict

import msgspec
import pytest

import rewardsmith as rs
from rewardsmith.envs.skyline import LevelPool, level_text
from rewardsmith.search import Observer
from tests.trainings import train_on_seeds

DISTRICTS = ["district01", "district02", "district03"]


def small(level):
    return rs.skyline(level, horizon=3, population=20)


def test_seeds_draw_the_levels_about_equally():
    task = rs.skyline(DISTRICTS)
    counts = Counter(task.level_for(seed).name for seed in range(900))
    assert sorted(counts) == DISTRICTS
    assert all(250 < count < 350 for count in counts.values())


def test_a_training_among_others_is_the_one_that_its_level_alone_would_give():
    def trainings(task, seeds):
        return train_on_seeds(task, {}, seeds, workers=1)

    mixed = small([*DISTRICTS, "generated:2:80"])
    alone = [trainings(small(mixed.level_for(seed)), [seed])[0] for seed in range(12)]
    assert trainings(mixed, range(12)) == alone


def test_a_familys_level_is_the_one_generated_from_the_trainings_seed():
    assert rs.skyline("generated:4:90").level_for(5) == rs.generate_level(
        5, length=90, difficulty=4
    )


def test_the_test_levels_of_a_family_are_ones_that_the_search_never_saw():
    task = small("generated:3:100")
    seen = defaultdict(set)

    class Watcher(Observer):
        def trained(self, finished, recalled):
            for job, _ in finished:
                seen[job.phase].add(task.level_for(job.seed).rows)

    verdict = rs.evolve(task, budget=200, workers=1, observers=[Watcher()]).verdict
    assert len(seen["test"]) == verdict.seeds
    assert seen["search"]
    assert not seen["test"] & (seen["search"] | seen["validation"])


@pytest.mark.parametrize("others", [[], ["district02", "generated:1:60"]])
@pytest.mark.heavy
def test_a_run_verifies_when_its_level_file_has_gone(tmp_path, command, others):
    file = tmp_path / "mine.txt"
    file.write_text(level_text(rs.generate_level(1, length=60)))
    rs.evolve(small([file, *others]), budget=60, workers=1, out=tmp_path / "run")
    file.unlink()
    assert "Verified" in command("verify", "run", "--workers", 1).stdout


def test_levels_of_another_generator_are_named_but_never_passed_off_as_the_same():
    options = msgspec.to_builtins(rs.skyline("generated").options())
    options["levels"]["families"][0]["generator"] = 0
    pool = LevelPool.from_options(options)
    assert pool.name == "generated:3:200"
    with pytest.raises(ValueError, match="generator version 0"):
        pool.level_for(1)


@pytest.mark.parametrize(
    ("level", "message"),
    [
        ("distrct02", "did you mean 'district02'"),
        ("missing.txt", "cannot read missing.txt"),
        ("generated:hard", "a family is named generated"),
        ("generated:9", "difficulty must be"),
        ([], "number of levels"),
        (3, "a level is a name"),
    ],
)
def test_a_wrong_level_is_refused_with_its_cause(level, message):
    with pytest.raises(ValueError, match=message):
        rs.skyline(level)
