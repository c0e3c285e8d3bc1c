"""The HTML report, in headless Chromium and from a local file."""

import contextlib
import importlib.util
import re
import shutil

import pytest
from made_up import TRICKY, command, fft, machines, write

PAPER = 688  # pixels between the margins of A4


@pytest.fixture
def opened(require, tmp_path):
    """Opens a report. Any complaint, dialog or request for another file fails the test."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    require(chromium and importlib.util.find_spec("playwright"), "Chromium with Playwright")
    from playwright.sync_api import sync_playwright

    report = tmp_path / "report.html"
    trouble = []
    with (
        sync_playwright() as playwright,
        contextlib.closing(playwright.chromium.launch(executable_path=chromium)) as browser,
    ):

        def open_report(records=(), words=(), **options):
            words = words or [write(tmp_path / "r.jsonl", records, **options)]
            assert command("report", *words, "-o", report)[0] == 0
            page = browser.new_page(offline=True)
            for event in ("console", "pageerror", "dialog"):
                page.on(event, trouble.append)
            page.on("request", lambda r: r.url == report.as_uri() or trouble.append(r.url))
            page.goto(report.as_uri())
            return page

        yield open_report
    assert trouble == []


def column(page, title):
    at = page.locator("#cases th").all_text_contents().index(title)
    return page.locator(f"#cases td:nth-child({at + 1})").all_text_contents()


def test_the_page_sorts_filters_and_fits_a_phone(opened):
    records = [fft(1024, 9e-4), fft(256, 2e-3), fft(4096, 5e-6, "vkfft")]
    records += [fft(8, status="error", device=text, message=text) for text in TRICKY]
    page = opened(records, label="</title><b>" + "x" * 80)

    assert page.locator("main > section").first.get_attribute("id") == "summary"
    assert page.locator("h2").first.inner_text() == "Findings"
    assert page.evaluate("[...document.images].filter((image) => image.naturalWidth).length") >= 4
    assert column(page, "message")[3:] == list(TRICKY)
    for text in TRICKY:
        assert text in page.inner_text("#findings")
        assert text in page.inner_text("#devices")
    assert page.title().startswith("clbench: </title><b>")

    time = page.get_by_role("button", name="time", exact=True)
    time.click()
    assert column(page, "time")[:4] == ["5.00 µs", "900 µs", "2.00 ms", ""]
    time.click()
    assert column(page, "shape")[:3] == ["256", "1024", "4096"]
    page.fill("#filter", "BUILTIN ok")
    assert column(page, "shape") == ["256", "1024"]
    page.fill("#filter", "=1+1")
    assert page.inner_text("#count") == "1 of 8"

    page.emulate_media(media="print")
    page.set_viewport_size({"width": PAPER, "height": 1000})
    assert page.evaluate("document.documentElement.scrollWidth") <= PAPER

    page.emulate_media(media="screen")
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.slow
def test_ten_thousand_cases_stay_small_and_searchable(opened, tmp_path):
    page = opened([fft(size, 1 / size, b) for size in range(2, 5002) for b in ("builtin", "fftw")])
    assert (tmp_path / "report.html").stat().st_size < 10e6
    assert page.locator("#cases tbody tr").count() == 500
    page.click("#more")
    assert page.locator("#cases tbody tr").count() == 1000
    page.fill("#filter", "fftw 4999")
    assert column(page, "shape") == ["4999"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("count", "name"), [(2, "{} " + " ".join(TRICKY)), (20, "GPU {}"), (30, "W" * 99 + "{}")]
)
def test_the_summary_prints_on_one_page(opened, tmp_path, count, name):
    paths = machines(tmp_path, count, name=name, notes=("throttled", "launch-bound", "imported"))
    page = opened(words=[*paths, "--summary"])
    assert name.format(0)[:20] in page.inner_text("table")
    assert page.evaluate("[...document.images].filter((image) => image.naturalWidth).length") == 1
    for paper in ("A4", "Letter"):
        assert re.findall(rb"/Count (\d+)", page.pdf(format=paper)) == [b"1"]
    page.emulate_media(media="print")
    page.set_viewport_size({"width": PAPER, "height": 1000})
    assert page.evaluate("document.documentElement.scrollWidth") <= PAPER
