"""The pictures that each answer one question."""

import pytest
from made_up import fft, refusal, write

import clbench


@pytest.fixture
def plot(tmp_path):
    return lambda records, **options: clbench.plot(write(tmp_path / "r.jsonl", records), **options)


def first_values(figure):
    return {line.get_label(): line.get_ydata()[0] for line in figure.axes[0].lines}


def test_a_layout_is_set_against_the_same_library_interleaved(plot):
    records = [fft(time=1), fft(time=1.25, layout="planar"), fft(time=0.1, backend="vkfft")]
    figure = plot(records, kind="layouts")
    assert figure.get_suptitle() == "Planar against interleaved"
    assert first_values(figure) == pytest.approx({"builtin, planar": 0.8, "interleaved": 1})


def test_the_share_of_the_copy_limit(plot):
    figure = plot([fft(time=16 * 1024 * 100 / 250e9)], kind="copy")
    assert first_values(figure) == pytest.approx({"builtin": 25, "as fast as a copy": 100})


@pytest.mark.parametrize(
    ("measured", "tops", "rough"),
    [({"total_samples": (10,)}, [40, 60, 100], False), ({}, [75, 85, 100], True)],
)
def test_the_time_goes_to_upload_kernels_and_download(plot, measured, tops, rough):
    records = [fft(time=2, phases={"upload": 15, "download": 3}, **measured)]
    figure = plot([*records, fft(device="CPU", timer="host")], kind="breakdown")
    (axes,) = figure.axes
    drawn = [bars.get_paths()[0].vertices[:, 1].max() for bars in axes.collections]
    assert drawn == pytest.approx(tops)
    assert ("single pageable copies" in figure.texts[1].get_text()) == rough


def test_the_winner_map_is_a_picture_too(plot):
    figure = plot([fft(), fft(time=3e-3, backend="vkfft")], kind="winners", rename="builtin=Ours")
    texts = [one.get_text() for one in figure.artists if hasattr(one, "get_text")]
    assert {"Use Ours on GPU:", "3.00x", "Ours", "1024"} <= set(texts)


@pytest.mark.parametrize(
    ("kind", "said"),
    [("layouts", "one layout"), ("breakdown", "--end-to-end"), ("winners", "no case has a rival")],
)
def test_a_picture_says_what_it_lacks(tmp_path, kind, said):
    path = write(tmp_path / "r.jsonl", [fft()])
    assert said in refusal("plot", path, "--kind", kind, "-o", tmp_path / "p.png")
