"""The templates, which escape all that they are given unless it is ``Markup``."""

import jinja2
from msgspec import structs

from rewardsmith.evidence import number, rough, span

from . import _charts, _words

TEMPLATES = jinja2.Environment(
    loader=jinja2.ChoiceLoader(
        [jinja2.PackageLoader(__package__), jinja2.PackageLoader("rewardsmith", "envs")]
    ),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
TEMPLATES.globals.update(words=_words, series=_charts.SERIES)
TEMPLATES.filters.update(
    number=number,
    span=span,
    count="{:,}".format,
    percent="{:.0%}".format,
    rough=rough,
    side=lambda side: side.replace("controller", "answer"),
    fields=structs.asdict,
)
