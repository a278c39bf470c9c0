"""The templates, which escape all that they are given unless it is ``Markup``."""

import json
from functools import partial

import jinja2
from msgspec import structs

from rewardsmith.evidence import number, span

from . import _words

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
TEMPLATES.globals["words"] = _words
TEMPLATES.filters.update(
    number=number,
    span=span,
    count="{:,}".format,
    percent="{:.0%}".format,
    pasteable=partial(json.dumps, indent=4, ensure_ascii=False),
    fields=structs.asdict,
)
