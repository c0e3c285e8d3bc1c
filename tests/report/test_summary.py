"""The one page for a decision."""

import re
from html import escape

import pytest
from made_up import TRICKY, command, fft, machines, refusal, write
from markdown_it import MarkdownIt
from matplotlib.backends.backend_agg import FigureCanvasAgg

import clbench
from clbench.report.summary import summarize
from clbench.report.summary_formats import as_markdown, as_sheet
from clbench.report.summary_page import typeset
from clbench.results.frame.columns import rows

IMPORTED = ("imported: from gearshifft",)


def summary_of(*paths):
    cases = rows(clbench.load(*paths))
    return summarize(cases, {}, cases)


@pytest.fixture
def summary(tmp_path):
    """Of one file for each list of records."""
    return lambda *files: summary_of(
        *(write(tmp_path / f"r{at}.jsonl", records) for at, records in enumerate(files))
    )


def test_each_metric_has_its_own_winner(tmp_path):
    page = summary_of(*machines(tmp_path, 3))
    assert [verdict.answer for verdict in page.verdicts.values()] == [
        "Over 5 shared cases, builtin on Accelerator 0 is fastest, 1.50x as fast as vkfft and "
        "2.00x as fast as builtin on Accelerator 1 (on 4 of 5 cases), as a geometric mean.",
        "Over 5 shared cases, builtin on Accelerator 1 is fastest with transfers, 1.01x as fast as "
        "vkfft and 9.81x as fast as builtin on Accelerator 0 (on 4 of 5 cases), as a geometric "
        "mean.",
        "Over 5 shared cases, builtin on Accelerator 2 uses the least energy, 1.50x as efficient "
        "as vkfft and 2.00x as efficient as builtin on Accelerator 1 (on 4 of 5 cases), as a "
        "geometric mean.",
    ]
    assert page.table.header[2:5] == ["time", "with transfers", "energy"]
    assert page.table.body[0][:5] == ["Accelerator 0", "builtin", "best", "9.81x (4)", "3.00x (5)"]


def test_a_gpu_library_against_a_cpu_library(summary):
    copies = {"total_samples": (4,)}
    gpu = [fft(size, 1, "cufft", **copies) for size in (16, 32, 64, 128)]
    times = {16: 2, 32: 2, 64: 8, 128: 8, 256: 1}
    cpu = [fft(size, time, "fftw", device="CPU", timer="host") for size, time in times.items()]
    page = summary(gpu, cpu)
    assert "cufft on GPU is fastest, 4.00x as fast" in page.verdicts["Without transfers"].answer
    assert page.verdicts["With transfers"].sizes == [
        "16 to 32: fftw on CPU, 2.00x as fast as cufft on GPU.",
        "then 64 to 128: cufft on GPU, 2.00x as fast as fftw on CPU.",
    ]
    assert any("timed end to end" in text for text in page.caveats)


def test_the_noise_of_one_copy_does_not_rank_libraries(summary):
    slow, quick = ({"phases": {"upload": time, "download": time}} for time in (110, 90))
    page = summary([fft(time=1, **slow), fft(time=2, backend="cufft", **quick)])
    assert "With transfers" not in page.verdicts


def test_an_import_without_copies_is_not_taken_to_need_none(summary):
    other = fft(device="Other", timer="host", notes=IMPORTED)
    assert list(summary([fft(total_samples=(1,))], [other]).verdicts) == ["Without transfers"]


def test_files_with_no_case_in_common_say_why(summary):
    page = summary([fft()], [fft(batch=1, device="Other", notes=IMPORTED)])
    assert page.verdicts["No ranking"].answer.count("had no rival") == 2
    assert any("differ in batch (auto against 1)" in text for text in page.caveats)
    assert len(page.plot.curves) == 2


def test_a_device_that_the_leader_never_met_is_named(summary):
    page = summary(
        [fft(16, 1, device="A")], [fft(16, 2, device="B"), fft(32, 2, device="B")], [fft(32, 1.5)]
    )
    assert page.verdicts["Without transfers"].answer.endswith(
        "It shares no case with builtin on GPU. "
        "Over 1 other case, builtin on GPU is fastest, 1.33x as fast as builtin on B."
    )


def test_a_device_that_the_leader_never_met_is_listed_with_its_best_library(summary):
    met = [fft(16, at + 1, device=f"GPU {at}") for at in range(12)]
    apart = [fft(32, 2, device="CPU"), fft(32, 1, "fftw", device="CPU")]
    assert summary(met, apart).table.body[-1][:3] == ["CPU", "fftw", "-"]


def test_runs_on_one_device_are_apart_only_if_they_repeat_a_case(summary):
    assert [row[0] for row in summary([fft(16)], [fft(32)]).table.body] == ["GPU"]
    devices = [row[0] for row in summary([fft(time=2)], [fft(time=1)]).table.body]
    assert devices == ["GPU (run r1)", "GPU (run r0)"]


