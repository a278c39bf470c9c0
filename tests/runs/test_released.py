"""All that a release wrote opens whole. `expected.json` is what that release read from it."""

import json
import shutil
from pathlib import Path

import pytest

import rewardsmith as rs
from tests.report.pages import Page

FIXTURES = Path(__file__).parents[1] / "fixtures"
EXPECTED = {
    f"{file.parent.name}/{name}": expected
    for file in sorted(FIXTURES.glob("*/expected.json"))
    for name, expected in json.loads(file.read_text()).items()
}
RUNS = [name for name in EXPECTED if name != "0.1.0/neat"]


@pytest.fixture(params=RUNS)
def name(request):
    return request.param


@pytest.fixture
def old(name, tmp_path):
    return shutil.copytree(FIXTURES / name, tmp_path / "old")


def test_a_run_opens_whole_and_is_left_as_it_was(name, old):
    expected = EXPECTED[name]
    with rs.Run(old) as run:
        run.check()
        result, candidates = run.result(), dict(run.candidates())
        entries = [entry for _, entry in run.trainings()]
    verdict = result.verdict
    assert len(entries) == result.trainings == expected["trainings"]
    assert (verdict and verdict.outcome, verdict and verdict.margin) == (
        expected["outcome"],
        expected["margin"],
    )
    assert result.constants == expected["constants"]
    assert len(result.sides.seeds) in ([verdict.seeds] if verdict else [1, 2, 3])
    assert b"".join(each.to_bytes() for each in result.stats) == (old / "stats.jsonl").read_bytes()
    for entry in (each for each in entries if each.candidate > 0):
        opening = candidates[entry.candidate].schedule.by_generation(1)[0]
        assert list(opening.values()) == entry.training.rewards[0][1]
    assert "learning" in Page.of(old).ids
    assert (old / "run.sqlite").read_bytes() == (FIXTURES / name / "run.sqlite").read_bytes()


@pytest.mark.parametrize("name", [each for each in RUNS if each.startswith("0.1.0")])
def test_a_run_of_an_earlier_search_is_not_resumed(old):
    with pytest.raises(ValueError, match=r"made with \w+ version \d"):
        rs.resume(old)


def test_a_controller_sets_the_rewards_that_it_did_also_once_saved_again(name, old, tmp_path):
    controller = rs.Controller.load(old)
    controller.save(tmp_path / "again.json")
    with rs.Run(old) as run:
        assert run.result().controller == controller == rs.Controller.load(tmp_path / "again.json")
    steering = controller.start()
    for generation in range(7):
        steering.report(generation / 10)
    assert steering.rewards == EXPECTED[name]["rewards_for_scores_of_a_tenth_per_generation"]


def test_tables_a_network_and_a_checkpoint_open():
    folder, expected = FIXTURES / "0.1.0", EXPECTED["0.1.0/neat"]
    assert rs.Table.load(folder / "table.csv") == rs.Table.load(folder / "table.json")
    neat = rs.Neat.load(folder / "neat-checkpoint")
    assert neat.generation == expected["generation"]
    for genome in (neat.best, rs.Genome.load(folder / "network.json")):
        assert genome.network().activate([1, 0]) == expected["best_on_1_0"]
