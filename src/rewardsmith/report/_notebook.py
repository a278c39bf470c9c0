"""A result as a notebook shows it."""

from functools import partial

from rewardsmith.runs import Result

from . import _tables


def result_html(result: Result) -> str:
    """Return the verdict and the learning curves, with no script and no style sheet."""
    from . import _charts
    from ._templates import TEMPLATES

    chart = _charts.to_svg(partial(_charts.learning, list(_tables.learning(result))))
    template = TEMPLATES.get_template("notebook.html")
    return template.render(result=result, chart=chart, colours=_charts.COLOURS)
