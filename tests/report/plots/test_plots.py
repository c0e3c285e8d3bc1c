import json
import math
from xml.etree import ElementTree

import pytest
from made_up import TRICKY, command, fft, refusal, rounds, write

import clbench
from clbench.report.plots.kinds import DESCRIBE
from clbench.results.record import KernelTime


@pytest.fixture
def plot(tmp_path):
    return lambda records, **options: clbench.plot(write(tmp_path / "r.jsonl", records), **options)


def curves(axes, label):
    return [line for line in axes.lines if line.get_label() == label]


def everything(sizes, text="GPU"):
    kernels, energy = (KernelTime(text, 1e-3, 1, 1),), {"energy_j": 0.2}
    return [
        record
        for size in sizes
        for record in (
            fft(size, device=text, kernels=kernels, phases={"plan": 0.1}, readings=energy),
            fft(size, 2e-3, text, device=text),
            fft(size, device=text, layout="planar", total_samples=(1,)),
            fft(size, device=text, benchmark="transfer", operation="upload"),
        )
    ]


@pytest.mark.parametrize("kind", [kind for kind in DESCRIBE if "scaling" not in kind])
@pytest.mark.parametrize("count", [1, pytest.param(1334, marks=pytest.mark.slow)])
def test_every_kind_has_units_and_ticks_that_do_not_collide(plot, kind, count):
    figure = plot(everything(range(2, 2 + count)), kind=kind)
    figure.draw_without_rendering()
    for axes in figure.axes:
        assert axes.get_xlabel()
        assert axes.get_ylabel()
        low, high = axes.get_xlim()
        ticks = [t for t in axes.get_xticklabels() if low <= t.get_position()[0] <= high]
        assert 1 <= len(ticks) <= 14
        boxes = [tick.get_window_extent() for tick in ticks if not tick.get_rotation()]
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_throughput_has_intervals_a_copy_limit_and_readable_ticks(plot):
    one, two = plot([*rounds([1e-3, 1.1e-3, 0.9e-3]), fft(4096), fft((1080, 1920))]).axes
    assert list(curves(one, "builtin")[0].get_ydata()) == pytest.approx([5.12, 24.576])
    assert list(curves(one, "copy limit")[0].get_ydata()) == pytest.approx([3125, 3750])
    (_, low), (_, high) = one.collections[0].get_segments()[0]
    assert low < 4.5 < 6 < high
    ticks = [text.get_text() for axes in (one, two) for text in axes.get_xticklabels()]
    assert ticks == ["1024", "4096", "1080×1920"]


def test_unlike_cases_are_never_joined(plot):
    records = [fft(size, precision=p) for size in (64, 127, 256, 509) for p in ("single", "double")]
    figure = plot([*records, fft(64, batch=1), fft(256, batch=2)], kind="time")
    assert [axes.get_title() for axes in figure.axes] == ["single", "double"]
    for axes in figure.axes:
        joined = [
            list(line.get_ydata())
            for line in curves(axes, "builtin")
            if line.get_linestyle() == "-" and len(line.get_xdata()) > 1
        ]
        assert joined == [pytest.approx([1e-5, 1e-5])]


def test_working_set_joins_the_batches_of_each_shape(plot):
    records = [fft(shape, batch=batch) for shape in (1024, 64) for batch in (4, 1)]
    failed = fft(64, batch=16, status="unsupported", bytes=0)
    short, long = plot([*records, failed], kind="working-set", unit="gbps").axes
    assert (short.get_title(), long.get_title()) == ("64", "1024")
    (line,) = curves(long, "builtin")
    assert line.get_linestyle() == "-" and list(line.get_xdata()) == [2**13, 2**15]
    assert list(line.get_ydata()) == pytest.approx([0.016384, 0.065536])
    assert list(curves(short, "unsupported")[0].get_xdata()) == [2**13]
    assert plot(records).axes[0].get_xlabel().startswith("size")
    with pytest.raises(clbench.InputError, match="no FFTs"):
        plot([fft(benchmark="transfer", operation="upload")], kind="working-set")


