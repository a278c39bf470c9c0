"""GridWorld: its rules, its maps and its arrows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rewardsmith as rs

MAP = "S.#.\n.X..\n...G\n"


@given(st.integers(1, 6), st.integers(2, 6), st.lists(st.integers(0, 3), max_size=40))
def test_any_rectangle_clamps_at_its_edges_and_pays_at_the_goal(n_rows, n_columns, actions):
    world = rs.GridWorld(size=(n_rows, n_columns))
    assert (world.state_space, world.action_space) == (n_rows * n_columns, 4)
    row = column = world.reset()
    for action in actions:
        row = min(max(row + [-1, 1, 0, 0][action], 0), n_rows - 1)
        column = min(max(column + [0, 0, -1, 1][action], 0), n_columns - 1)
        done = (row, column) == (n_rows - 1, n_columns - 1)
        assert world.state_to_index((row, column)) == row * n_columns + column
        assert world.step(action) == (row * n_columns + column, float(done), done)
        if done:
            row = column = world.reset()


def test_a_wall_blocks_and_a_pit_ends_the_episode():
    world = rs.GridWorld(text=MAP, pit_reward=-2, step_reward=-0.5)
    steps = [world.step(action) for action in (3, 3, 1, 3)]
    assert steps == [(1, -0.5, False), (1, -0.5, False), (5, -2, True), (5, 0, True)]


def test_slips_are_drawn_from_all_four_moves_in_the_table_and_in_step():
    world = rs.GridWorld(text="...\n.S.\n..G", slip=0.2)
    table = world.table
    row = (table.state == 4) & (table.action == 0)
    expected = [0, 0.85, 0, 0.05, 0, 0.05, 0, 0.05, 0]
    assert np.bincount(table.next_state[row], table.probability[row], 9) == pytest.approx(expected)
    world.reset(seed=1)
    arrivals = [(world.reset(), world.step(0))[1][0] for _ in range(4000)]
    assert np.bincount(arrivals, minlength=9) / 4000 == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffS.#.\r\n.X..\r\n...G",
        "\n  s.#.  \n\n  .x..\n  ...g\n\n",
        "S . # .\n. X . .\n. . . G",
        "S;.;#;.\n;;;\n.;X;.;.\n.;.;.;G",
        "S\t.\t#\t.\r.\tX\t.\t.\r.\t.\t.\tG",
        "SF#F\nFHFF\nFFFG",
        'sep=,\n"S",".","#","."\n".","X",".","."\n".",".",".","G"',
    ],
)
def test_a_map_reads_the_same_however_it_was_saved(text, tmp_path):
    (tmp_path / "map.txt").write_bytes(text.encode())
    symbols = rs.GridWorld.from_file(tmp_path / "map.txt").symbols
    assert symbols.tolist() == [list(line) for line in MAP.split()]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"text": "My maze\nS.G"}, "line 1 .*My maze"),
        ({"text": "S..\n\n.G"}, "line 3 of the map has 2 cells"),
        ({"text": "S,,G"}, "cell 2"),
        ({"text": ""}, "one start"),
        ({"text": "SSG"}, "has 2"),
        ({"text": "S.."}, "goal"),
        ({"text": ["SG"]}, "one string"),
        ({"text": "SG", "size": (1, 2)}, "not both"),
        ({"size": 5}, "two numbers"),
        ({"size": (0, 5)}, "side"),
        ({"size": (10**6, 10**6)}, "number of cells"),
        ({"slip": 2}, "slip"),
    ],
)
def test_a_bad_grid_is_refused_with_its_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        rs.GridWorld(**options)


def test_the_policy_shows_every_row_and_no_arrow_where_nothing_was_learned(capsys):
    q = np.zeros((12, 4))
    q[[0, 1, 4, 8, 5], [1, 2, 0, 3, 3]] = 1
    rs.display_policy(rs.GridWorld(text=MAP), q)
    assert capsys.readouterr().out == "↓ ← # ·\n↑ X · ·\n→ · · G\n"
    with pytest.raises(ValueError, match="shape"):
        rs.display_policy(rs.GridWorld(), q)


def test_a_large_grid_keeps_only_the_transitions_that_exist():
    world = rs.GridWorld((300, 200))
    assert len(world.table.state) == 4 * 60_000
    assert rs.train_q_learning(world, 2).shape == (60_000, 4)
    assert rs.value_iteration(world).values[0] == pytest.approx(0.99**497)


def test_the_command_prints_arrows(command, tmp_path):
    assert command("gridworld", "--size", "1x3").stdout == "→ → G\n"
    (tmp_path / "map.txt").write_text("S#G\n...")
    done = command("gridworld", "--map", "map.txt")
    assert done.stdout == "↓ # G\n→ → ↑\n"
    assert "step 4" in done.stderr
    assert "4x7" in command("gridworld", "--size", "big", status=2).stderr
