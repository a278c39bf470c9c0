"""A result and a diagnosis as a notebook shows them, with no script and no style sheet."""

from contextlib import suppress
from functools import partial

from rewardsmith.runs import Diagnosis, Result

from . import _tables
from ._report import Report

MAX_EFFECT_CHARTS = 3


def result_html(result: Result) -> str:
    """Return the edit, the verdict, the rewards that matter and the learning curves."""
    from . import _charts
    from ._page import effect_charts
    from ._templates import TEMPLATES

    effects = []
    if result.path:
        with suppress(ValueError):  # the result outlives its folder
            effects = Report(result.path).effects
    rows = list(_tables.learning(result))
    return TEMPLATES.get_template("notebook.html").render(
        result=result,
        chart=rows and _charts.to_svg(partial(_charts.learning, rows)),
        effects=effects,
        effect_charts=effect_charts(effects, result.settings.task, result, MAX_EFFECT_CHARTS),
        colours=_charts.COLOURS,
    )


def diagnosis_html(diagnosis: Diagnosis) -> str:
    """Return the findings, and the terms' shares."""
    from ._page import render_diagnosis

    return render_diagnosis(diagnosis, "notebook_diagnosis.html")
