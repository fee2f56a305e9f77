"""The page in Chromium, for studies with more and longer names than are likely."""

import io

import numpy as np
import pytest
from optuna.storages import InMemoryStorage
from PIL import Image

from boss_cli.report import live, render, render_comparison
from boss_core.published import TrialTable
from boss_core.tasks.classification import CONFUSION_FILE
from tests.cli.report.pages import DIVERGED, FIXED, MARKUP, add_to_export, confusion_of, trained
from tests.operator.rig import Rig
from tests.testbed.browser import running_browser

pytestmark = pytest.mark.server

PHONE, TABLET, DESKTOP = 360, 768, 1280
PAPER = 718  # A4 within margins of 1 cm
LONG = "a_name_without_any_place_where_a_line_could_break"
JAPANESE = "ゴールデンレトリバー"
BROKEN_NUMBERS = r"""() => {
    const broken = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        for (const number of texts.currentNode.data.matchAll(/(?<!\S)\d[\d.,e+%-]*(?!\S)/g)) {
            const range = new Range();
            range.setStart(texts.currentNode, number.index);
            range.setEnd(texts.currentNode, number.index + number[0].length);
            const tops = new Set([...range.getClientRects()].map(box => box.top));
            if (tops.size > 1) broken.push(number[0]);
        }
    }
    return broken;
}"""
OVERFLOWING = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.innerText)"


def crowded_study(folder):
    own = {f"{LONG}{n}": {"min": 1e-6, "max": 1e-4, "scale": "Log"} for n in range(6)}
    rig = Rig(
        InMemoryStorage(),
        folder,
        trainer={"command": ["train"]},
        parameters=FIXED | own | {"kind": {"choices": [LONG, MARKUP]}},
        trials={"total": 3, "warmup": 2, "parallel": 1},
    )
    rig.run_to_the_end(lambda work: trained(0.9 + work.trial / 1000, device=LONG))
    rows = [rig.rows[0].replace(trial=n) for n in range(3, 11)]
    rows += [rig.rows[2].replace(trial=n, student=n - 1, score=0.9) for n in range(11, 19)]
    rows += [rig.rows[2].replace(trial=19, state="Pruned", score=None, message=LONG * 3)]
    rig.store.write("trials.json", TrialTable(trials=rig.rows + rows).to_bytes())
    names = [MARKUP, JAPANESE, *(f"{LONG}{n}" for n in range(24))]
    add_to_export(rig, CONFUSION_FILE, confusion_of(names, size=5000).to_bytes())
    return rig.store


def crowded_search(folder):
    spec = {"runs": 1, "trials": {"perRun": 1}, "comparison": {"seeds": 3}}
    rig = Rig(InMemoryStorage(), folder, kind="AugSearch", **spec)
    rig.run_to_the_end(lambda w: DIVERGED if w.trial == 2 else trained(0.9 + w.trial / 1000))
    return rig.store


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    makers = {"study": crowded_study, "search": crowded_search}
    stores = {name: make(tmp_path_factory.mktemp(name)) for name, make in makers.items()}
    both = render_comparison({LONG + name: store for name, store in stores.items()})
    return {"both": both} | {n: render(LONG, store, images=True) for n, store in stores.items()}


@pytest.fixture(scope="module")
def browser():
    with running_browser() as running:
        yield running


@pytest.fixture
def show(browser, pages):
    """Show a page, and fail if it makes a request or breaks its content security policy."""
    with browser.new_context(offline=True) as context:
        tab, complaints = context.new_page(), []
        for event in ("console", "dialog", "pageerror", "request"):
            tab.on(event, lambda what: complaints.append(what))

        def show(name, width=DESKTOP, **media):
            tab.set_viewport_size({"width": width, "height": 800})
            tab.emulate_media(**media)
            tab.set_content(pages[name])
            return tab

        yield show
        assert complaints == []


def on_each_screen(tab):
    for width in (PHONE, TABLET, DESKTOP):
        tab.set_viewport_size({"width": width, "height": 800})
        yield width


