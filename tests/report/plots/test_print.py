"""Figures for a paper."""

from pathlib import Path

import matplotlib as mpl
import pytest
from made_up import command, fft, machines, refusal, write
from PIL import Image

import clbench

REFERENCE = Path(__file__).parents[3] / "results" / "reference"


@pytest.fixture
def run(tmp_path):
    names = "builtin", "vkfft", "cufft"
    records = [fft(2**n, at + 1, name) for at, name in enumerate(names) for n in range(4, 21)]
    return write(tmp_path / "r.jsonl", records, copy_gbps=None)


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("runs", "options"),
    [
        ("gpu-pow2", {"title": "A title that is much too long for one line of so small a figure"}),
        ("gpu-standard cpu-standard", {}),
        ("gpu-standard", {"kind": "speedup", "where": "ndim=3"}),
        ("gpu-standard", {"kind": "roofline"}),
        ("gpu-random", {"kind": "time", "where": "ndim=2", "style": "ggplot"}),
        ("gpu-standard", {"kind": "breakdown"}),
        ("gpu-transfer", {}),
    ],
)
def test_in_one_column_nothing_is_cut_off_or_overlaps(runs, options):
    files = (REFERENCE / f"{name}.jsonl" for name in runs.split())
    figure = clbench.plot(*files, size="3.4x2.4in", **options)
    figure.set_dpi(300)
    figure.draw_without_rendering()
    assert list(figure.get_size_inches()) == pytest.approx([3.4, 2.4])
    (axes,) = figure.axes
    low, high = axes.get_ylim()
    texts = [one for one in axes.get_yticklabels() if low <= one.get_position()[1] <= high]
    texts += [one for one in axes.get_xticklabels() if one.get_rotation() != 45]
    texts += [axes.title, axes.xaxis.label, axes.yaxis.label, *figure.texts]
    boxes = [one.get_window_extent() for one in (*figure.legends, axes, *texts)]
    boxes = [box for box in boxes if box.width]
    for box in boxes:
        assert box.padded(-1).count_overlaps(boxes) == 1
        assert all(figure.bbox.padded(1).contains(*corner) for corner in box.corners())
    assert axes.bbox.height > 0.6 * figure.dpi


def test_powers_are_typeset_and_series_differ_without_colour(run):
    (axes,) = clbench.plot(run, size=(3.4, 2.4)).axes
    assert axes.get_xticklabels()[0].get_text() == r"$\mathdefault{2^{4}}$"
    assert len({line.get_marker() for line in axes.lines}) == 3
    assert len({line.get_linestyle() for line in axes.lines}) == 3


def test_title_scale_order_and_names(run):
    options = {"title": "$a_1$", "y_scale": "log", "order": "CUFFT,vkfft"}
    figure = clbench.plot(run, rename=["builtin=Ours (v=2)", "cufft=cuFFT"], **options)
    assert legend(figure) == ["cuFFT", "vkfft", "Ours (v=2)"]
    assert (figure.get_suptitle(), figure.axes[0].get_yscale()) == ("$a_1$", "log")
    assert clbench.plot(run, kind="time", y_scale="linear").axes[0].get_yscale() == "linear"


def test_devices_and_variants_can_be_named(tmp_path):
    records = [fft(device="NVIDIA H100 80GB HBM3"), fft(params=(("host.threads", "2"),))]
    path = write(tmp_path / "r.jsonl", records, copy_gbps=None)
    names = ["NVIDIA H100 80GB HBM3=A", "builtin (threads=2)=two"]
    assert legend(clbench.plot(path, rename=names, order="GPU")) == ["two on GPU", "builtin on A"]


def test_a_style_sets_colours_and_type_and_leaves_no_trace(run, tmp_path):
    before = dict(mpl.rcParams)
    style = tmp_path / "mine.mplstyle"
    style.write_text("font.size: 11\ntext.usetex: True\n")
    assert clbench.plot(run, style=style).axes[0].yaxis.label.get_fontsize() == 11
    words = "--size", "8.6x6cm", "--style", "grayscale", "-o", tmp_path / "p.png"
    assert command("plot", run, *words)[0] == 0
    with Image.open(tmp_path / "p.png") as picture:
        assert picture.width / picture.info["dpi"][0] == pytest.approx(8.6 / 2.54, rel=0.01)
        assert picture.convert("RGB").convert("HSV").getextrema()[1] == (0, 0)
    assert dict(mpl.rcParams) == before


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--size 3.4", "like 3.4x2.4in"),
        ("--size 800x600", "1.5 to 40 inches"),
        ("--style nature", "grayscale"),
        ("--order fftw", "choose from builtin"),
        ("--rename builtin", "OLD=NEW"),
        ("--rename builtin=vkfft", "one name"),
        ("--kind winners --y-scale log", "no use for --y-scale"),
    ],
)
def test_a_bad_option_names_its_fix(run, words, said):
    assert said in refusal("plot", run, *words.split(), "-o", run.with_suffix(".png"))


def test_a_legend_that_would_bury_the_plot_is_refused(tmp_path):
    paths = machines(tmp_path, 6, name="A device with a long name {}")
    assert "no room" in refusal("plot", *paths, "--size", "3.4x2in", "-o", tmp_path / "p.pdf")
