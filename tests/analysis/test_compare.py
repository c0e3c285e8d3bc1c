import pandas as pd
import pytest
from made_up import command, fft, refusal, rounds, write

import clbench

JITTER = (1.0, 1.004, 0.997, 1.002, 0.996)


def steady(time, shape=1024, backend="builtin", **fields):
    return rounds([time * factor for factor in JITTER], shape, backend, **fields)


@pytest.fixture
def runs(tmp_path):
    def two(before, after, **options):
        return write(tmp_path / "old.jsonl", before), write(
            tmp_path / "new.jsonl", after, **options
        )

    return two


def test_speedups_verdicts_and_what_differs(runs, tmp_path):
    old = [*steady(2, 16), *steady(1, 32), *steady(1, 64), *steady(1, 128), *steady(1, 256)]
    new = [*steady(1, 16), *steady(2, 32), *steady(1, 64), *rounds([0.5, 2, 1], 128), fft(512)]
    files = runs(old, new, driver="2.0", versions={"clbench": "0.2"})
    status, out, _ = command("compare", *files, "-o", tmp_path / "c.csv")
    table = pd.read_csv(tmp_path / "c.csv")
    assert status == 0
    assert list(table["speedup"]) == pytest.approx([2, 0.5, 1, 1], rel=1e-3)
    assert list(table["verdict"]) == ["faster", "slower", "same", "unclear"]
    for text in (
        *("driver: 1.0 -> 2.0", "clbench: 0.1 -> 0.2", "geometric mean of 4", "more rounds"),
        *("Only in old (1 case): builtin at 256", "Only in new (1 case): builtin at 512"),
    ):
        assert text in out
    assert max(map(len, out.splitlines())) <= 100


def test_automatic_batches_compare_per_transform(runs):
    files = runs([fft(time=1, ran=10, device="CPU")], [fft(time=1, ran=80)])
    comparison = clbench.compare(*files)
    assert comparison.cases["speedup"].item() == pytest.approx(8)
    assert comparison.cases["verdict"].item() == "unclear"
    assert "device: CPU -> GPU" in str(comparison)
    assert "One round cannot tell" in str(comparison)


def test_a_vast_difference_gets_its_verdict_from_one_round(runs):
    comparison = clbench.compare(*runs([fft(time=246, device="CPU")], [fft(time=1)]))
    assert [*comparison.cases["verdict"], *comparison.means["verdict"]] == ["faster", "faster"]
    assert "One round cannot tell" not in str(comparison)


def test_devices_of_two_runs_are_paired(runs):
    old = [fft(time=1, device="A"), fft(time=10, device="B")]
    files = runs(old, [fft(time=5, device="B"), fft(time=1, device="A"), fft(device="C")])
    cases = clbench.compare(*files).cases
    assert dict(zip(cases["device"], cases["speedup"].round(6), strict=True)) == {"A": 1, "B": 2}


@pytest.mark.parametrize("cards", [["G"], ["G", "H"]])
def test_devices_that_do_not_pair_each_meet_the_other_runs(runs, cards):
    files = runs(
        [fft(time=4, device="A"), fft(time=8, device="B")],
        [fft(16, device="G"), *(fft(time=2, device=card) for card in cards)],
    )
    means = clbench.compare(*files).means
    found = zip(means["baseline_device"], means["device"], means["speedup"].round(6), strict=True)
    assert set(found) == {(a, card, x) for a, x in [("A", 2), ("B", 4)] for card in cards}
    said = command("compare", *files)[1]
    assert "G against B" in said and "(1 case): builtin at 16" in said


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"precision": "double"}, "precision (single against double)"),
        ({"batch": 100}, "batch (auto against 100)"),
        ({"layout": "planar"}, "Try --by layout"),
        ({"status": "crashed"}, "no case has a time on both sides"),
    ],
)
def test_nothing_in_common_says_why(runs, change, said):
    assert said in refusal("compare", *runs([fft()], [fft(**change)]))


def test_files_with_no_backend_in_common_compare_by_their_fastest(runs):
    cpu = [
        fft(n, t, b, device="CPU")
        for n, b, t in [(16, "fftw", 40), (16, "mkl", 60), (32, "mkl", 90)]
    ]
    gpu = [fft(16, 2, "cufft"), fft(16, 1, "vkfft"), fft(32, 3, "cufft")]
    files = runs([*cpu, fft(32, 1, "fftw", device="CPU", status="wrong")], gpu)
    for by in (None, "device"):
        comparison = clbench.compare(*files, by=by)
        found = comparison.cases[["baseline_backend", "backend", "speedup"]].round(6)
        assert found.to_numpy().tolist() == [["fftw", "vkfft", 40], ["mkl", "cufft", 30]]
        assert comparison.means["speedup"].item() == pytest.approx(1200**0.5)
        assert "so the fastest of each side is compared" in " ".join(str(comparison).split())
        assert "16 vkfft against fftw" in str(comparison)
    assert "gate needs like backends" in refusal("compare", *files, "--fail-if-slower", "10%")


def test_like_backends_come_before_the_fastest(runs):
    files = runs([fft(time=4), fft(time=1, backend="fftw")], [fft(time=2), fft(backend="cufft")])
    comparison = clbench.compare(*files)
    assert comparison.cases["speedup"].item() == pytest.approx(2)
    assert "Like backends are compared" in str(comparison)


def test_a_file_may_be_named_after_its_baseline(tmp_path):
    run = write(tmp_path / "vkfft.jsonl", [fft(time=1), fft(time=3, backend="vkfft")])
    assert clbench.compare(run, baseline="vkfft").cases["speedup"].item() == pytest.approx(3)


