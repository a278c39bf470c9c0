"""The rows behind the charts, against pandas working from the stored trainings."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import rewardsmith as rs


def stored_test(result):
    """Return a row for each generation of each test training."""
    with rs.Run(result.path) as run:
        return pd.DataFrame(
            {
                "side": "controller" if entry.candidate else "baseline",
                "seed": entry.seed,
                "generation": generation,
                "score": score,
                "cleared": any(entry.training.successes[: generation + 1]),
                "objective": entry.training.objective,
                "rewards": dict(entry.training.rewards).get(generation),
            }
            for _, entry in run.trainings()
            if entry.phase == "test" and entry.seed in result.sides.seeds
            for generation, score in enumerate(entry.training.scores)
        )


def table(result, name):
    return pd.DataFrame(rs.Report(result.path).tables[name])


def test_skylines_curve_is_the_mean_furthest_distance_so_far(skyline_run):
    stored = stored_test(skyline_run)
    stored["best"] = stored.groupby(["side", "seed"]).score.cummax()
    expected = stored.groupby(["side", "generation"]).best.agg(["mean", "sem"])
    curves = table(skyline_run, "learning").set_index(["side", "generation"]).sort_index()
    assert curves["mean"].tolist() == pytest.approx(expected["mean"].tolist())
    student = 2.0226 * expected["sem"]  # on 40 seeds; skew may only widen it
    assert (curves.high >= expected["mean"] + student).all()
    assert (curves.low <= expected["mean"] - student).all()


def test_a_users_curve_is_the_plain_mean_where_it_was_measured(user_run):
    expected = stored_test(user_run).groupby(["side", "generation"]).score.mean().dropna()
    curves = table(user_run, "learning").set_index(["side", "generation"])["mean"]
    assert curves.to_dict() == pytest.approx(expected.to_dict())
    assert set(curves.index.get_level_values("generation")) == {1, 3, 5}
    assert table(user_run, "clears").empty


def test_clear_rates_count_trainings_with_a_success_so_far(grid_run):
    expected = stored_test(grid_run).groupby(["side", "generation"]).cleared.mean()
    shares = table(grid_run, "clears").set_index(["side", "generation"]).share
    assert shares.to_dict() == pytest.approx(expected.to_dict())
    assert shares.max() > 0


def test_a_positive_margin_favours_the_controller_when_the_score_is_minimised(user_run):
    objectives = stored_test(user_run).groupby(["seed", "side"]).objective.first().unstack()
    margins = table(user_run, "differences").set_index("seed").margin
    assert margins.to_dict() == (objectives.baseline - objectives.controller).to_dict()
    assert margins.mean() == pytest.approx(user_run.verdict.margin)


def test_the_schedule_is_in_the_users_units_with_its_spread_over_seeds(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "fixtures/format-1/run.sqlite", tmp_path)
    result = rs.Report(tmp_path).result
    stored = stored_test(result).query("side == 'controller'").dropna()
    penalty = stored.rewards.str[3].groupby(stored.generation)
    rows = table(result, "schedule").query("reward == 'death_penalty'")
    for column, share in (("low", 0.1), ("median", 0.5), ("high", 0.9)):
        assert rows[column].tolist() == pytest.approx(penalty.quantile(share).tolist())
    assert (rows.low < rows.high).any()
    assert set(rows.hand_tuned) == {25}


def test_a_long_training_is_sampled_from_its_first_generation_to_its_last(tmp_path):
    def count(trial):
        for generation in range(trial.generations):
            trial.report(generation)

    task = rs.Task(count, rewards={"a": 1}, generations=1000, period=2)
    result = rs.evolve(task, preset="smoke", workers=1, out=tmp_path)
    curve = table(result, "learning").query("side == 'baseline'")
    assert (len(curve), curve.generation.min(), curve.generation.max()) == (200, 0, 999)
    assert (curve["mean"] == curve.generation).all()
    assert len(table(result, "schedule")) == 200


@pytest.mark.heavy
def test_the_command_prints_the_same_rows(command, skyline_run, tmp_path):
    printed = json.loads(command("report", skyline_run.path, "--json", "--out", "a.html").stdout)
    assert printed == {"report": "a.html", "tables": rs.Report(skyline_run.path).tables}
    assert [row["best"] for row in printed["tables"]["search"]] == [
        each.best_fitness for each in skyline_run.stats
    ]
    assert (tmp_path / "a.html").read_text(encoding="utf-8").startswith("<!doctype html>")
