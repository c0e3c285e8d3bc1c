"""Real jobs of `fft --distributed`. Each holds many cases, as starting ranks is what takes time."""

import json
import shutil
import sys
from ctypes.util import find_library
from pathlib import Path

import pytest
from made_up import refusal
from sweeping import CLBENCH, environment, finish, records, start

import clbench
from clbench.backends import registry

ROWS, PROGRAM = (str(Path(__file__).with_name(name)) for name in ("rows.py", "program.py"))
KINDS = ["--transform", "c2c,r2c,c2r", "--direction", "forward,inverse"]
BOTH = ["--layout", "interleaved,planar", "--precision", "single,double"]


def rank(sizes, *more, backend=ROWS, **faults):
    """`die=16` makes this rank's test backend die at length 16."""
    planned = json.dumps({str(n): kind.replace("_", " ") for kind, n in faults.items()})
    words = ["fft", "--sizes", sizes, "--backend", backend, "--distributed", *more]
    quick = ["--device", "cpu", "--time-budget", "0.001", "-o", "run.jsonl"]
    return ["env", f"FAULTS={planned}", *CLBENCH, *words, *quick]


def statuses():
    return [(record.case.shape_text, record.status) for record in records()]


@pytest.mark.slow
def test_host_backends_by_pencils(mpiexec):
    words = rank("5x7x9", "pencil", *KINDS, backend=f"numpy,{ROWS}")
    ran = finish(mpiexec(*[words] * 4))
    frame = clbench.load("run.jsonl")
    assert ran.status == 0 and len(frame) == 8 and set(frame["status"]) == {"ok"}
    assert set(frame["grid"]) == {"2x2"} and set(frame["ranks"]) == {4}
    assert frame["error"].between(1e-8, 5e-7).all() and not any(frame["host"])
    shares = frame[["transform_pct", "packing_pct", "staging_pct", "exchange_pct"]]
    assert shares.sum(axis=1).tolist() == pytest.approx([100] * 8)
    assert "exchange" in ran.out and ran.err.count("[8/8]") == 1


@pytest.mark.slow
def test_faults_on_one_rank_each_cost_a_row(mpiexec):
    faults = {"sign": 12, "swap": 14, "element": 400, "unwritten": 16, "error": 18, "die": 20}
    sizes = "8x12 8x14 400x512 16x8 8x18 8x20 8x22 1x8 1016576x1016576"
    ran = finish(mpiexec(rank(sizes), rank(sizes, **faults, slow=22)))
    said = [f"{record.status}: {record.message}" for record in records()]
    starts = [
        *["wrong: relative error"] * 2,
        "wrong: an element is off",
        "wrong: on rank 1, a value is not finite",
        "error: on rank 1",
        "crashed: on rank 1",
        "ok",
        "unsupported: 2 ranks are too many",
        "unsupported: needs",
    ]
    assert [text[: len(start)] for text, start in zip(said, starts, strict=True)] == starts
    assert ran.status == 1 and "aborted" not in ran.err
    assert min(records()[6].samples) > 0.02  # the slowest rank sets the time


@pytest.mark.parametrize(
    ("faulty", "fault", "status", "said"),
    [
        pytest.param(1, "die", None, "a rank died in rows 8x16", marks=pytest.mark.slow),
        *(
            pytest.param(*case, marks=pytest.mark.exhaustive)
            for case in [
                (0, "die", None, "a rank died in rows 8x16"),
                (0, "freeze", None, "rank 0 hangs in rows 8x16"),
                (1, "freeze", "timeout", "gave no sign of life"),
                (1, "hang", "timeout", "no result within 3 s"),
                (1, "error", "error", "RuntimeError: OUT_OF_RESOURCES"),
            ]
        ),
    ],
)
def test_a_lost_rank_ends_the_job_which_resumes(mpiexec, faulty, fault, status, said):
    words = "8x8 8x16 8x32", "--timeout", "3"
    ranks = [rank(*words, **{f"late_{fault}": 16} if at == faulty else {}) for at in range(2)]
    ran = finish(mpiexec(*ranks))
    assert ran.status != 0 and said in ran.err and "--resume" in ran.err
    assert not (status and "a rank died" in ran.err)
    assert statuses() == [("8x8", "ok"), *[("8x16", status)] * bool(status)]
    finish(mpiexec(*[rank(*words, "--resume")] * 2))
    assert statuses() == [("8x8", "ok"), ("8x16", status or "ok"), ("8x32", "ok")]


