"""The manual's first examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


class MyAgent:
    """The README's learner, which does best when speed pays 2."""

    def __init__(self, seed):
        self.skill = 0

    def learn(self, rewards):
        self.skill += 1 - abs(rewards["speed"] - 2) / 4

    def evaluate(self):
        return self.skill


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("README.md", r"better Use it"),
        ("docs/game.md", r"Outcome\(max_px=3\d\d, .*deaths=3\)"),
        ("docs/neat.md", r"\d+ \[(1\.0|0\.[6-9]\d*)\]"),
        ("docs/formats.md", r"\n20 search \d+ \d+ \d+"),
    ],
)
def test_a_pages_first_example_runs(page, printed, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    example = re.search(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]
    exec(example, {"MyAgent": MyAgent})
    assert re.search(printed, capsys.readouterr().out)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r'(?:\]\(|src=")(?!http)([^)"\s]+)', page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings], link
