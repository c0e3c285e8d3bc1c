"""The HTML report, in headless Chromium and from a local file."""

import contextlib
import importlib.util
import re
import shutil

import pytest
from made_up import TRICKY, command, fft, machines, rounds, write
from nightly import commit_of, nights, step

PAPER = 688  # pixels between the margins of A4
MAIN = "#charts > .chart:first-child"
MARKS = f"{MAIN} .scatterlayer .point"
SIZES = (256, 1024, 4096)
TWO = [
    record
    for size in SIZES
    for backend, time in (("builtin", 1e-3), ("vkfft", 2e-3))
    for record in rounds([time, 1.02 * time, 0.98 * time], size, backend)
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (chromium and importlib.util.find_spec("playwright")):
        yield None
        return
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        contextlib.closing(playwright.chromium.launch(executable_path=chromium)) as launched,
    ):
        yield launched


@pytest.fixture
def opened(browser, require, tmp_path):
    """Opens a report. Any complaint, dialog or request for another file fails the test."""
    require(browser, "Chromium with Playwright")
    report = tmp_path / "report.html"
    trouble = []

    def open_report(records=(), words=(), address=None, **options):
        if not address:
            words = words or [write(tmp_path / "r.jsonl", records, **options)]
            assert command("report", *words, "-o", report)[0] == 0
        page = browser.new_page(offline=True)
        for event in ("console", "pageerror", "dialog"):
            page.on(event, trouble.append)
        page.on("request", lambda r: r.url == report.as_uri() or trouble.append(r.url))
        page.goto(address or report.as_uri())
        return drawn(page)

    yield open_report
    for context in browser.contexts:
        context.close()
    assert trouble == []


def drawn(page):
    page.wait_for_selector("body[data-drawn]")
    return page


def column(page, title):
    at = page.locator("#cases th").all_text_contents().index(title)
    return page.locator(f"#cases td:nth-child({at + 1})").all_text_contents()


def values(page):
    """Of each curve in the first panel."""
    curves = "box => box.data.filter((one) => one.hoverinfo !== 'skip').map((one) => one.y)"
    return drawn(page).locator("#charts .plot").first.evaluate(curves)


def point_at(page, mark):
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*middle, steps=2)
    return middle


def width(page):
    return page.evaluate("document.documentElement.scrollWidth")


@pytest.mark.slow
def test_the_charts_and_the_table_filter_together(opened):
    page = opened(TWO)
    assert page.inner_text(".answer").startswith("Use builtin on GPU")
    assert page.locator(MARKS).count() == 6
    page.fill("#filter", "BUILTIN 1024..4096")
    assert (column(page, "shape"), drawn(page).locator(MARKS).count()) == (["1024", "4096"], 2)
    page.click("#reset")
    page.click(f"{MAIN} .legend button:has-text('vkfft')")
    assert (set(column(page, "backend")), len(values(page))) == ({"builtin"}, 1)
    page.click(f"{MAIN} .legend button:has-text('vkfft')")
    page.select_option("#by-backend", "vkfft")
    assert (page.inner_text("#count"), drawn(page).locator(MARKS).count()) == ("3 of 6", 3)


@pytest.mark.slow
def test_hover_metric_baseline_and_zoom_and_a_link_keeps_them(opened):
    page = opened(TWO)
    point_at(page, page.locator(MARKS).nth(1))
    tip = page.locator("#tip:visible").inner_text()
    assert tip.startswith(
        "builtin at 1024\nGFLOP/s: 5.12\n95% interval: 4.87 to 5.38\ntime: 1.00 ms"
    )

    page.select_option("#metric", "time")
    assert values(page) == [[1e-5] * 3, [2e-5] * 3]
    page.select_option("#baseline", "vkfft")
    assert values(page) == [[2] * 3, [1] * 3]
    page.click(f"{MAIN} .legend button:has-text('vkfft')")
    assert values(page) == [[2] * 3]

    x, y = point_at(page, page.locator(MARKS).nth(1))
    page.mouse.move(x - 90, y - 15)
    page.mouse.down()
    page.mouse.move(x + 90, y + 60, steps=4)
    page.mouse.up()
    page.wait_for_selector("button:visible:text('Zoom out')")
    ticks = f"{MAIN} .xtick"
    assert page.locator(ticks).all_text_contents() == ["1024"]

    again = opened(address=page.url)
    assert (values(again), again.locator(ticks).all_text_contents()) == ([[2] * 3], ["1024"])
    assert again.input_value("#metric") == "time" and set(column(again, "backend")) == {"builtin"}
    again.click("button:visible:text('Zoom out')")
    again.wait_for_selector(f"{ticks} >> text=4096")


@pytest.mark.slow
def test_a_tile_of_the_map_filters_and_the_three_pictures_follow(opened):
    trip = {"total_samples": (0.01,), "params": (("end_to_end", "pinned"),)}
    kinds = ("builtin", "interleaved"), ("builtin", "planar"), ("vkfft", "interleaved")
    page = opened([fft(n, 1e-3, name, layout=lay, **trip) for n in SIZES for name, lay in kinds])
    titles = ["Planar against interleaved", "Share of the copy limit", "Where the time goes"]
    assert page.locator("[data-chart] h2").all_text_contents() == titles
    page.locator("td.tile").nth(1).click()
    assert set(column(drawn(page), "shape")) == {"1024"}
    assert [one.locator(".point").count() for one in page.locator("[data-chart]").all()] == [
        1,
        3,
        3,
    ]


