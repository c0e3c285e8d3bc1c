"""The one page for a decision."""

import re
from dataclasses import replace
from html import escape

import pytest
from made_up import TRICKY, command, fft, machines, refusal, rounds, write
from markdown_it import MarkdownIt
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import clbench
from clbench.report.names import Names
from clbench.report.plots.drawing.summary import as_sheet
from clbench.report.summary import as_markdown, summarize
from clbench.report.text.markdown import bullets
from clbench.results.load import results_of

IMPORTED = ("imported: from gearshifft",)


def summary_of(*paths):
    results = results_of(paths)
    return summarize(results, Names(results.cases))


def texts(sheet):
    return [one for one in sheet.artists if isinstance(one, Text) and one.get_text()]


@pytest.fixture
def summary(tmp_path):
    """Of one file for each list of records."""
    return lambda *files: summary_of(
        *(write(tmp_path / f"r{at}.jsonl", records) for at, records in enumerate(files))
    )


def test_each_metric_has_its_own_winner(tmp_path):
    page = summary_of(*machines(tmp_path, 3))
    assert str(page.answer) == (
        "Use builtin on Accelerator 0: it is 1.50x as fast as vkfft and 2.00x as fast as builtin "
        "on Accelerator 1, over 4 to 5 shared cases; with transfers, builtin on Accelerator 1 is "
        "9.81x as fast as builtin on Accelerator 0; in energy, builtin on Accelerator 2 is 2.00x "
        "as efficient as builtin on Accelerator 1."
    )
    titles = [column.title for column in page.table.columns]
    assert titles[2:5] == ["time", "with transfers", "energy"]
    assert page.table.rows[0][:5] == [
        "builtin",
        "Accelerator 0",
        "best",
        "9.81x (4 shared)",
        "3.00x",
    ]


def test_each_size_and_condition_has_its_winner(summary):
    gpu = [fft(size, 1, "cufft", total_samples=(4,)) for size in (16, 64)]
    times = {16: 2, 64: 8, 256: 1}
    cpu = [fft(size, time, "fftw", device="CPU", timer="host") for size, time in times.items()]
    assert summary(gpu, cpu).winners.rows == [
        ["16", "cufft on GPU: 2.00x fftw on CPU", "fftw on CPU: 2.00x cufft on GPU"],
        ["64", "cufft on GPU: 8.00x fftw on CPU", "cufft on GPU: 2.00x fftw on CPU"],
    ]


@pytest.mark.parametrize(
    ("theirs", "advice", "cell"),
    [
        ([1.2, 2.41, 3.59], "Use builtin on GPU", "builtin: 1.20x vkfft"),
        ([1, 2.04, 3], "Use builtin or vkfft on GPU", "builtin: tied with vkfft"),
        ([0.9, 3, 3], "Use builtin or vkfft on GPU", "builtin: 1.50x vkfft (noise)"),
    ],
)
def test_ties_and_noise_are_no_wins(summary, theirs, advice, cell):
    page = summary([*rounds([1, 2, 3]), *rounds(theirs, backend="vkfft")])
    assert (page.answer.advice, page.winners.rows) == (advice, [["1024", cell]])
    assert ("within the noise" in page.answer.reason) == ("noise" in cell)


@pytest.mark.parametrize(
    ("cuda", "vkfft", "sentence", "cell"),
    [
        (1.01, 1.5, "builtin or builtin-cuda on GPU: builtin is 1.50x", "builtin: 1.50x vkfft"),
        (
            0.99,
            1.5,
            "builtin-cuda or builtin on GPU: builtin-cuda is 1.52x",
            "builtin: 1.50x vkfft",
        ),
        (1.01, 1.02, "builtin, builtin-cuda or vkfft on GPU", "builtin: tied with vkfft"),
        (0.5, 1.5, "builtin-cuda on GPU: it is 3.00x", "builtin-cuda: 3.00x vkfft"),
    ],
)
def test_a_second_runtime_hides_no_lead(summary, cuda, vkfft, sentence, cell):
    ours = [fft(time=1), fft(time=cuda, backend="builtin-cuda")]
    page = summary([*ours, fft(time=vkfft, backend="vkfft")])
    assert str(page.answer).startswith(f"Use {sentence}")
    assert page.winners.rows == [["1024", cell]]
    assert "builtin-cuda" in str(summary(ours).answer)


