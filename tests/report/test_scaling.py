"""Scaling tables, plots and estimates, from made-up files."""

import pytest
from made_up import command, fft, refusal, spread, write

import clbench
from clbench.analysis import scaling
from clbench.results.frame.columns import rows

CUBE = (64, 64, 64)


@pytest.fixture
def files(tmp_path):
    runs = {
        2: [spread(CUBE, 2, 1.0), spread(CUBE, 2, 2.0, "fftw-mpi", kernels=())],
        4: [spread(CUBE, 4, 0.625), spread(CUBE, 4, 1.0, "fftw-mpi", kernels=())],
        8: [spread((128, 128, 64), 8, 2.0), spread(CUBE, 8, 0, "fftw-mpi", status="wrong")],
    }
    return [write(tmp_path / f"{ranks}.jsonl", run, copy_gbps=0) for ranks, run in runs.items()]


def curves(axes):
    return {line.get_label(): dict(line.get_xydata().tolist()) for line in axes.lines}


def test_a_row_has_its_ranks_and_shares_also_after_an_export(files, tmp_path):
    clbench.export(files[1], output=tmp_path / "table.csv")
    for source in (files[1], tmp_path / "table.csv"):
        row = rows(clbench.load(source, where="ranks=4"))[0]
        assert (row.ranks, row.grid, row.rank_bytes) == (4, "4", 2**20)
        assert (row.transform_pct, row.staging_pct, row.exchange_pct) == (50, 0, 25)


def test_strong_scaling_is_the_default_and_shows_failures(files):
    time, efficiency = map(curves, clbench.plot(*files).axes)
    assert time["builtin"] == {2: 1, 4: 0.625} and list(time["failed"]) == [8]
    assert efficiency["builtin"] == pytest.approx({2: 100, 4: 80})
    assert not any("estimate" in label for label in time)


def test_weak_scaling_allows_for_the_logarithm_in_the_work(files):
    _, efficiency = map(curves, clbench.plot(*files, kind="weak-scaling").axes)
    assert efficiency["builtin"] == pytest.approx({2: 100, 8: 50 * 20 / 18})


def test_estimates_follow_the_phases_until_the_link_limits_them(files):
    one = rows(clbench.load(files[1], where="backend=builtin"))
    (quick,), (slow,) = (scaling.estimates(one, [16, 128], rate) for rate in (1e12, 1e5))
    assert quick.time_s == pytest.approx(0.625 / 4)
    sent = 8 * 64**3 / 16 * 15 / 16
    assert slow.time_s == pytest.approx(0.75 * 0.625 / 4 + sent / 1e5)


@pytest.mark.parametrize(
    ("exchange_on_4", "exchange_on_16"), [(0.5, 0.125), (0.3, 0.075), (0.6, 0.3), (1.5, 1.5)]
)
def test_what_did_not_shrink_between_two_counts_stays(files, exchange_on_4, exchange_on_16):
    (row,) = rows(clbench.load(files[1], where="backend=builtin"))

    def measured(ranks, transform, exchange):
        time = transform + exchange
        shares = {"transform_pct": 100 * transform / time, "exchange_pct": 100 * exchange / time}
        return row._replace(ranks=ranks, time_s=time, packing_pct=0, **shares)

    series = [measured(1, 9, 0), measured(2, 2, 1), measured(4, 1, exchange_on_4)]
    (guess,) = scaling.estimates(series, [16], 1e12)
    assert guess.time_s == pytest.approx(0.25 + exchange_on_16)


def test_estimates_are_marked_wherever_they_stand(files, tmp_path):
    time = curves(clbench.plot(*files, link_rate="1GB/s").axes[0])
    assert list(time["builtin, estimate"]) == [4, 8, 16, 32, 64] and len(time["builtin"]) == 2
    page = tmp_path / "page.html"
    assert command("report", *files, "--link-rate", "8 Gbit/s", "-o", page)[0] == 0
    text = page.read_text("utf-8")
    assert text.count(">builtin, estimate</td>") == 4 and "was not measured" in text


def test_show_gives_the_efficiency_and_the_shares(files):
    lines = [" ".join(line.split()) for line in command("show", *files)[1].splitlines()]
    assert "64x64x64 builtin 4 1 MiB 625 ms 80%" in lines
    assert "64x64x64 builtin 4 1 MiB 625 ms 50% 25% 0% 25%" in lines


def test_what_cannot_scale_is_refused(files, tmp_path):
    out, plain = tmp_path / "out", write(tmp_path / "plain.jsonl", [fft()])
    assert "100Gbit/s" in refusal("report", *files, "--link-rate", "100gb", "-o", f"{out}.html")
    assert "leave it out" in refusal("report", plain, "--link-rate", "1GB/s", "-o", f"{out}.html")
    assert "several counts" in refusal(
        "plot", plain, "--kind", "strong-scaling", "-o", f"{out}.png"
    )
    assert "grow with" in refusal("plot", *files[:2], "--kind", "weak-scaling", "-o", f"{out}.png")
