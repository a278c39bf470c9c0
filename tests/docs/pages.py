"""The manual's pages, and the code in them."""

import re
import shlex
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks(page):
    """Return the language and text of each block of code. An indented one is taken for shell."""
    return [
        (each.info if each.type == "fence" else "sh", each.content)
        for each in tokens(page)
        if each.type in ("fence", "code_block")
    ]


def spans(page):
    """Return the code within sentences and tables."""
    inline = (child for each in tokens(page) for child in each.children or ())
    return [each.content for each in inline if each.type == "code_inline"]


def commands(shell):
    """Yield the words after `rewardsmith` of each such command in some lines of shell."""
    for line in re.split(r"\n|&&", shell.replace("\\\n", " ")):
        if found := re.match(r"\s*(?:\w+=\S+ )*rewardsmith ([^|>]*)", line):
            yield shlex.split(found[1], comments=True)
