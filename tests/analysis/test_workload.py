"""The verdict on a workload, from made-up results whose sums can be done in the head."""

import sys
from dataclasses import replace

import pytest
from made_up import command, fft, refusal, write
from sweeping import finish, start

from clbench.analysis.workload.verdict import judge
from clbench.api.options.workload.options import WorkloadOptions
from clbench.results.load import results_of

STREAM = """
period_s = 0.5
[[job]]
name = "stream"
sizes = 1000
rate = 4e7
[[job]]
name = "frames"
sizes = 64
calls = 10
"""
TRACED = """
[program]
seconds = 100
{program}
[[job]]
sizes = 64
calls = 1000
traced.function = "{library}.fft.fft"
traced.seconds = 70
{job}
"""


@pytest.fixture(autouse=True)
def in_a_folder_at_80_columns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")


@pytest.fixture
def verdict_on(tmp_path):
    """The verdict, and its text on one line, for a workload and the records of each machine."""

    def run(text, *more, **machines):
        (work := tmp_path / "work.toml").write_text(text)
        files = [
            write(tmp_path / f"{name}.jsonl", records, kind="gpu" if name == "gpu" else "cpu")
            for name, records in machines.items()
        ]
        status, out, err = command("workload", work, "--results", *files, *more)
        assert status == 0, err
        assert max(map(len, out.splitlines())) <= 80
        workload = WorkloadOptions.from_keywords({"files": work}).workload
        return judge(workload, results_of(files)), " ".join(out.split())

    return run


def both(backend, time, copies=0.0, **fields):
    """The stream takes 200 executions of 100 transforms in a period, and the frames 10."""
    fields |= {"phases": {"plan": 1.0}, "total_samples": (time + copies,)}
    return [fft(1000, time, backend, **fields), fft(64, time, backend, batch=1, **fields)]


def test_the_whole_workload_across_machines(verdict_on):
    gpu = both("builtin", 1e-4, 3e-3, readings={"energy_j": 0.1})
    cpu = both("fftw", 1e-3, device="CPU") + both("scipy", 2e-3, device="CPU")
    verdict, text = verdict_on(STREAM, "--price", "gpu=36,CPU=3.6,tpu=1", gpu=gpu, cpu=cpu)
    assert [one.entrant.library for one in verdict.totals] == ["fftw", "scipy", "builtin"]
    assert [one.of("total_s") for one in verdict.totals] == pytest.approx([0.21, 0.42, 0.651])
    assert "builtin GPU 21 ms 651 ms 2.65 s 23.8x 0.768x 21 J" in text and "GPU 6.51" in text
    assert "stream 200 200 ms 95%" in text
    assert "Fastest with transfers: fftw on CPU, 210 ms, 2.00x as fast as scipy on CPU." in text
    assert "stay on the device: builtin on GPU, 21 ms" in text
    assert "It keeps up, with a headroom of 2.38x" in text
    assert "Cheapest that keeps up: fftw on CPU, 0.210 for 1,000 periods" in text
    assert "No device matches 'tpu' of --price" in text


def test_falling_behind(verdict_on):
    _, text = verdict_on(STREAM, gpu=both("builtin", 1e-4, 4.9e-3))
    assert "It does not keep up: it would have to be 2.10x as fast. Without transfers" in text


@pytest.mark.parametrize(
    ("status", "said"),
    [("wrong", "is wrong on"), ("unsupported", "cannot run"), ("crashed", "failed on")],
)
def test_one_job_rules_a_library_out(verdict_on, status, said):
    quick = [fft(1000, 1e-9, "vkfft"), fft(64, 1e-9, "vkfft", batch=1, status=status)]
    verdict, text = verdict_on(STREAM, cpu=[*quick, *both("fftw", 1e-3), fft(1000, 1e-9, "mkl")])
    assert [one.entrant.library for one in verdict.totals] == ["fftw"]
    assert f'vkfft {said} "frames"' in text and 'mkl was not measured on "frames"' in text


def test_devices_that_split_the_jobs_count_as_one(tmp_path):
    (tmp_path / "work.toml").write_text(STREAM)
    records = [replace(one, device=f"rank {n}") for n, one in enumerate(both("fftw", 1e-3))]
    path = write(tmp_path / "run.jsonl", records, models={"rank 0": "CPU", "rank 1": "CPU"})
    assert "No library ran every job" in command("workload", "work.toml", "--results", path)[1]
    path.write_text(path.read_text().replace('"options":{}', '"options":{"mpi_split":true}'))
    assert "Fastest: fftw, 210 ms" in command("workload", "work.toml", "--results", path)[1]


