"""Filling the page's template from a report."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from rewardsmith import _files
from rewardsmith.envs import BUILT_IN, Section
from rewardsmith.runs import STUDY
from rewardsmith.schedules import Controller
from rewardsmith.tasks import ExternalTask, TaskSpec
from rewardsmith.tasks.command import CommandTask

from . import _charts, _words
from ._tables import Row
from ._templates import TEMPLATES

if TYPE_CHECKING:
    from ._report import Report

MAX_REWARD_CHARTS = 12
MAX_NETWORK_CONNECTIONS = 2000
MAX_LABEL = 24  # letters in the network's picture, which shrinks to fit the longest
MAX_STUDY_BYTES = 50_000
REWARD_CHART_HEIGHT = 2.2


def render(report: "Report") -> str:
    tables, result = report.tables, report.result
    plots = _charts.learning, _charts.clears, _charts.differences, _charts.search
    return TEMPLATES.get_template("page.html").render(
        report=report,
        result=result,
        verdict=result and result.verdict,
        spec=report.settings.task,
        charts={
            plot.__name__: _charts.to_svg(partial(plot, rows))
            for plot in plots
            if (rows := tables[plot.__name__])
        },
        reward_charts=_reward_charts(tables["schedule"], report.settings.task),
        agents=_agents(report),
        network=_network(result.controller)
        if result and isinstance(result.controller, Controller)
        else None,
        search=result.search if result else report.settings.search,
        kind=result and type(result.controller).__name__.lower(),
        study=_study(report.path / STUDY, report.settings.task.kind),
        is_built_in=report.settings.task.kind in BUILT_IN,
    )


def _reward_charts(rows: list[Row], spec: TaskSpec) -> dict[str, Markup]:
    movable = [name for name, reward in spec.rewards.items() if not reward.is_fixed]
    charts = {}
    for name in movable[:MAX_REWARD_CHARTS]:
        if own := [row for row in rows if row["reward"] == name]:
            plot = partial(_charts.schedule, own, spec.generations)
            charts[name] = _charts.to_svg(plot, REWARD_CHART_HEIGHT)
    return charts


def _agents(report: "Report") -> Section | str:
    """Return what shows the two sides' agents, or the reason why nothing can."""
    try:
        return report.rerun.task.show_agents(report.rerun)
    except (ValueError, ImportError) as error:
        return _words.without_folders(error)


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
