"""Generated levels, and the districts' frozen bytes."""

import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.envs.skyline import SKILLS


def digest(levels):
    return hashlib.sha256(
        "\n".join(row for each in levels for row in each.rows).encode()
    ).hexdigest()


@given(st.integers(0, 2**63 - 1), st.integers(40, 400), st.integers(1, 5))
def test_a_level_has_its_length_and_can_be_cleared_at_every_skill(seed, length, difficulty):
    level = rs.generate_level(seed, length=length, difficulty=difficulty)
    assert len(level.rows[0]) == length
    actions = rs.solve(level, "novice").actions
    for hold in SKILLS.values():
        game = rs.Game(level)
        for tick in range(len(actions)):
            game.tick(actions[tick - tick % hold])
        assert (game.outcome.cleared, game.outcome.deaths) == (True, 0)


def test_a_seed_gives_the_same_level_on_every_machine():
    levels = [rs.generate_level(seed, difficulty=each) for seed in range(8) for each in range(1, 6)]
    assert digest(levels)[:16] == "6db686a4fb2da209"  # if this changes, so must GENERATOR_VERSION


@pytest.mark.parametrize(
    ("name", "start"), [("district02", "61b0c5821c73eb2c"), ("district03", "ac6c6b84b46438e8")]
)
def test_the_districts_are_frozen(name, start):
    assert digest([rs.Level.built_in(name)]).startswith(start)


def test_levels_differ_in_what_they_are_made_of():
    def features(level):
        columns = {"".join(column).strip(".") for column in zip(*level.rows, strict=True)}
        marks = "E", "=", "^", "#.", "=.", "#^"  # the last three hang over something
        pits = "." in level.rows[-1]
        return pits, *(any(mark in column for column in columns) for mark in marks)

    assert len({features(rs.generate_level(seed)) for seed in range(40)}) >= 12


def test_a_higher_difficulty_lowers_neats_clear_rate():
    def clears(difficulty):
        task = rs.skyline(f"generated:{difficulty}", generations=10)
        return sum(rs.train(task, seed=seed).outcome.cleared for seed in range(20))

    assert clears(1) >= clears(5) + 10


@pytest.mark.parametrize("options", [{"length": 39}, {"length": 50_001}, {"difficulty": 6}])
def test_sizes_out_of_range_are_refused(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be a whole number"):
        rs.generate_level(1, **options)
