"""Labelled lines on standard output."""

import textwrap

from rich.console import Console
from rich.text import Text

WIDTH = 100  # when piped, and at most
LABEL_WIDTH = 14


def line(label: str, text: str, style: str = "", *, wraps: bool = True) -> None:
    """Print a labelled line. One that is meant to be copied is never wrapped."""
    console = Console(soft_wrap=True)
    lines = text.splitlines()
    if wraps:
        width = min(console.width, WIDTH) if console.is_terminal else WIDTH
        room = max(width - LABEL_WIDTH, LABEL_WIDTH)
        lines = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
    text = f"\n{'':<{LABEL_WIDTH}}".join(lines)
    console.print(Text.assemble((f"{label:<{LABEL_WIDTH - 1}} ", "dim"), (text, style)))
