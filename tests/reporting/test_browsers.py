"""Every kind of page in Chromium and Firefox: on a phone, at 200% zoom, by keyboard and in the dark."""

import shutil
from pathlib import Path

import pytest
from matplotlib.text import Text
from support import ROOT, browsers
from support.commands import command

from pegasus.reporting.charts import canvas

pytestmark = pytest.mark.slow

COMMANDS = {
    "batch": "run example:tower example:quest -n 40 --charts map,endings,timeline,attempts --attributes life",
    "compare": "compare example:paper --scenario refined -n 100",
    "sweep": "sweep example:paper --vary knight.life=100,200 -n 50",
    "explain": "explain example:tutorial -n 100",
    "playtests": f"compare example:paper {ROOT / 'tests/cases/playtests.csv'} --player script -n 300",
    "skill": "skill example:tutorial -n 200",
    "options": f"options {ROOT / 'tests/cases/players/doors.xml'} -n 200",
    "tune": "tune example:tutorial --vary foe.*.life*=0.5..2 --target victory=50% --tolerance 10%",
}
PAGES = ["batch/index.html"]
PAGES += [f"{folder}/report.html" for folder in ("batch/tower", "batch/quest", *list(COMMANDS)[1:])]
WINDOWS = {"phone": (390, 1), "zoomed": (1280, 2)}

# These scripts begin by unfolding the page, and by listing its pieces of text and its parts that scroll.
SURVEY = """
    document.querySelectorAll("details").forEach(part => part.open = true);
    const all = [...document.querySelectorAll("body *")], style = element => getComputedStyle(element);
    const texts = all.flatMap(it => [...it.childNodes]).filter(it => it.nodeType == 3 && it.data.trim());
    const overflows = it => it.scrollWidth > it.clientWidth + 1 || it.scrollHeight > it.clientHeight + 1;
    const scrollers = all.filter(it => style(it).overflowX == "auto" && overflows(it));
"""
MEASURE = """
    const broken = text => [...text.data.matchAll(/[\\p{L}\\d]{2,}/gu)].filter(word => {
        const range = document.createRange();
        range.setStart(text, word.index), range.setEnd(text, word.index + word[0].length);
        return new Set([...range.getClientRects()].map(box => box.top)).size > 1;
    }).map(word => word[0]);
    return {
        width: innerWidth,
        spill: document.documentElement.scrollWidth - document.documentElement.clientWidth,
        smallest: Math.min(...texts.map(text => parseFloat(style(text.parentElement).fontSize))),
        hidden: texts.filter(text => !text.parentElement.checkVisibility()).map(text => text.data),
        broken: texts.filter(text => text.parentElement.closest("table")).flatMap(broken),
        charts: [...document.images].map(it => [it.closest("figure").id, it.src, it.naturalWidth > 0 && it.width]),
    };
"""
CONTRAST = """
    const channels = colour => colour.match(/[\\d.]+/g).map(Number);
    const linear = level => level <= 10 ? level / 3294.6 : ((level / 255 + 0.055) / 1.055) ** 2.4;
    const light = colour => [0.2126, 0.7152, 0.0722].reduce((sum, w, at) => sum + w * linear(channels(colour)[at]), 0);
    const paint = it => style(it).backgroundColor;
    const ground = it => channels(paint(it))[3] === 0 ? ground(it.parentElement) : paint(it);
    const ratio = it => (light(style(it).color) + 0.05) / (light(ground(it)) + 0.05);
    const ratios = texts.map(text => ratio(text.parentElement));
    return [light(ground(document.body)), Math.min(...ratios.map(ratio => Math.max(ratio, 1 / ratio)))];
"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    with getattr(browsers, request.param)(tmp_path_factory.mktemp(request.param)) as opened:
        yield opened


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The pages' folder. Also, by each chart's address, the height of its smallest text as a share of its width."""
    folder, shares, sizes = tmp_path_factory.mktemp("pages"), {}, []
    draw, to_picture = Text.draw, canvas.to_picture

    def note_size(text, renderer):
        if text.get_visible() and text.get_text():
            sizes.append(text.get_fontsize())
        draw(text, renderer)

    def measure(figure, chart, *rest, **options):
        sizes.clear()
        picture = to_picture(figure, chart, *rest, **options)
        shares[picture.uri] = min(sizes) / 72 / figure.get_figwidth()
        return picture

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", note_size)
        patch.setattr(canvas, "to_picture", measure)
        patch.setattr("pegasus.cli.options.cores", lambda: 1)  # a second process would draw charts unmeasured
        for name, line in COMMANDS.items():
            command(f"{line} --out {folder / name}")
    return folder, shares


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("page", PAGES)
def test_all_is_readable_and_within_reach(browser, site, page, window):
    (folder, shares), (width, zoom) = site, WINDOWS[window]
    browser.open(folder / page, width, zoom)
    seen = browser.run(SURVEY + MEASURE)
    assert (seen["width"], seen["spill"], seen["hidden"], seen["broken"]) == (width // zoom, 0, [], [])
    assert seen["smallest"] >= 11
    text_in_charts = {chart: pixels * shares[address] for chart, address, pixels in seen["charts"]}
    assert min(text_in_charts.values()) >= 11, text_in_charts


@pytest.mark.parametrize("page", PAGES)
def test_the_keyboard_reaches_whatever_scrolls(browser, site, page):
    browser.open(site[0] / page, 390)
    watch = """
        scrollers.forEach(it => { it.dataset.scrolls = ""; it.onfocus = () => it.dataset.reached = "" });
        return [scrollers.length, scrollers.filter(it => it.hasAttribute("tabindex")).length,
                document.querySelectorAll("a, summary, [tabindex]").length];
    """
    scrolling, focusable, stops = browser.run(SURVEY + watch)
    assert scrolling == focusable > 0  # Safari, unlike these two, stops only where there is a tabindex
    browser.press("Tab", stops)
    assert browser.run("return document.querySelectorAll('[data-reached]').length") == scrolling
    browser.run("document.querySelector('[data-scrolls]').focus()")
    browser.press("ArrowRight")
    moved = """return new Promise(done => {
        const look = tries => document.activeElement.scrollLeft || !tries ? done(document.activeElement.scrollLeft)
            : setTimeout(look, 20, tries - 1);
        look(500);
    })"""
    assert browser.run(moved) > 0


@pytest.mark.parametrize("dark", [False, True])
def test_both_themes_can_be_read(browser, site, dark):
    for page in PAGES:
        browser.open(site[0] / page, 1280, dark=dark)
        ground, contrast = browser.run(SURVEY + CONTRAST)
        assert (ground < 0.1) == dark
        assert contrast >= 4.5, page  # WCAG's level AA


def test_a_page_that_is_sent_alone_needs_nothing_else(browser, site):
    if not isinstance(browser, browsers.Chromium):
        pytest.skip("only Chromium's driver reports requests")
    sent = Path(shutil.copy(site[0] / "batch/tower/report.html", "sent.html"))
    browser.requests.clear()
    browser.open(sent, 390)
    assert browser.run("return document.querySelector('.findings li').getBoundingClientRect().top") < browsers.HEIGHT
    assert [url for url in browser.requests if not url.startswith("data:")] == [sent.resolve().as_uri()]
    assert browser.complaints == []