def test_on_any_screen_the_page_fits_and_no_number_breaks(show):
    for name in ("study", "search"):
        tab = show(name)
        assert set(tab.locator("img").evaluate_all("all => all.map(e => e.naturalHeight)")) == {8}
        for width in on_each_screen(tab):
            unscrolled = tab.locator("html, #recall .wide:visible, #comparison .wide")
            assert unscrolled.evaluate_all(OVERFLOWING) == [], (name, width)
            assert tab.evaluate(BROKEN_NUMBERS) == [], (name, width)


def test_on_any_screen_a_comparison_fits(show):
    tab = show("both")
    for width in on_each_screen(tab):
        assert tab.locator("html, td").evaluate_all(OVERFLOWING) == [], width


def test_on_a_phone_the_best_trials_need_no_scrolling_and_each_value_has_its_name(show):
    tab = show("study", PHONE)
    assert tab.locator("#leaders .wide").evaluate_all(OVERFLOWING) == []
    label = "cell => getComputedStyle(cell, '::before').content"
    assert tab.locator("#leaders td").nth(1).evaluate(label) == '"Score"'


def test_the_matrix_has_whole_labels_that_differ_and_none_is_upside_down(show):
    labels = show("study").locator("#matrix [scope=col] span")
    assert len({*labels.all_inner_texts()}) == labels.count()
    assert labels.page.locator("#matrix span").evaluate_all(OVERFLOWING) == []
    tops = """label => [0, 1].map(letter => {
        const range = new Range();
        range.setStart(label.firstChild, letter);
        range.setEnd(label.firstChild, letter + 1);
        return range.getBoundingClientRect().top;
    })"""
    first, second = labels.filter(has_text=JAPANESE).evaluate(tops)
    assert first < second


def test_a_watched_page_reloads_where_its_reader_was(browser, pages, tmp_path):
    file, longer = tmp_path / "page.html", '<main><p id="new" style="height: 700px"></p>'
    file.write_text(live.watched(pages["study"]))
    with browser.new_context(offline=True) as context:
        context.clock.install()
        tab = context.new_page()
        tab.goto(file.as_uri())
        tab.locator("#recall summary").click()
        tab.locator("#family").evaluate("part => scrollTo(0, part.offsetTop + 40)")
        place = tab.locator("#family").bounding_box()["y"]
        file.write_text(live.watched(pages["study"].replace("<main>", longer), reloads=False))
        with tab.expect_event("load"):
            context.clock.fast_forward(5000)
        assert tab.locator("#new, details[open]").count() == 2
        assert tab.locator("#family").bounding_box()["y"] == pytest.approx(place, abs=1)


def test_the_tree_is_whole_and_can_be_read_on_any_screen(show):
    tab = show("study")
    for width in on_each_screen(tab):
        tree = tab.locator(".tree svg:visible")
        box = tree.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= width
        assert tree.get_by_text("0.9020").bounding_box()["height"] >= 9, width


def test_on_paper_no_table_is_cut_and_no_number_breaks(show):
    for name in ("study", "search"):
        tab = show(name, PAPER, media="print")
        assert tab.locator("html, .wide").evaluate_all(OVERFLOWING) == [], name
        assert tab.evaluate(BROKEN_NUMBERS) == [], name


def test_a_browser_that_darkens_pages_leaves_charts_and_legends_as_they_are(show):
    def look():
        parts = (tab.locator(part).first for part in ("#progress svg", "#progress .legend"))
        pictures = (Image.open(io.BytesIO(part.screenshot())) for part in parts)
        # The edges blend with the page behind them.
        return [np.asarray(picture.convert("L"))[2:-2, 2:-2].mean() for picture in pictures]

    tab = show("study")
    light = pytest.approx(look(), abs=1)
    tab.emulate_media(color_scheme="dark", forced_colors="active")
    assert look() == light
    tab.emulate_media(forced_colors="none")
    devtools = tab.context.new_cdp_session(tab)
    devtools.send("Emulation.setAutoDarkModeOverride", {"enabled": True})
    assert look() == light
    tab.add_style_tag(content="html, body { background: black !important }")  # as extensions do
    assert look() == light


def test_the_users_text_is_shown_as_it_was_written(show):
    tab = show("study")
    assert tab.locator("#mistakes strong").inner_text() == MARKUP
    assert tab.locator("#matrix th").first.get_attribute("title") == MARKUP
    assert tab.locator("script").count() == 0
