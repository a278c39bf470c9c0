"""What the manual names exists: files, headings, commands, options and Python's names."""

import re
from functools import reduce

import typer

import rewardsmith as rs
from rewardsmith.cli import app
from tests.docs.pages import ROOT, blocks, commands, each_page, spans

COMMAND = typer.main.get_command(app)
OTHER_PROGRAMS_OPTIONS = {"--eval-env-kwargs"}
MOST_WORDS = 18_000  # in all pages but the generated one


def options_of(command):
    """Return the options of a command, and of all those under it."""
    own = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    return own.union(["--help"], *map(options_of, getattr(command, "commands", {}).values()))


def options_in(words):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", " ".join(words)))


def code_of(page):
    return "\n".join([*spans(page), *(text for _, text in blocks(page))])


@each_page
def test_links_lead_to_files_and_headings(page):
    for link in re.findall(r'(?:\]\(|src=")(?!http)([^)"\s]+)', page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings], link


@each_page
def test_commands_exist_and_have_the_options_that_are_named(page):
    shell = [text for language, text in blocks(page) if language == "sh"]
    short = [f"rewardsmith {x}" for x in spans(page) if x.split(" ")[0] in COMMAND.commands]
    for words in commands("\n".join([*shell, *spans(page), *short])):
        command, rest = COMMAND, list(words)
        while rest and hasattr(command, "commands") and not rest[0].startswith("-"):
            assert rest[0] in command.commands, words
            command = command.commands[rest.pop(0)]
        assert options_in(rest) <= options_of(command), words
    lone = options_in(each for each in spans(page) if each.startswith("--"))
    assert lone <= options_of(COMMAND) | OTHER_PROGRAMS_OPTIONS


@each_page
def test_python_names_and_the_repositorys_files_exist(page):
    code = code_of(page)
    for name in re.findall(r"(?<![\w.])rs\.([\w.]*\w)", code):
        reduce(getattr, name.split("."), rs)
    paths = re.findall(r"(?<![\w/.])(?:examples|bench|tests|docs|native|\.ci)/[\w/.-]*\w", code)
    for module in re.findall(r"python -m (bench[\w.]+)", code):
        path = module.replace(".", "/")
        paths.append(f"{path}/__main__.py" if (ROOT / path).is_dir() else f"{path}.py")
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_index_leads_to_every_page_and_the_manual_stays_short():
    index = (ROOT / "docs/index.md").read_text("utf-8")
    pages = {page.relative_to(ROOT / "docs").as_posix(): page for page in ROOT.glob("docs/**/*.md")}
    assert [name for name in pages if f"]({name})" not in index] == ["index.md"]
    texts = [page.read_text("utf-8") for name, page in pages.items() if name != "api.md"]
    assert len(" ".join(texts).split()) <= MOST_WORDS