def test_the_lead_is_over_another_library_than_the_second_runtime(verdict_on):
    ours = both("builtin", 1e-3) + both("builtin-cuda", 1.01e-3)
    _, text = verdict_on(STREAM, gpu=ours + both("cufft", 2e-3))
    assert "Fastest: builtin, 210 ms, 2.00x as fast as cufft." in text


def test_a_close_lead_is_called_so(verdict_on):
    assert "may be noise" in verdict_on(STREAM, cpu=both("a", 1e-3) + both("b", 1.01e-3))[1]


def drop_in(backend, time, threads=0, **fields):
    params = [(f"{backend}.call", "drop-in"), *[("host.threads", str(threads))] * bool(threads)]
    return fft(64, time, backend, batch=1, params=tuple(params), **fields)


def builtin(time=0.01, **costs):
    costs = {"start_s": 1, "warm_plan_s": 2 + time, "scipy_import_s": 0.5} | costs
    return drop_in("builtin", time, details=costs | {"least_call_s": 1e-4})


def traced(library="scipy", program="", job=""):
    return TRACED.format(library=library, program=program, job=job)


def test_a_switch_pays_its_set_up_and_keeps_what_the_calls_took_besides(verdict_on):
    records = [drop_in("scipy", 0.06, 1), drop_in("scipy", 0.04, 2), builtin(cold_build_s=5)]
    verdict, text = verdict_on(traced(), cpu=records)
    # 30 s of other work, 10 s of the calls' beyond SciPy's, and then the new calls and set-up.
    assert [(one.run_s, one.first_run_s) for one in verdict.switches] == [(53, 58), (80, 80)]
    assert "would take 53 s, and be 1.89x as fast" in text and "would be 3.33x" in text
    assert text.endswith("scipy.fft.set_global_backend(clbench.fft.scipy_backend.forced)")


def test_a_numpy_program_also_imports_scipy(verdict_on):
    verdict, text = verdict_on(traced("numpy"), cpu=[fft(64, 0.06, "numpy", batch=1), builtin()])
    assert verdict.recommended.run_s == 53.5 and text.endswith("numpy.fft.fft = scipy.fft.fft")


@pytest.mark.parametrize(
    ("workload", "candidate", "said"),
    [
        (traced(), builtin(0.05), "no switch would make it 1.1x as fast"),
        (traced(), builtin(cold_build_s=60), "first run with builtin would be slower"),
        (traced(program="left_out_shapes = 30"), builtin(), "no switch would make it"),
        (traced(program="left_out_calls = 500_000"), builtin(), "no switch would make it"),
        (traced(program="threaded_s = 60"), builtin(), "several threads"),
        (traced("numpy"), builtin(), "its own numpy was not timed"),
        (traced(job="traced.switchable = false"), builtin(), "reaches none of its calls"),
        (traced(job="traced.workers = 1"), drop_in("scipy", 0.01, 2), "no switch would make it"),
        (traced(), drop_in("builtin", 0.01, status="wrong"), "builtin is wrong on"),
        (traced(), drop_in("builtin", 0, samples=(0.01, 0.02, 0.09) * 2), "may be noise"),
    ],
    ids=[
        "slow",
        "builds",
        "shapes",
        "calls",
        "threads",
        "alone",
        "kept",
        "workers",
        "wrong",
        "noisy",
    ],
)
def test_a_switch_that_could_slow_the_program_is_not_made(verdict_on, workload, candidate, said):
    verdict, text = verdict_on(workload, cpu=[drop_in("scipy", 0.06, 1), candidate])
    assert verdict.recommended is None and said in text and "import" not in text


def test_results_with_no_workload_say_what_to_do(tmp_path):
    old = write(tmp_path / "old.jsonl", [fft(8)])
    assert "WORK.toml --results" in refusal("workload", "--results", old)
    (tmp_path / "work.toml").write_text(STREAM)
    assert "none of the jobs" in refusal("workload", "work.toml", "--results", old)
    assert "--rounds is for measuring" in refusal("workload", "--results", old, "--rounds", 2)


@pytest.mark.slow
def test_the_verdict_needs_no_opencl(verdict_on):
    verdict_on(traced(), cpu=[builtin(), drop_in("scipy", 0.06, threads=1)])
    code = "import sys, clbench.cli; sys.modules['pyopencl'] = None; sys.exit(clbench.cli.main())"
    ran = finish(
        start([sys.executable, "-c", code, "workload", "work.toml", "--results", "cpu.jsonl"])
    )
    assert "Switch to builtin" in ran.out, ran.err


def test_each_variant_of_a_call_pays_for_its_own_plan_and_build(verdict_on):
    records = [drop_in("scipy", 0.06, 1), builtin(cold_build_s=5)]
    verdict, _ = verdict_on(traced(job="traced.variants = 3"), cpu=records)
    assert (verdict.recommended.run_s, verdict.recommended.first_run_s) == (57, 72)