def test_caveats_name_whom_they_concern(summary):
    notes = ["throttled: by power", "launch-bound: Python", *IMPORTED, "sustained", "cold cache"]
    records = [fft(device=note.partition(":")[0].upper(), notes=(note,)) for note in notes]
    records += [fft(time=1e-9, device="WRONG", status="wrong"), fft(benchmark="transfer")]
    page = summary([*records, fft(device="NOISY", samples=(1, 2, 3, 4, 5, 6))])
    text = "\n".join(page.caveats)
    for word in ("wrong", "noisy", "throttled", "launch-bound", "imported", "sustained", "cold"):
        assert re.search(f"{word}.*: builtin on {word.upper()}", text)
    assert "--where benchmark=transfer" in text
    assert "WRONG" not in str(page.table) + str(page.verdicts)


def test_energy_of_one_side_alone_is_stated(summary):
    page = summary([fft(readings={"energy_j": 0.2}), fft(device="CPU")])
    assert page.verdicts["Energy"].answer.startswith("builtin on GPU uses 2 mJ at 1024. No rival")


@pytest.mark.parametrize("suffix", ["md", "html", "pdf"])
def test_results_that_all_failed_have_a_summary(tmp_path, suffix):
    path = write(tmp_path / "r.jsonl", [fft(status="crashed")])
    assert command("report", path, "--summary", "-o", tmp_path / f"s.{suffix}")[0] == 0
    assert summary_of(path).caveats == ["1 case failed, and cannot win: builtin on GPU, at 1024."]


def test_every_device_of_twenty_is_listed_in_legible_type(tmp_path):
    page = summary_of(*machines(tmp_path, 20, name="Intel(R) Xeon(R) Platinum 8480+ CPU #{}"))
    assert len({row[0] for row in page.table.body}) == len(page.table.body) == 20
    assert page.verdicts["With transfers"].sizes
    assert typeset(page).fits
    assert typeset(page).size >= 7


@pytest.mark.slow
@pytest.mark.parametrize(
    ("count", "name"), [(1, "GPU"), (2, "GPU {}"), (20, "GPU {}"), (30, "W" * 99 + "{}" + "M" * 99)]
)
def test_the_pdf_is_one_page_and_no_text_collides(tmp_path, count, name):
    notes = ("throttled", "launch-bound", *IMPORTED)
    paths = machines(tmp_path, count, name=name, notes=notes)
    clbench.write_report(*paths, output=tmp_path / "s.pdf", summary=True)
    assert re.findall(rb"/Count (\d+)", (tmp_path / "s.pdf").read_bytes()) == [b"1"]

    sheet = as_sheet(summary_of(*paths))
    sheet.set_dpi(600)  # where letters are as wide as in a PDF
    renderer = FigureCanvasAgg(sheet).get_renderer()
    sheet.draw_without_rendering()
    (plot,) = sheet.subfigs
    boxes = [part.get_tightbbox(renderer) for part in (*sheet.texts, *plot.axes, *plot.legends)]
    for box in boxes:
        assert box.padded(-8).count_overlaps(boxes) == 1
        assert all(sheet.bbox.padded(-200).contains(*corner) for corner in box.corners())
    assert all(axes.bbox.height > 0.7 * sheet.dpi for axes in plot.axes)


def test_text_stays_text(summary):
    names = [*TRICKY, "`a` *b* _c_", r"$\bad$", "![x](y)"]
    records = [fft(time=at + 1, backend="# 1", device=name) for at, name in enumerate(names)]
    page = summary([*records, fft(16, backend="# 1", device=names[1]), fft(16, 9, "1. x")])
    shown = MarkdownIt().enable("table").render(as_markdown(page, None))
    assert set(re.findall(r"<(\w+)", shown)) == {
        *["h1", "h2", "p", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"]
    }
    sheet = as_sheet(page)
    sheet.draw_without_rendering()
    printed = {text.get_text(): text.get_parse_math() for text in sheet.texts}
    for name in names:
        assert f"<td>{escape(name)}</td>" in shown
        assert printed[name] is False


@pytest.mark.parametrize("name", ["# a", "1. a", "- a", "+ a", "> a", "    a"])
def test_a_name_at_the_start_of_a_line_starts_no_block(summary, name):
    shown = MarkdownIt().render(as_markdown(summary([fft(backend=name)]), None))
    assert f"<p>{escape(name.strip())} on GPU reaches" in shown


def test_markdown_has_its_plot_beside_it_or_goes_to_standard_output(tmp_path):
    paths = machines(tmp_path, 2)
    assert command("report", *paths, "--summary", "-o", tmp_path / "a b.md")[0] == 0
    text = (tmp_path / "a b.md").read_text()
    assert "![Speed against size](a%20b-plot.png)" in text
    assert (tmp_path / "a b-plot.png").read_bytes().startswith(b"\x89PNG")
    status, out, _ = command("report", *paths, "--summary", "-o", "-")
    assert status == 0
    assert out.startswith(text.partition("![")[0])
    assert "![" not in out


def test_only_the_summary_is_pdf(tmp_path):
    path = write(tmp_path / "r.jsonl", [fft()])
    assert "add --summary" in refusal("report", path, "-o", tmp_path / "s.pdf")
    assert ".pdf" in refusal("report", path, "--summary", "-o", tmp_path / "s.docx")