def test_inside_one_file(tmp_path):
    converted = {"layout": "planar", "params": (("convert", "yes"),)}
    records = [
        *steady(1),
        *steady(1.25, layout="planar"),
        *steady(2, backend="vkfft"),
        *steady(5, backend="vkfft", **converted),
        *steady(10, device="CPU"),
    ]
    path = write(tmp_path / "run.jsonl", records)

    def speedups(**options):
        return list(clbench.compare(path, **options).cases["speedup"].round(6))

    assert speedups(by="backend", baseline="vkfft") == [2, 4]
    assert speedups(by="backend", baseline="builtin") == [0.5, 0.25]
    assert speedups(by="layout") == [0.8, 0.4]
    assert speedups(baseline="cpu") == [10]
    assert "builtin, vkfft" in refusal("compare", path, "--by", "backend", "--baseline", "fftw")
    assert "--by backend" in refusal("compare", path)


def test_drift_cancels_within_a_run(tmp_path):
    drift = [1, 2, 0.7, 1.5]
    records = [*rounds(drift), *rounds([1.2 * time for time in drift], backend="vkfft")]
    comparison = clbench.compare(write(tmp_path / "run.jsonl", records), by="backend")
    assert list(comparison.cases["verdict"]) == ["slower"]


def test_pairs_that_differ_in_timer_or_tuning_are_flagged(runs):
    out = command("compare", *runs([fft()], [fft(timer="host", notes=("tuned",))]))[1]
    assert "[timer opencl/host]" in out
    assert "[tuned]" in out


def test_total_time(runs):
    pinned = {"params": (("end_to_end", "pinned"),)}
    files = runs(
        [fft(time=2, total_samples=(12,), **pinned)], [fft(time=1, total_samples=(10,), **pinned)]
    )
    assert "1.20x" in command("compare", *files, "--metric", "total")[1]
    files = runs([fft(time=2)], [fft(time=1, total_samples=(10,), **pinned)])
    assert "2.00x" in command("compare", *files)[1]
    assert "--end-to-end" in refusal("compare", files[0], files[0], "--metric", "total")


def test_two_kinds_of_memory_in_one_run_stay_apart(runs):
    def both(pageable):
        times = {"pageable": pageable, "pinned": 1}
        return [fft(total_samples=(t,), params=(("end_to_end", k),)) for k, t in times.items()]

    cases = clbench.compare(*runs(both(4), both(2)), metric="total").cases
    assert list(cases["speedup"]) == pytest.approx([2, 1])


@pytest.mark.parametrize(
    ("after", "said"),
    [
        (steady(1.15), "builtin at 1024 takes 15% longer"),
        (steady(1, status="wrong"), "is now wrong"),
        (steady(1, status="unsupported"), "is now unsupported"),
        ([], "is missing"),
        (steady(1, error=2.1e-6), "grew from 2.0e-07 to 2.1e-06"),
    ],
)
def test_the_gate_trips(runs, after, said):
    files = runs([*steady(1), *steady(1, 16)], [*after, *steady(1, 16)])
    status, out, _ = command("compare", *files, "--fail-if-slower", "10%")
    assert status == 1
    assert said in out


def test_the_gate_trips_on_another_model_and_when_all_failed(runs):
    files = runs(steady(1), steady(1), models={"GPU": "Other"})
    failures = clbench.compare(*files, fail_if_slower=0.1).gate_failures
    assert failures == ("the device model changed from GPU to Other",)
    files = runs(steady(1), steady(1, status="crashed"))
    assert command("compare", *files, "--fail-if-slower", "10%")[0] == 1


def test_the_mean_trips_the_gate_where_no_single_case_can(runs):
    def sweep(time):
        noise = (0.7, 0.85, 1, 1.2, 1.4)
        return [
            fft(size, time * noise[(size + at) % 5] * JITTER[at], round=at)
            for size in range(2, 22)
            for at in range(5)
        ]

    comparison = clbench.compare(*runs(sweep(1), sweep(1.3)), fail_if_slower="10%")
    assert set(comparison.cases["verdict"]) == {"unclear"}
    assert comparison.gate_failures == ("the geometric mean of builtin takes 30% longer",)


def test_the_gate_passes_and_says_what_it_could_have_seen(runs):
    files = runs(steady(1), steady(1.08, error=1.9e-6))
    status, out, _ = command("compare", *files, "--fail-if-slower", "10%")
    assert status == 0
    assert "could have seen is 10% of a whole backend" in out
    files = runs(rounds([1, 2, 4]), rounds([1, 2, 4]))
    assert "is 747% of a whole" in command("compare", *files, "--fail-if-slower", "10%")[1]


def test_the_gate_refuses_what_it_cannot_judge(runs):
    files = runs(steady(1), rounds([1, 1]))
    assert "run new has 2" in refusal("compare", *files, "--fail-if-slower", "10%")
    for threshold in ("10", "0.1", "-5%", "nan%", "ten"):
        assert "like 10%" in refusal("compare", *files, f"--fail-if-slower={threshold}")
    files = runs(steady(1), [])
    assert "new.jsonl" in refusal("compare", files[0], *files, "--fail-if-slower", "10%")


def test_an_export_keeps_its_rounds(runs, tmp_path):
    files = runs(steady(1), steady(1.2))
    clbench.export(*files, output=tmp_path / "both.csv")
    pd.testing.assert_frame_equal(
        clbench.compare(tmp_path / "both.csv").cases, clbench.compare(*files).cases
    )