def test_in_one_round_the_samples_show_the_noise(summary):
    page = summary([fft(samples=(1, 2, 3, 4, 5, 6)), fft(time=4, backend="vkfft")])
    assert "(within the noise)" in page.answer.reason
    assert any(text.startswith("With one round") for text in page.caveats)


def test_many_sizes_share_cells_and_none_is_lost(summary):
    ours = [fft(size, 1 if size < 302 else 4) for size in range(2, 602)]
    page = summary([*ours, *(fft(size, 2, "vkfft") for size in range(2, 602)), fft((8, 8))])
    assert 30 < len(page.winners.rows) <= 42
    assert page.winners.rows[0] == ["2 to 16", "builtin: 2.00x vkfft"]
    assert page.winners.rows[-1] == ["587 to 601", "vkfft: 2.00x builtin"]


def test_a_cell_that_one_device_ran_alone_has_no_winner(summary):
    both = [fft(size, precision=name) for size in (16, 32) for name in ("single", "double")]
    both += [fft(32, 9, "vkfft", precision="double")]
    page = summary(both, [replace(one, device="CPU") for one in both[:3]])
    assert page.winners.rows[1][2] == "builtin on GPU: no other device ran it"
    assert page.map.bands[0].rows["double"][1].look == "alone"


def test_whatever_the_text_names_has_a_curve(summary):
    crowd = [fft(size, 2, f"peer{at}") for size in (16, 32, 64) for at in range(9)]
    rest = [fft(16, 1), fft(16, 900, "odd"), fft((8, 8), 1, "odd"), fft((8, 8), 2)]
    page = summary([*crowd, *rest])
    drawn = {curve.series.label for panel in page.chart.panels for curve in panel.curves}
    assert {"builtin", "odd"} <= drawn and len(drawn) < 11


def test_the_sentence_says_where_another_device_is_far_ahead(summary):
    cpu = [fft(size, time, "fftw", device="CPU") for size, time in ((8, 1), (16, 1), (64, 90))]
    page = summary([fft(8, 4), fft(16, 2), fft(64, 3)], cpu)
    assert str(page.answer).endswith("cases; CPU is up to 4.00x as fast in 2 cases (8 to 16).")


def test_a_tile_shows_the_lead_over_the_other_device_and_the_next_library(summary):
    gpu = [fft(16, 1), fft(16, 1.5, "vkfft"), fft(32, 1.01), fft(32, 1, "vkfft")]
    page = summary(gpu, [fft(size, 10, "fftw", device="CPU") for size in (16, 32)])
    (band,) = page.map.bands
    assert [tile[:3] for tile in band.rows["time"]] == [
        ("10.0x", ["builtin", "+50%"], "clear"),
        ("10.0x", ["vkfft", "≈ builtin"], "tie"),
    ]
    curves = {c.series.label: c.series.colour for panel in page.chart.panels for c in panel.curves}
    assert page.map.colours.items() <= curves.items()
    assert [tile.colour for tile in band.rows["time"]] == page.colours[:2]


def test_the_fastest_that_was_never_wrong_is_recommended(summary):
    page = summary([fft(), fft(time=1e-4, backend="mine"), fft(64, backend="mine", status="wrong")])
    assert str(page.answer) == (
        "Use builtin on GPU, the fastest with no wrong result: mine on GPU is 10.0x as fast as "
        "builtin, over 1 shared case, but mine gave a wrong result at 64."
    )
    assert page.table.rows[0][0] == "mine (was wrong)"
    assert page.winners.rows[0][1].endswith("but it was wrong elsewhere")


def test_an_import_without_copies_is_not_taken_to_need_none(summary):
    other = fft(device="Other", timer="host", notes=IMPORTED)
    assert "transfers" not in str(summary([fft(total_samples=(1,))], [other]).answer)


def test_files_with_no_case_in_common_say_why(summary):
    page = summary([fft()], [fft(batch=1, device="Other", notes=IMPORTED)])
    assert page.answer.advice.startswith("No case has a rival")
    assert page.answer.reason.count("reaches") == 2
    assert any("differ in batch (auto against 1)" in text for text in page.caveats)


