"""The pictures, read back by their colours and checked against the rules."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import rewardsmith as rs
from rewardsmith.envs.skyline.drawing import Painter, Replay, compose, write_gif

RUNNER, DANGER, ROOF = (0x3F, 0xD8, 0xF2), (0xFF, 0x5C, 0x33), (0xA9, 0xB8, 0xD9)
RIGHT = rs.Game.RIGHT
DISTRICT = rs.Level.built_in("district01")


def where(pixels, colour):
    """Return the columns and rows that have a colour, below the row of hearts."""
    rows, columns = np.nonzero((np.asarray(pixels) == colour).all(axis=2))
    return columns[rows > 24], rows[rows > 24]


@given(mark=st.integers(6, 12), wait=st.integers(0, 100))
def test_the_runner_dies_where_it_is_seen_to_touch_the_enemy(mark, wait):
    level = rs.Level(
        "patrol", ("." * 20, "S".ljust(mark, ".") + "E".ljust(19 - mark, ".") + "G", "#" * 20)
    )
    actions = [0] * wait + [RIGHT] * 200
    moments = Replay.of_actions(level, actions).moments
    last_alive = next(tick for tick, each in enumerate(moments) if each.deaths) - 1
    game = rs.Game(level)
    for action in actions[:last_alive]:
        game.tick(action)
    frame = Painter(level).frame(game)
    enemy, runner = where(frame, DANGER)[0], where(frame, RUNNER)[0]
    assert abs(runner.mean() - game.runner.x) <= 4
    # Bodies touch at 20 px from centre to centre, and close by at most 5 px in a tick.
    assert 18 <= (enemy.min() + enemy.max() + 1) / 2 - game.runner.x <= 26


@given(width=st.integers(2, 60), height=st.integers(2, 40), share=st.floats(0, 1))
def test_the_runner_is_in_view_on_a_level_of_any_shape(width, height, share):
    rows = ["." * width] * height
    floor = 1 + int(share * (height - 2))
    rows[floor - 1 : floor + 1] = ["SG".rjust(width, "."), "#" * width]
    level = rs.Level("any", tuple(rows))
    frame = Painter(level).frame(rs.Game(level))
    assert (frame.shape, frame.dtype) == ((352, 640, 3), np.uint8)
    assert len(where(frame, RUNNER)[0]) > 100


def test_a_picture_has_every_rooftop_platform_and_spike_on_its_tile():
    pixels = np.asarray(Painter(DISTRICT).picture().convert("RGB"))[16:]
    tiles = DISTRICT.tiles
    tops = (pixels[::16, 1::16] == ROOF).all(axis=2)
    solid = tiles == "#"
    assert (tops == (tiles == "=") | (solid & ~np.roll(solid, 1, axis=0))).all()
    assert ((pixels[14::16, ::16] == DANGER).all(axis=2) == (tiles == "^")).all()


def test_a_route_is_drawn_but_not_across_a_respawn():
    painter = Painter(DISTRICT)
    route = [(x, 40.0) for x in (*range(400, 501, 4), *range(800, 901, 4))]
    columns, rows = where(painter.picture(route, range(10, 40)).convert("RGB"), RUNNER)
    assert set(columns) == {*range(40, 91), *range(240, 291)}
    assert set(rows) <= {35, 36, 37}


def test_too_large_a_picture_is_refused_but_a_stretch_is_drawn():
    level = rs.Level("long", ("." * 30_000,) * 8 + ("S" + "." * 29_998 + "G", "#" * 30_000))
    painter = Painter(level)
    with pytest.raises(ValueError, match="tiles in a picture"):
        painter.picture()
    assert painter.picture(columns=range(29_990, 30_000)).size == (160, 176)


@pytest.mark.parametrize(("speed", "zoom"), [(1, 1), (4, 2)])
def test_a_gif_decodes_to_the_painters_frames_at_the_games_pace(tmp_path, speed, zoom):
    short, long = (Replay.of_actions(DISTRICT, [RIGHT] * ticks) for ticks in (24, 120))
    write_gif(tmp_path / "both.gif", {"short": short, "long": long}, speed=speed, zoom=zoom)
    painter = Painter(DISTRICT)
    with Image.open(tmp_path / "both.gif") as gif:
        assert (gif.n_frames - 1) * gif.info["duration"] == 2000 / speed
        for number in range(gif.n_frames):
            gif.seek(number)
            pixels = np.asarray(gif.convert("RGB"))[::zoom, ::zoom][-176:]
            for replay, shown in ((short, pixels[:, :320]), (long, pixels[:, -320:])):
                scene = painter.scene(replay.at(3 * speed * number))
                assert (shown == np.asarray(compose(scene).convert("RGB"))).all()