@pytest.mark.slow
def test_every_metric_draws_and_a_damaged_link_does_no_harm(opened, tmp_path):
    page = opened(words=machines(tmp_path, 3))
    metrics = page.locator("#metric option").all_text_contents()
    assert {"time with transfers", "energy", "speedup", "roofline", "kernels"} <= set(metrics)
    for metric in metrics:
        page.select_option("#metric", metric)
        assert drawn(page).locator(f"{MAIN} .point").count() >= 5
    damaged = "#metric=constructor&sort=__proto__&baseline=<b>&zoom+throughput+0=a,1"
    assert opened(address=page.url.partition("#")[0] + damaged).locator(MARKS).count() == 30


@pytest.mark.slow
def test_text_stays_text_and_the_table_sorts(opened):
    marked_up = "<b>%{x}</b><a href='x'>"
    records = [fft(1024, 9e-4, marked_up), fft(256, 2e-3), fft(4096, 5e-6, "vkfft")]
    records += [fft(8, status="error", device=text, message=text) for text in TRICKY]
    page = opened(records, label="</title></script><b>" + "x" * 80)
    assert column(page, "message")[3:] == list(TRICKY)
    for text in TRICKY:
        assert text in page.inner_text("#charts .legend") and text in page.inner_text("#devices")
    assert page.title().startswith("clbench: </title></script><b>")
    page.fill("#filter", "href")
    point_at(page, drawn(page).locator(MARKS).first)
    assert page.locator("#tip:visible").inner_text().startswith(marked_up)
    page.click("#reset")

    time = page.get_by_role("button", name="time", exact=True)
    time.click()
    assert column(page, "time")[:4] == ["5.00 µs", "900 µs", "2.00 ms", ""]
    time.click()
    assert column(page, "shape")[:3] == ["256", "1024", "4096"]


@pytest.mark.slow
def test_the_page_suits_a_phone_the_dark_and_paper(opened, tmp_path):
    page = opened(words=machines(tmp_path, 8))
    page.set_viewport_size({"width": 360, "height": 740})
    page.wait_for_function("() => document.querySelector('.plot').layout?.width < 360")
    assert width(page) <= 360

    def brightness(selector, style):
        read = f"one => getComputedStyle(one).{style}"
        return int(re.findall(r"\d+", drawn(page).locator(selector).first.evaluate(read))[0])

    page.emulate_media(color_scheme="dark")
    page.wait_for_function("() => document.querySelector('.plot').layout?.font.color > '#a'")
    assert brightness("body", "backgroundColor") < 60 < 200 < brightness(".xtick text", "fill")

    page.set_viewport_size({"width": PAPER, "height": 1000})
    page.emulate_media(media="print")
    page.wait_for_selector("body.paper")
    assert width(page) <= PAPER and brightness(".xtick text", "fill") < 60


@pytest.mark.slow
def test_ten_thousand_cases_stay_small_and_searchable(opened, tmp_path):
    page = opened([fft(size, 1 / size, b) for size in range(2, 5002) for b in ("builtin", "fftw")])
    assert (tmp_path / "report.html").stat().st_size < 10e6
    assert page.locator("#cases tbody tr").count() == 100
    page.click("#more")
    assert page.locator("#cases tbody tr").count() == 400
    page.fill("#filter", "fftw 4999")
    assert column(page, "shape") == ["4999"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("count", "name"), [(2, "{} " + " ".join(TRICKY)), (20, "GPU {}"), (30, "W" * 99 + "{}")]
)
def test_the_summary_prints_on_one_page(opened, tmp_path, count, name):
    paths = machines(tmp_path, count, name=name, notes=("throttled", "launch-bound", "imported"))
    page = opened(words=[*paths, "--summary"])
    assert name.format(0)[:15] in page.inner_text("#ranking")
    assert page.locator(".point").count() >= 10
    for paper in ("A4", "Letter"):
        assert re.findall(rb"/Count (\d+)", page.pdf(format=paper)) == [b"1"]


@pytest.mark.slow
def test_a_history_names_each_points_commit_and_keeps_text_as_text(opened, tmp_path):
    def header(night):
        return {"commit": "<b>new</b>"} if night == 5 else {}

    report = tmp_path / "report.html"
    files = nights(tmp_path, 10, step(5, sizes=SIZES), header, sizes=SIZES, noise=0, outliers=0)
    assert command("history", *files, "-o", report)[0] == 0
    page = opened(address=report.as_uri())
    assert "builtin takes 20% longer since commit <b>new</b>" in page.inner_text(".answer")
    assert page.locator(".annotation-text").all_text_contents() == ["<b>new</b>"]
    point_at(page, page.locator("#summary .scatterlayer .point").nth(7))
    assert f"commit {commit_of(7)[:7]} (2026-03-08), 3 cases" in page.inner_text("#tip")
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 390")
