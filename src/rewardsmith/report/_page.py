"""Filling the page's template from a report."""

import base64
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from rewardsmith import _files
from rewardsmith.envs import BUILT_IN, Section
from rewardsmith.runs import STUDY, Diagnosis, Result, median_seed, replay_file
from rewardsmith.schedules import Controller
from rewardsmith.tasks import ExternalTask, TaskSpec
from rewardsmith.tasks.command import CommandTask

from . import _charts, _words
from ._effects import Effect
from ._tables import Row
from ._templates import TEMPLATES

if TYPE_CHECKING:
    from ._report import Report

MAX_REWARD_CHARTS = 12
MAX_NETWORK_CONNECTIONS = 2000
MAX_LABEL = 24  # letters in the network's picture, which shrinks to fit the longest
MAX_STUDY_BYTES = 50_000
MAX_REPLAY_BYTES = 20 * 2**20
REWARD_CHART_HEIGHT = 2.2


def render(report: Report) -> str:
    tables, result, spec = report.tables, report.result, report.settings.task
    search = result.search if result else report.settings.search
    # With one training to a meta-generation, the trainings themselves show more.
    is_small = search == "constants" and not report.is_sampled
    progress = _charts.trainings if is_small or not tables["search"] else _charts.search
    plots = _charts.learning, _charts.clears, _charts.differences, progress
    has_sides = result and result.sides.seeds
    return TEMPLATES.get_template("page.html").render(
        report=report,
        result=result,
        verdict=result and result.verdict,
        spec=spec,
        charts={
            plot.__name__: _charts.to_svg(partial(plot, rows))
            for plot in plots
            if (rows := tables[plot.__name__])
        },
        effect_charts=effect_charts(report.effects, spec, result, MAX_REWARD_CHARTS),
        guard_charts={
            name: _charts.to_svg(partial(_charts.learning, own))
            for name in list(spec.guards)[:MAX_REWARD_CHARTS]
            if (own := [row for row in tables["guards"] if row["guard"] == name])
        },
        reward_charts=_reward_charts(tables["schedule"], spec)
        if result and not result.controller.is_constant
        else {},
        diagnosis=report.diagnosis,
        term_charts=report.diagnosis and _term_charts(report.diagnosis),
        agents=result and has_sides and _agents(report, result),
        shown=result and has_sides and _shown_seed(result),
        network=_network(result.controller)
        if result and isinstance(result.controller, Controller)
        else None,
        search=search,
        kind=result and type(result.controller).__name__.lower(),
        study=_study(report.path / STUDY, spec.kind),
        is_built_in=spec.kind in BUILT_IN,
    )


def render_diagnosis(diagnosis: Diagnosis, template: str) -> str:
    return TEMPLATES.get_template(template).render(
        diagnosis=diagnosis,
        spec=diagnosis.spec,
        result=None,
        term_charts=_term_charts(diagnosis),
        colours=_charts.COLOURS,
    )


def effect_charts(
    effects: Sequence[Effect], spec: TaskSpec, result: Result | None, limit: int
) -> list[tuple[Effect, Markup]]:
    """Draw the rewards that matter and those that the answer changes, or else the likeliest."""
    changes = result.changes if result else {}
    shown = [each for each in effects if each.status == "matters" or each.reward in changes]
    return [
        (
            x,
            _charts.to_svg(
                partial(_charts.effect, x, spec.rewards[x.reward], changes.get(x.reward))
            ),
        )
        for x in (shown or effects[:2])[:limit]
    ]


def _term_charts(diagnosis: Diagnosis) -> dict[str, Any]:
    """The terms that are ever the largest have a colour each, and the others share one."""
    terms = sorted(diagnosis.terms.items(), key=lambda each: -max(each[1].shares))
    named, others = terms[: len(_charts.SERIES)], terms[len(_charts.SERIES) :]
    layers = {
        role: (x, term.shares) for role, (x, term) in zip(_charts.SERIES, named, strict=False)
    }
    if others:
        label = f"{len(others)} others" if others[1:] else others[0][0]
        layers["muted"] = label, np.sum([term.shares for _, term in others], axis=0).tolist()
    stacked = {role: shares for role, (_, shares) in layers.items()}
    return {
        "shares": _charts.to_svg(partial(_charts.shares, diagnosis.generations, stacked)),
        "scores": _charts.to_svg(partial(_charts.scores, diagnosis.generations, diagnosis.scores)),
        "key": [(f"{role} block", label) for role, (label, _) in layers.items()],
    }


def _reward_charts(rows: list[Row], spec: TaskSpec) -> dict[str, Markup]:
    movable = [name for name, reward in spec.rewards.items() if not reward.is_fixed]
    charts = {}
    for name in movable[:MAX_REWARD_CHARTS]:
        if own := [row for row in rows if row["reward"] == name]:
            plot = partial(_charts.schedule, own, spec.generations)
            charts[name] = _charts.to_svg(plot, REWARD_CHART_HEIGHT)
    return charts


def _shown_seed(result: Result) -> dict[str, float]:
    seed = median_seed(result)
    return {"seed": seed, "margin": result.pairs.margins[result.sides.seeds.index(seed)]}


def _agents(report: Report, result: Result) -> Section | str | None:
    """Return what shows the two sides' agents, or why nothing does although something could."""
    try:
        if result.settings.task.kind in BUILT_IN:
            return report.rerun.task.show_agents(report.rerun)
        file = replay_file(result)
        if file and file.is_file() and not (file.is_symlink() or file.parent.is_symlink()):
            contents = base64.b64encode(_files.read_bytes(file, MAX_REPLAY_BYTES)).decode()
            return Section("episodes.html", {"source": f"data:image/webp;base64,{contents}"})
    except (ValueError, ImportError) as error:
        return _words.without_folders(error)
    return None


def _network(controller: Controller) -> Markup | None:
    genome = controller.genome.pruned()
    if genome.n_enabled > MAX_NETWORK_CONNECTIONS:
        return None
    names = [
        name if len(name) <= MAX_LABEL else f"{name[: MAX_LABEL - 1]}…"
        for name in controller.rewards
    ]
    inputs = [*_words.SIGNALS, *(f"{name} now" for name in names)]
    return Markup(genome.to_svg(inputs, names))


def _study(file: Path, kind: str) -> str | None:
    """Return the text of the run's settings, which is empty if it is long or may hold secrets."""
    if kind == ExternalTask.kind or file.is_symlink() or not file.is_file():
        return None
    is_shown = file.stat().st_size <= MAX_STUDY_BYTES and kind != CommandTask.kind
    return _words.without_folders(_files.read_text(file, errors="replace")) if is_shown else ""
