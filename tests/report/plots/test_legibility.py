"""Series can be told apart, no text is cut off or covers data, and no panel is empty."""

import itertools

import numpy as np
import pytest
from made_up import fft, machines, write

import clbench
from clbench.report.plots.kinds import DESCRIBE

LONG = "Intel(R) Xeon(R) Platinum 8480+ CPU @ 2.00GHz #{}"


@pytest.fixture
def plot(tmp_path):
    return lambda records, **options: clbench.plot(write(tmp_path / "r.jsonl", records), **options)


def looks(figure):
    """The legend's series."""
    (legend,) = figure.legends
    return {
        text.get_text(): (line.get_color(), line.get_marker(), line.get_fillstyle())
        for text, line in zip(legend.get_texts(), legend.legend_handles, strict=True)
        if line.get_marker() != "None"
    }


def titles(figure):
    return [axes.get_title() for axes in figure.axes]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "devices"),
    [
        *itertools.product(
            (
                kind
                for kind in DESCRIBE
                if kind not in ("transfer", "layouts", "strong-scaling", "weak-scaling")
            ),
            [3],
        ),
        *itertools.product(("throughput", "roofline", "speedup"), (1, 8)),
    ],
)
def test_no_text_is_cut_off_or_covers_data(tmp_path, kind, devices):
    figure = clbench.plot(*machines(tmp_path, devices, name=LONG), kind=kind)
    figure.draw_without_rendering()
    boxes = [part.get_tightbbox() for part in (*figure.axes, *figure.legends, *figure.texts)]
    for box in boxes:
        assert box.padded(-1).count_overlaps(boxes) == 1
        assert all(figure.bbox.padded(1).contains(*corner) for corner in box.corners())
    for axes in figure.axes:
        assert axes.bbox.height > 1.8 * figure.dpi
        assert kind == "kernels" or not axes.texts
        assert axes.collections or any(np.isfinite(line.get_ydata()).any() for line in axes.lines)
    assert len(set(looks(figure).values())) == len(looks(figure))


def test_every_backend_and_variant_has_its_own_colour_and_marker(plot):
    names = ("builtin", "vkfft", "vkfft-cuda", "cufft", "clfft", "fftw", "mkl", "ducc", "scipy")
    records = [fft(backend=name) for name in (*names, "mine")]
    records += [fft(backend="fftw", params=(("host.threads", count),)) for count in "124"]
    colours, markers, _ = zip(*looks(plot(records)).values(), strict=True)
    assert len(set(colours)) == len(set(markers)) == len(records)


@pytest.mark.parametrize("count", [2, 3, 8])
def test_devices_with_one_backend_share_a_panel_and_differ_in_colour(plot, count):
    figure = plot([fft(device=f"GPU {at}") for at in range(count)])
    assert len(figure.axes) == 1
    assert len({colour for colour, *_ in looks(figure).values()}) == count


def test_devices_in_panels_of_their_own_share_a_scale(plot):
    figure = plot([fft(time=at + 1, device=f"GPU {at}") for at in range(13)], kind="time")
    assert len(figure.axes) == 13
    assert len({axes.get_ylim() for axes in figure.axes}) == 1


def test_equal_values_at_one_size_do_not_hide_each_other(plot):
    (axes,) = plot([fft(), fft(backend="vkfft")], kind="time").axes
    one, two = (line.get_transform().transform(line.get_xydata())[0] for line in axes.lines)
    assert two[0] - one[0] >= 5 / 72 * axes.figure.dpi
    assert one[1] == two[1]


def test_a_panel_without_figures_is_left_out_and_named(plot):
    figure = plot([fft(), fft(precision="double", status="unsupported")])
    assert titles(figure) == ["single"]
    assert "unsupported: (double)" in figure.texts[1].get_text()


@pytest.mark.parametrize("options", [{"metric": "total"}, {"kind": "energy"}, {"kind": "accuracy"}])
def test_a_device_without_the_figure_has_no_panel_and_no_series(plot, options):
    records = [fft(total_samples=(1,), readings={"energy_j": 1})]
    records += [
        fft((8, 8), device="CPU", error=None),
        fft(device="CPU", status="error", error=None),
    ]
    figure = plot(records, **options)
    assert len(figure.axes) == 1
    assert list(looks(figure)) == ["builtin on GPU"]


def test_few_panels_still_show_every_device(plot):
    records = [fft(size, params=(("n", str(n)),)) for size in (16, 32) for n in range(30)]
    assert titles(plot([*records, fft(device="CPU")], kind="phases"))[0] == "builtin on CPU"


def test_a_speedup_of_unlike_libraries_names_them_and_survives_a_stranger(tmp_path):
    files = {
        "gpu": [fft(size, 1, "cufft") for size in (16, 32)],
        "cpu": [fft(n, t, b, device="CPU") for n, t, b in ((16, 2, "fftw"), (32, 4, "mkl"))],
        "other": [fft(7, device="Other")],
    }
    paths = [write(tmp_path / f"{name}.jsonl", records) for name, records in files.items()]
    figure = clbench.plot(*paths, kind="speedup")
    assert list(looks(figure)) == ["fftw on CPU", "mkl on CPU"]
    assert [line.get_ydata()[0] for line in figure.axes[0].lines[:2]] == pytest.approx([0.5, 0.25])
    assert "do not pair with gpu: other" in figure.texts[1].get_text()
