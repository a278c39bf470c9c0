"""All that release 0.1.0 wrote opens whole. `expected.json` is what that release read from it."""

import json
import shutil
from pathlib import Path

import pytest

import rewardsmith as rs
from tests.report.pages import Page

RELEASED = Path(__file__).parents[1] / "fixtures" / "0.1.0"
EXPECTED = json.loads((RELEASED / "expected.json").read_text())
RUNS = [name for name in EXPECTED if name != "neat"]


@pytest.fixture(params=RUNS)
def old(request, tmp_path):
    return shutil.copytree(RELEASED / request.param, tmp_path / request.param)


def test_a_run_opens_whole_and_is_left_as_it_was(old):
    expected = EXPECTED[old.name]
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
    assert len(result.sides.seeds) == (verdict.seeds if verdict else 1)
    assert b"".join(each.to_bytes() for each in result.stats) == (old / "stats.jsonl").read_bytes()
    for entry in (each for each in entries if each.candidate > 0):
        opening = candidates[entry.candidate].schedule.by_generation(1)[0]
        assert list(opening.values()) == entry.training.rewards[0][1]
    assert "learning" in Page.of(old).ids
    assert (old / "run.sqlite").read_bytes() == (RELEASED / old.name / "run.sqlite").read_bytes()
    with pytest.raises(ValueError, match=r"made with \w+ version \d"):
        rs.resume(old)


def test_a_controller_sets_the_rewards_that_it_did_also_once_saved_again(old, tmp_path):
    controller = rs.Controller.load(old)
    controller.save(tmp_path / "again.json")
    with rs.Run(old) as run:
        assert run.result().controller == controller == rs.Controller.load(tmp_path / "again.json")
    steering = controller.start()
    for generation in range(7):
        steering.report(generation / 10)
    assert steering.rewards == EXPECTED[old.name]["rewards_for_scores_of_a_tenth_per_generation"]


def test_its_tables_network_and_checkpoint_open():
    assert rs.Table.load(RELEASED / "table.csv") == rs.Table.load(RELEASED / "table.json")
    neat = rs.Neat.load(RELEASED / "neat-checkpoint")
    assert neat.generation == EXPECTED["neat"]["generation"]
    for genome in (neat.best, rs.Genome.load(RELEASED / "network.json")):
        assert genome.network().activate([1, 0]) == EXPECTED["neat"]["best_on_1_0"]
