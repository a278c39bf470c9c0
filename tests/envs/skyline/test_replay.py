"""Replays, against the kernel's own outcomes."""

import pytest

import rewardsmith as rs
from rewardsmith.envs.skyline import SKILLS, SKYLINE_NEAT, play
from rewardsmith.envs.skyline.drawing import Replay, find_deaths

DISTRICT = rs.Level.built_in("district01")
SPIKED = rs.Level("spiked", ("............", "S.....^....G", "############"))


@pytest.fixture(scope="module")
def genomes():
    return list(rs.Neat(SKYLINE_NEAT, seed=3).ask())[:40]


@pytest.mark.parametrize("skill", SKILLS)
def test_replays_end_as_the_kernel_says_and_the_quick_search_finds_their_deaths(genomes, skill):
    replays = [Replay.of_genome(DISTRICT, genome, skill) for genome in genomes]
    outcomes = play(DISTRICT, genomes, skill)
    assert [replay.outcome for replay in replays] == outcomes
    assert [len(replay.moments) for replay in replays] == [each.ticks + 1 for each in outcomes]
    deaths = find_deaths(DISTRICT, genomes, skill)
    assert len(deaths) == sum(each.deaths for each in outcomes) > 10
    assert deaths == [point for replay in replays for point in replay.deaths]


def test_a_death_is_marked_at_the_hazard_and_not_at_the_respawn():
    replay = Replay.of_actions(SPIKED, [rs.Game.RIGHT] * 1000)
    assert len(replay.deaths) == 3
    assert all(6 * 32 - 10 <= x <= 6 * 32 for x, _ in replay.deaths)
    assert replay.route[-1] == replay.deaths[-1]
    assert replay.ending == f"out of lives at {replay.outcome.max_px} px"


def test_a_replay_stops_with_its_actions_and_then_holds_still():
    replay = Replay.of_actions(SPIKED, [rs.Game.RIGHT] * 10)
    assert replay.outcome.ticks == 10
    assert replay.at(500) == replay.at(10) != replay.at(9)
