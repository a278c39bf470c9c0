"""The page in Chromium. Playwright drives the system's own, so it downloads nothing."""

import base64
import io
import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import rewardsmith as rs
from rewardsmith.envs.skyline.drawing import Painter, compose
from tests.report.pages import HOSTILE

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "these tests need Chromium: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a run's page. Afterwards, check that it logged nothing and fetched only itself."""
    surprises, pages = [], []

    def open_page(result, width=1200, scheme="light"):
        url = rs.Report(result.path).write().as_uri()
        page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
        pages.append(page)
        page.on("console", lambda message: surprises.append(message.text))
        page.on("pageerror", lambda error: surprises.append(error.message))
        page.on("request", lambda request: request.url == url or surprises.append(request.url))
        page.goto(url)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert surprises == []


def luminance(colour):
    channels = np.array(re.findall(r"\d+", colour)[:3], dtype=float) / 255
    linear = np.where(channels < 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    return linear @ [0.2126, 0.7152, 0.0722]


@pytest.mark.parametrize(("width", "scheme"), [(1200, "light"), (360, "dark")])
@pytest.mark.parametrize("run", ["skyline_run", "user_run", "grid_run", "wide_run"])
def test_a_page_fits_its_window_and_its_charts_can_be_read(request, visit, run, width, scheme):
    page = visit(request.getfixturevalue(run), width, scheme)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    paper = luminance(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (paper < 0.1) == (scheme == "dark")
    inks = page.locator(".chart text").evaluate_all("all => all.map(x => getComputedStyle(x).fill)")
    assert len(inks) > 30
    for ink in map(luminance, set(inks)):
        assert (max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) >= 4.5  # WCAG's AA contrast


@pytest.mark.parametrize(
    ("run", "place"), [("skyline_run", ".eyebrow"), ("user_run", "#effects figcaption")]
)
def test_a_level_or_reward_named_like_markup_is_shown_as_text(request, visit, run, place):
    page = visit(request.getfixturevalue(run))
    expect(page.locator(place).first).to_contain_text(HOSTILE)
    assert not [text for text in page.locator("b").all_text_contents() if text.startswith("x")]


def test_the_replay_plays_pauses_and_starts_again_from_its_end(visit, skyline_run):
    page = visit(skyline_run)
    button, slider = page.get_by_role("button"), page.get_by_role("slider")
    button.click()
    expect(button).to_have_text("Pause")
    expect(slider).not_to_have_value("0")
    button.click()
    paused = slider.input_value()
    page.wait_for_timeout(300)
    assert (button.inner_text(), slider.input_value()) == ("Play", paused)

    end = int(slider.get_attribute("max"))
    slider.fill(str(end - 20))
    page.get_by_label("Speed").select_option("4")
    button.click()
    expect(slider).to_have_value(str(end))
    expect(button).to_have_text("Play")
    for side, replay in rs.Report(skyline_run.path).replays.items():
        expect(page.locator(f"[data-side={side}] figcaption")).to_contain_text(replay.ending)
    button.click()
    expect(slider).not_to_have_value(str(end))


def test_scrubbing_shows_the_very_pixels_that_the_painter_draws(visit, skyline_run):
    page = visit(skyline_run)
    expect(page.get_by_role("button")).to_be_enabled()
    stride = 60 / json.loads(page.locator("#replays").text_content())["framesPerSecond"]
    slider = page.get_by_role("slider")
    replays = rs.Report(skyline_run.path).replays
    for frame in (int(slider.get_attribute("max")), 45, 0):
        slider.fill(str(frame))
        for side, replay in replays.items():
            url = page.locator(f"[data-side={side}] canvas").evaluate("it => it.toDataURL()")
            shown = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
            drawn = compose(Painter(replay.level).scene(replay.at(int(frame * stride))))
            assert shown.convert("RGB").tobytes() == drawn.convert("RGB").tobytes()


def test_the_map_accounts_for_every_death_in_its_key(visit, skyline_run):
    page = visit(skyline_run)
    tips = page.locator("#deaths title").all_text_contents()
    totals = np.sum([list(map(int, re.findall(r"\d+", tip))) for tip in tips], axis=0)
    assert totals.min() > 0
    for side, total in zip(("answer", "baseline"), totals, strict=True):
        expect(page.locator("#agents .legend")).to_contain_text(f"{side}, {total} deaths")


def test_a_policys_arrows_point_the_way_that_its_agent_goes(visit, grid_run):
    page = visit(grid_run)
    arrows = page.locator(".policy").first.locator("g path")
    headings = arrows.evaluate_all(
        "all => all.map(x => x.getCTM()).map(m => Math.round(Math.atan2(m.b, m.a) / Math.PI * 2))"
    )
    panel = rs.Report(grid_run.path).rerun.agents["controller"].panels()[0]
    quarter_turns = {"right": 0, "down": 1, "left": 2, "up": 3}
    moves = [quarter_turns[each] for row in panel.actions for each in row if each in quarter_turns]
    assert [each % 4 for each in headings] == moves != []