@pytest.mark.parametrize(
    ("ranks", "cases"),
    [
        pytest.param(2, [[(6, 4, 5), "float32", "planar", "slab"]], marks=pytest.mark.slow),
        *(
            pytest.param(ranks, [case], marks=pytest.mark.exhaustive)
            for ranks, *case in [
                (3, (10, 7), "complex128", "planar", "slab"),
                (3, (7, 9), "float32", "interleaved", "slab"),
                (2, (37, 41, 3), "complex64", "interleaved", "slab"),
                (4, (5, 7, 9), "float64", "interleaved", "pencil"),
                (6, (7, 8, 6), "complex64", "planar", "pencil"),
            ]
        ),
    ],
)
def test_the_plan_from_python(mpiexec, ranks, cases):
    program = [sys.executable, "-m", "mpi4py", PROGRAM, *map(json.dumps, cases)]
    ran = finish(mpiexec(*[program] * ranks), 600)
    assert (ran.status, ran.out.count("right")) == (0, ranks), ran.err


@pytest.mark.exhaustive
@pytest.mark.parametrize(("ranks", "kind"), [(1, "slab"), (3, "slab"), (4, "pencil")])
@pytest.mark.parametrize("backend", ["builtin", "vkfft", "clfft", "fftw", "mkl", "ducc", "scipy"])
def test_every_backend(mpiexec, require, backend, ranks, kind):
    require(not registry.get(backend).missing(), backend)
    sizes = "10x8x6" + " 10x14" * (kind == "slab")
    ran = finish(mpiexec(*[rank(sizes, kind, *KINDS, *BOTH, backend=backend)] * ranks), 1800)
    assert ran.status == 0, ran.err
    assert all(one.status == "ok" or "planar" in one.message for one in records())


@pytest.mark.exhaustive
def test_parcels_through_pinned_memory_and_the_estimate_of_memory(mpiexec):
    words = rank("130x128x128", "--family", "cpu,gpu", "--layout", "planar", backend="builtin")
    assert finish(mpiexec(words, words), 600).status == 0
    direct, staged = clbench.load("run.jsonl").itertuples()
    assert json.loads(staged.details)["parcels"][0] > 1
    assert direct.packing_pct == staged.packing_pct == 0
    portion = 65 * 128 * 128 * 8
    assert 2 * portion < direct.rank_bytes < 3.2 * portion


@pytest.mark.slow
def test_fftw_mpi_gives_the_same_order_under_open_mpi(require, tmp_path, monkeypatch):
    require(shutil.which("mpiexec.openmpi") and find_library("fftw3_mpi"), "FFTW for Open MPI")
    monkeypatch.chdir(tmp_path)
    # FFTW leaves the last of three ranks nothing of a side of 4.
    words = rank("4x5x6 7x9", *KINDS, "--precision", "double", backend="fftw-mpi")
    launcher = ["mpiexec.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "3"]
    ran = finish(start([*launcher, *words], env=environment(MPI4PY_LIBMPI="libmpi.so.40")))
    assert ran.status == 0 and [status for _, status in statuses()] == ["ok"] * 8, ran.err


@pytest.mark.slow
def test_a_run_is_repeated_on_other_ranks(mpiexec):
    assert finish(mpiexec(rank("8x6x4", "slab,pencil", backend="scipy"))).status == 0
    assert "add --mpi" in refusal("rerun", "run.jsonl", "-o", "again.jsonl")
    again = [*CLBENCH, "rerun", "run.jsonl", "--mpi", "-o", "again.jsonl"]
    ran = finish(mpiexec(again, again))
    assert ran.status == 0, ran.err
    first, second = (clbench.load(name) for name in ("run.jsonl", "again.jsonl"))
    assert list(second["status"]) == ["ok", "ok"]
    assert {*second["params"]} == {*first["params"].str.replace("ranks=1", "ranks=2")}


@pytest.mark.exhaustive
def test_fftw_for_another_mpi_is_refused(mpiexec, require):
    require(shutil.which("mpiexec.openmpi") and find_library("fftw3_mpi"), "FFTW for Open MPI")
    ran = finish(mpiexec(rank("8x8", backend="fftw-mpi")))
    assert ran.status == 2 and "another MPI than mpi4py's, which is MPICH" in ran.err


@pytest.mark.exhaustive
def test_the_program_in_the_docs(mpiexec):
    page = (Path(__file__).parents[2] / "docs" / "distributed.md").read_text("utf-8")
    program = [sys.executable, "-m", "mpi4py", "-c", page.split("```python")[1].split("```")[0]]
    assert finish(mpiexec(program, program)).status == 0


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--distributed", "cube"], "choose from slab, pencil"),
        (["--distributed", "--sustain", "1"], "not allowed with argument --sustain"),
    ],
)
def test_bad_options_are_refused_before_mpi_starts(words, said):
    assert said in refusal("fft", "--sizes", "8x8", *words)
