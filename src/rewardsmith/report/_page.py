"""Filling the page's template from a report."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from rewardsmith import _files
from rewardsmith.runs import STUDY, Result
from rewardsmith.tasks import BUILT_IN, SkylineTask, TabularAgent
from rewardsmith.trial import TaskSpec

from . import _charts, _words
from ._deaths import DeathMap
from ._player import player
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
        network=_network(result) if result and not result.controller.timetable else None,
        search=report.settings.search,
        study=_study(report.path / STUDY),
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


def _agents(report: "Report") -> dict[str, Any]:
    """Return what shows the two sides' agents, or the reason why nothing can."""
    try:
        rerun = report.rerun
        shown: dict[str, Any] = {"rerun": rerun}
        if isinstance(rerun.task, SkylineTask):
            replays = report.replays
            deaths = DeathMap(rerun, rerun.task)
            return shown | {"replays": replays, "player": player(replays), "deaths": deaths}
        agents = rerun.agents()
    except (ValueError, ImportError) as error:
        return {"reason": str(error)}
    if isinstance(agents["baseline"], TabularAgent):
        return shown | {"panels": {side: agent.panels() for side, agent in agents.items()}}
    return {"reason": "its task has no picture"}


def _network(result: Result) -> Markup | None:
    genome = result.controller.genome.pruned()
    if genome.n_enabled > MAX_NETWORK_CONNECTIONS:
        return None
    names = [
        name if len(name) <= MAX_LABEL else f"{name[: MAX_LABEL - 1]}…"
        for name in result.controller.rewards
    ]
    inputs = [*_words.SIGNALS, *(f"{name} now" for name in names)]
    return Markup(genome.to_svg(inputs, names))


def _study(file: Path) -> dict[str, Any] | None:
    """Return the run's file of settings, with its text unless a level makes that too long."""
    if not file.is_file():
        return None
    is_short = file.stat().st_size <= MAX_STUDY_BYTES
    text = _files.read_text(file, errors="replace") if is_short else None
    return {"path": file, "text": text}
