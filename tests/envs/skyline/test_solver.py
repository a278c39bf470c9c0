"""The solver, against the game itself and against trying every moment to jump."""

from itertools import product

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.envs.skyline import SKILLS, built_in_levels
from tests.strategies import levels

RIGHT, JUMP = rs.Game.RIGHT, rs.Game.JUMP


def outcome_of(level, actions):
    game = rs.Game(level)
    for action in actions:
        game.tick(action)
    return game.outcome


def one_jump_clears(level, hold=1):
    plans = ([RIGHT] * wait + [RIGHT | JUMP] * 120 for wait in range(0, 66, hold))
    return any(outcome_of(level, plan).cleared for plan in plans)


def drawn(text, **motion):
    return rs.Level("drawn", tuple(text.split()), **motion)


def obstacle(gap, wall):
    air = "." * (gap + 10)
    top = "." * (gap + 8) + "G."
    far_side = ["." * (gap + 6) + "####"] * wall
    rows = [air, top, *far_side, "######" + "." * gap + "####"]
    rows[-2] = ".S" + rows[-2][2:]
    return rs.Level("obstacle", tuple(rows))


@pytest.mark.parametrize(("name", "skill"), list(product(built_in_levels(), SKILLS)))
def test_every_district_can_be_cleared_at_every_skill_without_a_death(name, skill):
    level = rs.Level.built_in(name)
    outcome = outcome_of(level, rs.solve(level, skill).actions)
    assert (outcome.cleared, outcome.deaths) == (True, 0)


@given(levels(), st.sampled_from(list(SKILLS)))
def test_a_route_does_in_the_game_what_it_claims_and_keeps_to_the_skill(level, skill):
    solution = rs.solve(level, skill, max_states=5000)
    outcome = outcome_of(level, solution.actions)
    assert outcome.cleared == (solution.status == "cleared")
    assert outcome.ticks == len(solution.actions)
    hold = SKILLS[skill]
    assert all(each == solution.actions[at - at % hold] for at, each in enumerate(solution.actions))


@pytest.mark.parametrize("wall", [1, 2, 3])
def test_it_clears_the_widest_gap_to_a_higher_roof_that_any_single_jump_clears(wall):
    widest = max(gap for gap in range(9) if one_jump_clears(obstacle(gap, wall)))
    assert rs.solve(obstacle(widest, wall)).status == "cleared"


@given(st.floats(2, 6), st.floats(3, 8), st.booleans(), st.sampled_from(list(SKILLS)))
@example(3.25, 4, True, "expert")  # four spikes leave less than a pixel to spare
def test_it_misses_no_single_jump_at_any_motion_or_skill(jump, speed, spiked, skill):
    def hazard(width):
        top, floor = ("^" * width, "#" * width) if spiked else ("." * width,) * 2
        return drawn(f".S....{top}..G ######{floor}###", jump=jump, speed=speed)

    width = 1
    while one_jump_clears(hazard(width + 1), SKILLS[skill]):
        width += 1
    assert rs.solve(hazard(width), skill).status == "cleared"


@pytest.mark.parametrize(("gap", "wall", "column"), [(0, 4, 5), (2, 4, 7)])
def test_a_wall_too_high_exhausts_it_at_the_wall(gap, wall, column):
    solution = rs.solve(obstacle(gap, wall), "skilled")
    assert (solution.status, solution.column) == ("exhausted", column)


def test_it_says_when_it_gave_up():
    solution = rs.solve(rs.Level.built_in("district01"), max_states=100)
    assert solution.status == "gave up"
    assert 100 <= solution.n_states < 106
    assert 0 < solution.outcome.max_px < 1000


def test_the_skill_decides_a_hop_that_needs_a_short_press():
    level = drawn("..^^^^^^^.. ........... .S.......G. #####.#####", jump=2.5)
    assert rs.solve(level, "expert").status == "cleared"
    assert rs.solve(level, "novice").status == "exhausted"


def test_it_bounces_off_an_enemy_to_reach_a_wall_too_high_to_jump():
    rows = """
        ..........G.
        .........###
        .......E.###
        .........###
        .S.......###
        ############
    """
    assert rs.solve(drawn(rows), "novice").status == "cleared"
    assert rs.solve(drawn(rows.replace("E", ".")), "novice").status == "exhausted"


def test_it_walks_back_when_the_way_winds():
    rows = """
        ...........G
        ..==########
        ....#.......
        ....#.......
        ==..#.......
        ....########
        ......S...#.
        ############
    """
    solution = rs.solve(drawn(rows))
    assert solution.status == "cleared"
    assert any(action & rs.Game.LEFT for action in solution.actions)


def test_it_spends_a_life_when_only_a_checkpoint_leads_on():
    rows = """
        ......C...G
        .....######
        ........#..
        ........#..
        ........#..
        .S.....^#..
        ###########
    """
    outcome = rs.solve(drawn(rows), "novice").outcome
    assert (outcome.cleared, outcome.deaths) == (True, 1)


def test_district_03s_low_road_earns_a_checkpoint_from_which_there_is_no_way_on():
    level = rs.Level.built_in("district03")
    column, _ = level.spawns[2]
    behind = column - 40
    rows = [row[behind:].replace("C", ".") for row in level.rows]
    row = level.spawns[2][1]
    rows[row] = rows[row][:40] + "S" + rows[row][41:]
    solution = rs.solve(rs.Level("trapped", tuple(rows)), "novice")
    assert (solution.status, behind + solution.column) == ("exhausted", 84)
