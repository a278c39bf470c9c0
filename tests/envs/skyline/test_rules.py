"""The game, against answers worked out from docs/reference/skyline-run.md."""

import math
import re
from pathlib import Path

import pytest
from hypothesis import given, settings

import rewardsmith as rs
from rewardsmith.envs.skyline._patrols import patrols
from tests import strategies

LEFT, RIGHT, JUMP = rs.Game.LEFT, rs.Game.RIGHT, rs.Game.JUMP


def start(*rows):
    return rs.Game(rs.Level("test", rows))


def hold(game, action, ticks):
    """Return the runner after each tick."""
    return [(game.tick(action), game.runner)[1] for _ in range(ticks)]


def flat():
    return start(".S" + "." * 40 + "G", "#" * 43)


def test_the_runner_speeds_up_and_slows_down_by_half_a_pixel_a_tick():
    game = flat()
    assert [each.vx for each in hold(game, RIGHT, 9)] == [0.5, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4]
    assert [each.vx for each in hold(game, 0, 9)] == [3.5, 3, 2.5, 2, 1.5, 1, 0.5, 0, 0]
    assert game.outcome.max_px == 22 + 14


def test_a_jump_is_higher_the_longer_it_is_held():
    def height(ticks):
        game = flat()
        return game.runner.y - min(each.y for each in hold(game, JUMP, ticks) + hold(game, 0, 40))

    heights = [height(ticks) for ticks in (1, 5, 10, 15, 25)]
    assert heights == sorted(set(heights))
    assert heights[0] < 1.5 * 32
    assert heights[-1] == pytest.approx(3.25 * 32, abs=1)


def test_holding_jump_does_not_jump_again():
    assert all(each.on_ground for each in hold(flat(), JUMP, 100)[45:])


def test_a_jump_just_after_a_ledge_works_and_a_late_one_does_not():
    def jumps_after(ticks):
        game = start("S........G", "##......##", *[".........."] * 6)
        while game.runner.on_ground:
            game.tick(RIGHT)
        hold(game, RIGHT, ticks)
        return hold(game, JUMP, 1)[0].vy < 0

    assert jumps_after(3)
    assert not jumps_after(4)


def test_a_wall_stops_the_runner_at_its_face_and_lets_it_go_again():
    game = start("S..#.G", "######")
    assert hold(game, RIGHT, 40)[-1].x == 3 * 32 - 10
    assert hold(game, LEFT, 1)[-1].x < 3 * 32 - 10
    assert hold(game, LEFT, 40)[-1].x == 10


@pytest.mark.parametrize(("tile", "ends_at"), [("=", 32 - 14), ("#", 3 * 32 - 14)])
def test_a_platform_is_one_way_and_a_solid_tile_is_not(tile, ends_at):
    assert hold(start("...", tile + "..", "S.G", "###"), JUMP, 60)[-1].y == ends_at


@pytest.mark.parametrize("rows", [("S...^....G", "#" * 10), ("S........G", "####...###")])
def test_spikes_and_pits_take_all_three_lives(rows):
    game = start(*rows)
    while game.tick(RIGHT):
        pass
    assert (game.outcome.deaths, game.outcome.cleared) == (3, False)


def test_an_enemy_kills_from_the_side_and_bounces_the_runner_from_above():
    side = start("S..E.....G", "##########")
    hold(side, RIGHT, 60)
    assert side.outcome.deaths > 0
    above = start(".S.G", "....", "#E##", "####")
    assert min(each.vy for each in hold(above, 0, 30)) < -7
    assert above.outcome.deaths == 0


def test_an_enemy_turns_at_walls_edges_spikes_and_other_enemies():
    level = rs.Level("test", ("S#E....E^..E...E....G", "#" * 17 + ".###"))
    assert [each[1:] for each in patrols(level)] == [(2, 4), (7, 7), (10, 12), (15, 16)]


def test_a_death_respawns_at_the_last_checkpoint():
    game = start("S..C..C..^..G", "#############")
    while not game.outcome.deaths:
        game.tick(RIGHT)
    assert game.runner == (6 * 32 + 16, 32 - 14, 0, 0, True)
    assert game.outcome.checkpoints == 2


def test_a_run_ends_on_a_clear():
    game = flat()
    while game.tick(RIGHT):
        pass
    # Eight ticks of speeding up cover 18 px, and the rest goes at 4 px a tick.
    assert game.outcome == (41 * 32, 0, True, 8 + math.ceil((41 * 32 - 18) / 4), 0)


def test_a_run_ends_on_a_stall():
    game = flat()
    while game.tick(LEFT):
        pass
    assert game.outcome == (0, 0, False, 120, 0)


def test_a_run_that_creeps_ends_at_the_tick_cap():
    game = flat()
    while game.tick(RIGHT if game.outcome.ticks % 50 < 2 else 0):
        pass
    assert game.outcome.ticks == 2.25 * 41 * 32 / 4


def test_the_senses_do_not_give_away_the_position():
    def senses(margin):
        game = start("." * margin + "S...^.#..=...G", "#" * (margin + 14))
        return [(game.tick(RIGHT | JUMP), game.observe())[1] for _ in range(40)]

    assert senses(1) == senses(50)


def test_the_senses_see_what_is_ahead():
    game = start("...#......", "S.^#.....G", "#.########")
    wall, wall_height, pit, spikes = game.observe()[4:8]
    assert (wall, wall_height, pit, spikes) == (1 - 2.5 / 4, 2 / 4, 1 - 0.5 / 4, 1 - 1.5 / 4)


@settings(max_examples=150)
@given(level=strategies.levels(), actions=strategies.actions)
def test_the_runner_never_enters_a_solid_tile_or_falls_through_a_platform(level, actions):
    def tiles(low, high, count):
        return range(max(math.floor(low / 32), 0), min(math.ceil(high / 32), count))

    game = rs.Game(level)
    for action in actions:
        before, deaths = game.runner, game.outcome.deaths
        if not game.tick(action):
            break
        x, y, *_ = game.runner
        assert 10 <= x <= 32 * len(level.rows[0]) - 10
        for row in tiles(y - 14, y + 14, len(level.rows)):
            for column in tiles(x - 10, x + 10, len(level.rows[0])):
                assert level.rows[row][column] != "#"
                from_above = game.outcome.deaths == deaths and before.y + 14 <= 32 * row
                assert not (from_above and level.rows[row][column] == "=")


def test_district01_has_every_element_and_recorded_inputs_clear_it():
    level = rs.Level.built_in("district01")
    assert set("".join(level.rows)) == set(".#=^ECSG")
    assert "." in level.rows[-1]
    game = rs.Game(level)
    recording = Path(__file__).parents[2] / "fixtures" / "district01-inputs.txt"
    for buttons, ticks in re.findall(r"([LRJ-]+)(\d+)", recording.read_text()):
        hold(game, sum({"L": LEFT, "R": RIGHT, "J": JUMP, "-": 0}[x] for x in buttons), int(ticks))
    assert game.outcome[:3] == (193 * 32, 3, True)
