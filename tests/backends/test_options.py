"""`--threads` and `--option`."""

import json
import os
import subprocess
import sys

import pytest
from fft_cases import fft_case, quick_bench
from sweeping import environment, records, run_here

import clbench
from clbench.backends import trials
from clbench.backends.protocol import Planned
from clbench.backends.registry import resolve
from clbench.measure.host import host_info, usable_cores

QUICK = {"sizes": 8, "batch": 2, "device": "cpu", "time_budget": 0.001, "no_peaks": True}
LIMITS = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OMP_THREAD_LIMIT", "DUCC0_NUM_THREADS"], "1"),
    **dict.fromkeys(["MKL_NUM_THREADS", "KMP_ALL_THREADS"], "1"),
    "MKL_DOMAIN_NUM_THREADS": "MKL_DOMAIN_FFT=1",
    "MKL_THREADING_LAYER": "sequential",
    "OMP_PROC_BIND": "true",
}
# Prints each library's threads, and the share of its work that other threads did. Those whose
# idle threads spin come last.
SHARES = """
import json, time
import numpy as np
from clbench.backends import registry
from clbench.benchmarks.fft.benchmark import problem_of
from clbench.measure.host import host_info
from clbench.measure.settings import Settings
from clbench.results.case import Case

names = "scipy", "ducc", "fftw", "mkl"
for name in names:
    registry.get(name).load()
found = {}
for name in names:
    kind = "c2c", "forward", "single", "interleaved", "out"
    case = Case("fft", "fft", name, (1024,), 512, *kind, (("fftw.effort", "estimate"),))
    problem = problem_of(case, 512, Settings())
    plan = registry.get(name).plan(problem, *np.ones((2, 512, 1024), "c8"))
    every, own = time.process_time(), time.thread_time()
    for _ in range(30):
        plan.execute()
    share = 1 - (time.thread_time() - own) / (time.process_time() - every)
    found[name] = plan.details["threads"], share
plan.release()
every = time.process_time()
time.sleep(0.15)
print(json.dumps([found, time.process_time() - every]))
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def cases(**options):
    frame = clbench.run("fft", dry_run=True, progress=False, **QUICK, **options)
    return list(zip(frame["backend"], frame["params"], strict=True))


def test_threads_multiply_the_host_libraries_only():
    assert cases(backend="builtin,scipy", threads=["auto", 1, 3]) == [
        ("builtin", ""),
        *(("scipy", params) for params in ("", "host.threads=1", "host.threads=3")),
    ]


def test_threads_with_no_host_library_are_refused():
    with pytest.raises(clbench.InputError, match="--threads would have no effect"):
        cases(backend="builtin", threads=1)


@pytest.mark.parametrize(
    "option",
    [
        "fftw.effort=measure,patient",
        ["FFTW.Effort=measure", "fftw.effort=PATIENT"],
        "fftw.effort=measure, fftw.effort=patient,patient",
        {"fftw.effort": ["measure", "patient"]},
    ],
)
def test_an_option_multiplies_its_own_backend_and_a_default_is_no_variant(bench_for, option):
    bench_for("fftw")
    wanted = [("fftw", ""), ("fftw", "fftw.effort=patient"), ("scipy", "")]
    assert cases(backend="fftw,scipy", option=option) == wanted


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"threads": 0}, "--threads: bad value '0': give a whole number from 1 to 4096, or auto"),
        ({"option": "patient"}, "'patient': write it like fftw.effort=patient"),
        (
            {"option": "fftw.rigor=patient"},
            "choose from builtin.call, builtin-cuda.call, vkfft.tune, cufft.lto",
        ),
        ({"option": "fftw.effort=hard"}, "choose from measure, patient, exhaustive, estimate"),
        ({"option": "fftw.effort="}, "bad value ''"),
        ({"option": {"vkfft.tune": True}}, "--option: vkfft is not in this run"),
    ],
)
def test_a_bad_option_names_the_fix(options, words):
    with pytest.raises(clbench.InputError, match=words):
        cases(backend="scipy", **options)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_rows_record_their_threads_and_options_and_auto_follows_the_affinity(bench_for, capfd):
    bench_for("fftw")
    words = "fft --sizes 8 --batch 2 --backend fftw --device cpu --no-peaks -o run.jsonl"
    words += " --time-budget 0.001 --threads auto,2 --option fftw.effort=estimate"
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        ran = run_here(capfd, *words.split())
    finally:
        os.sched_setaffinity(0, cores)
    frame = clbench.load("run.jsonl").set_index("params")
    assert frame["threads"].to_dict() == {
        "fftw.effort=estimate": 1,
        "fftw.effort=estimate host.threads=2": 2,
    }
    assert ran.status == 0 and "more threads than cores: 2 on 1" in ran.out
    assert {record.details["effort"] for record in records()} == {"estimate"}


@pytest.mark.skipif(usable_cores() < 2, reason="needs two cores")
def test_the_shell_slows_no_peer_and_none_spins_after_its_case(bench_for):
    for name in ("fftw", "mkl", "ducc"):
        bench_for(name)
    printed = subprocess.check_output([sys.executable, "-c", SHARES], env=environment(**LIMITS))
    found, idle_seconds = json.loads(printed)
    assert len(found) == 4
    for name, (threads, share) in found.items():
        assert threads == usable_cores() and share > 0.1, name
    assert idle_seconds < 0.03


def test_a_plugin_keeps_the_shells_settings_and_its_row_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    (tmp_path / "threaded.py").write_text(
        "import os, numpy\n"
        "memory = 'host'\n"
        "def plan(problem, source, target):\n"
        "    assert (os.environ['OMP_NUM_THREADS'], problem.threads) == ('1', 3)\n"
        "    return lambda: numpy.fft.fft(source).astype(target.dtype)\n"
    )
    bench = quick_bench(host_info(), plugins=resolve([str(tmp_path / "threaded.py")])[1])
    ours, theirs = (bench.run(fft_case(n, **{"host.threads": "3"})) for n in ("scipy", "threaded"))
    assert any("OMP_NUM_THREADS=1" in note for note in theirs.notes)
    assert not any("OMP_NUM_THREADS" in note for note in ours.notes)


@pytest.mark.parametrize("layout", ["interleaved", "planar"])
def test_each_effort_of_fftw_has_its_own_wisdom(bench_for, tmp_path, monkeypatch, layout):
    monkeypatch.setenv("CLBENCH_CACHE_DIR", str(tmp_path))

    def cold(effort):
        record = bench_for("fftw").run(
            fft_case("fftw", (4,), 2, layout=layout, **{"fftw.effort": effort})
        )
        assert (record.status, record.details["effort"]) == ("ok", effort)
        return record.details["cold_plan"]

    efforts = ["estimate", "exhaustive", "patient", "measure"]
    assert list(map(cold, efforts)) == [True] * 4
    assert list(map(cold, efforts)) == [True, False, False, False]


def test_a_patient_search_that_was_cut_short_is_not_made_again(bench_for, tmp_path, monkeypatch):
    monkeypatch.setenv("CLBENCH_CACHE_DIR", str(tmp_path))
    case = fft_case("fftw", (360, 60), 2, **{"fftw.effort": "patient"})
    for cold in (True, False):
        record = bench_for("fftw", plan_time_limit=0.05).run(case)
        assert (record.status, record.details["cold_plan"]) == ("ok", cold)
        assert record.notes[0].startswith("planning cut short: at 0.05 s")


@pytest.mark.parametrize(
    ("build", "sets", "noted"),
    [
        ("fftw-3.3.5-sse2-avx", "sse2 avx", True),
        ("fftw-3.3.10-fma-sse2-avx-avx2-avx2_128-avx512", "sse2 avx avx2 avx2_128 avx512", False),
        ("fftw-3.3.10-neon", "neon", False),
        ("fftw-3.3.10", "none", False),
    ],
)
def test_a_row_names_the_instruction_sets_of_fftw(bench_for, monkeypatch, build, sets, noted):
    bench = bench_for("fftw")
    assert bench.run(fft_case("fftw")).details["fftw"].startswith("fftw-3.")
    monkeypatch.setattr("pyfftw._fftw_version_dict", {"32": build})
    record = bench.run(fft_case("fftw"))
    assert record.details["instruction_sets"] == sets
    assert any(note.startswith("built without AVX2") for note in record.notes) == noted


@pytest.mark.parametrize(
    ("sets", "noted"),
    [
        ("Intel(R) Architecture processors", True),
        ("Intel(R) Advanced Vector Extensions 2 (Intel(R) AVX2) enabled processors", False),
        ("Intel(R) Advanced Vector Extensions 512 (Intel(R) AVX-512)", False),
    ],
)
def test_a_row_says_when_mkl_runs_its_generic_kernels(bench_for, monkeypatch, sets, noted):
    monkeypatch.setattr("clbench.backends.mkl._instruction_sets", lambda: sets)
    record = bench_for("mkl").run(fft_case("mkl"))
    assert any(note.startswith("generic kernels") for note in record.notes) == noted


@pytest.mark.parametrize(("limit", "best"), [(60, 1), (-1, 2)])
def test_the_fastest_setting_that_builds_is_kept(monkeypatch, limit, best):
    def build(seconds):
        if not seconds:
            raise RuntimeError("refused")
        return Planned(lambda: seconds)

    monkeypatch.setattr(trials, "trial_seconds", lambda execute, finish: execute())
    plan = trials.fastest_plan(build, [2, 0, 1, 3], lambda: None, limit)
    assert plan.execute() == best
    assert any("cut short" in note for note in plan.notes) == (limit < 0)


@pytest.mark.parametrize("attribute", [False, True], ids=["CuPy 13", "CuPy 14"])
def test_cufft_loads_with_or_without_cupy_s_lazy_attribute(tmp_path, attribute):
    (cuda := tmp_path / "cupy" / "cuda").mkdir(parents=True)
    (cuda.parent / "__init__.py").write_text("from cupy import cuda")
    (cuda / "cufft.py").write_text(f"assert not {attribute}, 'libcufft was not looked for'")
    (cuda / "__init__.py").write_text("def __getattr__(name): return name" * attribute)
    program = "import sys; sys.path[:0] = sys.argv[1:]; from clbench.backends import cufft"
    subprocess.run([sys.executable, "-c", f"{program}; cufft.BACKEND.load()", tmp_path], check=True)


@pytest.mark.slow
def test_vkfft_runs_tuned(bench_for):
    record = bench_for("vkfft").run(fft_case("vkfft", **{"vkfft.tune": "on"}))
    assert record.status == "ok" and record.details["tuned"] and "tuned" in record.notes