def test_a_run_with_several_working_sets_is_drawn_against_them_by_default(tmp_path):
    path = write(tmp_path / "r.jsonl", [fft(batch=1), fft(batch=4)])
    header, *rest = path.read_text().splitlines(keepends=True)
    header = json.dumps(json.loads(header) | {"options": {"working_set": [2**13, 2**15]}})
    path.write_text("".join([header, "\n", *rest]))
    assert clbench.plot(path).axes[0].get_xlabel() == "input of the batch"


def test_a_failed_case_is_marked_and_breaks_its_line(plot):
    (axes,) = plot([fft(16), fft(32, status="wrong"), fft(64), fft(128, status="unsupported")]).axes
    assert list(curves(axes, "failed")[0].get_xdata()) == [32]
    assert list(curves(axes, "unsupported")[0].get_xdata()) == [128]
    assert math.isnan(curves(axes, "builtin")[0].get_ydata()[1])


def test_a_series_keeps_its_look(plot):
    def look(records, kind):
        (line,) = curves(plot(records, kind=kind).axes[0], "mine")
        return line.get_color(), line.get_marker()

    alone = [fft(backend="mine")]
    assert look(alone, "throughput") == look([fft(), fft(backend="fftw"), *alone], "accuracy")


def test_speedup_and_total(plot):
    records = [fft(time=1, total_samples=(4,)), fft(time=3, backend="vkfft", total_samples=(6,))]

    def value(label, **options):
        return curves(plot(records, **options).axes[0], label)[0].get_ydata()[0]

    assert value("builtin", kind="speedup") == pytest.approx(3)
    assert value("vkfft", baseline="builtin") == pytest.approx(1 / 3)
    assert value("builtin", kind="speedup", metric="total") == pytest.approx(1.5)
    assert value("builtin", kind="time", metric="total") == pytest.approx(0.04)


def test_too_many_panels_are_admitted(plot):
    figure = plot([fft(params=(("n", str(n)),)) for n in range(25)])
    assert "24 of 25 panels" in figure.texts[1].get_text()


@pytest.mark.parametrize("kind", ["speedup", "kernels"])
def test_text_stays_text(tmp_path, kind):
    text = "_" + " ".join(TRICKY[1:]) + r" $\bad$ <b>"
    path = write(tmp_path / "r.jsonl", everything([8], text)[:2])
    baseline = ["--baseline", "builtin"] * (kind == "speedup")
    assert command("plot", path, "--kind", kind, *baseline, "-o", tmp_path / "p.svg")[0] == 0
    drawn = ElementTree.parse(tmp_path / "p.svg").iter("{http://www.w3.org/2000/svg}text")
    assert sum(text in (element.text or "") for element in drawn) >= 2


@pytest.mark.parametrize(("name", "magic"), [("p.PNG", b"\x89PNG"), ("new/p.pdf", b"%PDF")])
def test_formats(tmp_path, name, magic):
    assert command("plot", write(tmp_path / "r.jsonl", [fft()]), "-o", tmp_path / name)[0] == 0
    assert (tmp_path / name).read_bytes().startswith(magic)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--kind", "pie"], "throughput"),
        (["--kind", "transfer"], "clbench transfer"),
        (["--kind", "kernels"], "breakdown"),
        (["--metric", "total"], "--end-to-end"),
        (["--kind", "time", "--baseline", "x"], "no use for --baseline"),
        (["-o", "p.gif"], ".png or"),
    ],
)
def test_what_cannot_be_drawn_is_explained(tmp_path, words, said):
    path = write(tmp_path / "r.jsonl", [fft()])
    assert said in refusal("plot", path, "-o", tmp_path / "p.png", *words)
    assert not (tmp_path / "p.png").exists()