def test_a_device_that_the_leader_never_met_is_named(summary):
    both = [fft(16, 2, device="B"), fft(32, 2, device="B")]
    page = summary([fft(16, 1, device="A")], both, [fft(32, 1.5)])
    assert str(page.answer).endswith("over 1 shared case, and shares no case with GPU.")


def test_a_device_that_the_leader_never_met_is_listed_with_its_best_library(summary):
    met = [fft(16, at + 1, device=f"GPU {at}") for at in range(12)]
    apart = [fft(32, 2, device="CPU"), fft(32, 1, "fftw", device="CPU")]
    assert summary(met, apart).table.rows[-1][:3] == ["fftw", "CPU", "-"]


def test_runs_on_one_device_are_apart_only_if_they_repeat_a_case(summary):
    assert [row[1] for row in summary([fft(16)], [fft(32)]).table.rows] == ["GPU"]
    devices = [row[1] for row in summary([fft(time=2)], [fft(time=1)]).table.rows]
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
    assert "WRONG" not in str(page.table) + str(page.answer)


def test_a_slow_device_of_a_model_is_a_caveat(tmp_path):
    records = [*rounds([1, 1.01, 1.02], device="A"), *rounds([2, 2.03, 2.02], device="B")]
    page = summary_of(write(tmp_path / "r.jsonl", records, models={"A": "X", "B": "X"}))
    assert any(text.startswith("B is reliably slower") for text in page.caveats)


def test_energy_of_one_side_alone_is_stated(summary):
    page = summary([fft(readings={"energy_j": 0.2}), fft(time=1, device="CPU")])
    assert "2 mJ at 1024" in page.table.rows[0]


@pytest.mark.parametrize("suffix", ["md", "html", "pdf"])
def test_results_that_all_failed_have_a_summary(tmp_path, suffix):
    path = write(tmp_path / "r.jsonl", [fft(status="crashed")])
    assert command("report", path, "--summary", "-o", tmp_path / f"s.{suffix}")[0] == 0
    assert summary_of(path).caveats == ["1 case failed, and cannot win: builtin on GPU, at 1024."]


def test_every_device_of_twenty_is_listed_in_legible_type(tmp_path):
    page = summary_of(*machines(tmp_path, 20, name="Intel(R) Xeon(R) Platinum 8480+ CPU #{}"))
    assert len({row[1] for row in page.table.rows}) == 20
    assert (
        min(text.get_size() for text in texts(as_sheet(page)) if text.get_text().startswith("Xeon"))
        >= 4.5
    )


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
    boxes = [part.get_tightbbox(renderer) for part in (*texts(sheet), *plot.axes, *plot.legends)]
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
        *["h1", "h2", "p", "strong", "ul", "li", "table", "thead", "tbody", "tr", "th", "td"]
    }
    sheet = as_sheet(page)
    sheet.draw_without_rendering()
    printed = {text.get_text(): text.get_parse_math() for text in texts(sheet)}
    for name in names:
        assert f"<td>{escape(name)}</td>" in shown
        assert printed[name] is False


@pytest.mark.parametrize("name", ["# a", "1. a", "- a", "+ a", "> a", "    a"])
def test_a_name_at_the_start_of_a_line_starts_no_block(summary, name):
    shown = MarkdownIt().render(as_markdown(summary([fft(backend=name)]), None))
    assert f"{escape(name.strip())} reaches" in shown
    assert set(re.findall(r"<(\w+)", MarkdownIt().render(bullets([name])))) == {"ul", "li"}


def test_markdown_has_its_plot_beside_it_or_goes_to_standard_output(tmp_path):
    paths = machines(tmp_path, 2)
    assert command("report", *paths, "--summary", "-o", tmp_path / "a b.md")[0] == 0
    text = (tmp_path / "a b.md").read_text()
    assert "](a%20b-plot.png)" in text
    assert (tmp_path / "a b-plot.png").read_bytes().startswith(b"\x89PNG")
    status, out, _ = command("report", *paths, "--summary", "-o", "-")
    assert status == 0
    assert out.startswith(text.partition("![")[0])
    assert "![" not in out


def test_only_the_summary_is_pdf(tmp_path):
    path = write(tmp_path / "r.jsonl", [fft()])
    assert "add --summary" in refusal("report", path, "-o", tmp_path / "s.pdf")
    assert ".pdf" in refusal("report", path, "--summary", "-o", tmp_path / "s.docx")
