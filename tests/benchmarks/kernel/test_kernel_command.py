import json
from pathlib import Path

import numpy as np
import pytest

import clbench
from clbench.benchmarks.kernel.arithmetic import evaluate
from clbench.cli import main

SAXPY = """\
#ifndef SLIP
#define SLIP 0
#endif
__kernel void __attribute__((vec_type_hint(real)))
saxpy(real a, __global const real *x, __global real *y, uint n)
{
    const size_t i = get_global_id(0);
#if SLIP == 2
    no_such_name;
#elif SLIP == 3
    *(__global volatile real *)(8 * i + n) = a;
#endif
    if (i < n - SLIP)
        y[i] += a * x[i];
}
"""
ARGUMENTS = ["--arg", "real=3", "--arg", "in:real", "--arg", "inout:real", "--arg", "uint=n"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("saxpy.cl").write_text(SAXPY)
    Path("right.py").write_text("def saxpy(first, second, a):\n    return a * first + second\n")


def kernel(*words):
    status = main(["kernel", *words, "-o", "run.jsonl", "--no-peaks", "--time-budget", "0.001"])
    return status, clbench.load("run.jsonl") if Path("run.jsonl").exists() else None


@pytest.mark.slow
def test_right_wrong_unbuildable_and_crashing_kernels_cost_a_row_each(capfd, tmp_path):
    status, rows = kernel(
        str(tmp_path / "saxpy.cl"),
        *ARGUMENTS,
        *("--sizes", "1000", "--local", "64", "--global", "roundup(n,l)", "-D", "SLIP=3,1,2,0"),
        *("--device", "cpu"),  # where a wild write is sure to fault
        *("--flops", "2*n", "--check", f"{tmp_path / 'right.py'}:saxpy"),
    )
    crashing, wrong, unbuildable, right = (
        rows[rows.params == f"SLIP={slip} local=64"].iloc[0] for slip in (3, 1, 2, 0)
    )
    assert status == 1
    assert crashing.status == "crashed"
    assert (wrong.status, unbuildable.status, right.status) == ("wrong", "error", "ok")
    assert "saxpy.cl:9" in unbuildable.message
    assert "no_such_name" in capfd.readouterr().out
    assert right.gflops * right.time_s * 1e9 == pytest.approx(2000)
    assert right.gbps * right.time_s * 1e9 == pytest.approx(12000)
    assert "unverified" not in right.notes
    assert json.dumps(str(tmp_path))[1:-1] not in Path("run.jsonl").read_text()


def test_without_a_check_the_row_says_so_and_an_edit_stops_a_resume(capsys):
    words = ["saxpy.cl", *ARGUMENTS, "--sizes", "1000", "--local", "8,64"]
    status, rows = kernel(*words)
    assert (status, list(rows.status)) == (0, ["ok", "unsupported"])
    assert "unverified" in rows.notes[0]
    assert "no multiple" in rows.message[1]
    Path("saxpy.cl").write_text(SAXPY.replace("+=", "-="))
    assert kernel(*words, "--resume")[0] == 2
    assert "kernel digest" in capsys.readouterr().err


def test_files_give_the_input_the_size_and_the_right_outputs():
    Path("count.cl").write_text("""
        __kernel void count(CPLX_IN(z), __global const uchar *bin, __global int *counts,
                            __global real *turned, __local cplx *tile)
        {
            const size_t x = get_global_id(0), y = get_global_id(1), i = y * 6 + x;
            tile[get_local_id(1) * 2 + get_local_id(0)] = CPLX_LOAD(z, i);
            turned[x * 4 + y] = tile[get_local_id(1) * 2 + get_local_id(0)].y;
            atomic_inc(counts + bin[i]);
        }""")
    z, bins = np.arange(24).reshape(4, 6) * (1 + 2j), np.arange(24) % 5
    for name, data in {"z": z, "bins": bins, "counts": np.bincount(bins), "t": z.imag.T}.items():
        np.save(name, data)
    rows = clbench.run(
        "kernel",
        "count.cl",
        arg=[
            "in:complex=z.npy",
            "in:uchar=bins.npy",
            "inout:int:5=zeros",
            "out:real:n1,n0",
            "local:complex:l",
        ],
        check=["counts.npy", "t.npy"],
        global_size="n1,n0",
        local=[(2, 2)],
        layout=["planar", "blocked"],
        no_peaks=True,
        time_budget=0.001,
    )
    assert rows[["status", "shape", "error"]].to_numpy().tolist() == [["ok", "4x6", 0]] * 2


@pytest.mark.slow
def test_the_example_runs_in_every_layout_and_precision():
    status, rows = kernel(
        *("--sizes", "1001", "--local", "32", "-D", "STEPS=3"),
        *("--layout", "interleaved,planar,blocked", "--precision", "single,double"),
    )
    assert (status, list(rows.status)) == (0, ["ok"] * 6)
    assert rows.error.between(1e-18, 1e-7).all()


@pytest.mark.slow
def test_several_files_a_numpy_function_and_an_unwritten_element():
    Path("a.cl").write_text(
        "int both(int a, int b) { return a & b; } __kernel void other(int a) {}"
    )
    Path("b.cl").write_text("""
        __kernel void k(__global int *out, __global const int *a, __global const int *b)
        { int i = get_global_id(0); if (i != SKIP) out[i] = both(a[i], b[i]); }""")
    _, rows = kernel(
        *("a.cl", "b.cl", "--name", "k", "--sizes", "64", "-DSKIP=-1,9", "--no-prelude"),
        *("--arg", "out:int", "--arg", "in:int", "--arg", "in:int", "--check", "np.bitwise_and"),
    )
    assert list(rows.status) == ["ok", "wrong"]
    assert "element 9" in rows.message[1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "message"),
    [
        (ARGUMENTS[:-2], "takes 4 arguments, and 3 were given"),
        ([*ARGUMENTS[:-1], "float=n"], "argument 4 of saxpy is `uint n`: a scalar of type float"),
        ([*ARGUMENTS, "--name", "daxpy"], "no kernel 'daxpy': choose from saxpy"),
        ([*ARGUMENTS, "--check", "numpy.sum"], "the check gives 1 values for inout:real"),
    ],
)
def test_what_only_the_driver_can_tell_is_named_in_the_row(words, message):
    status, rows = kernel("saxpy.cl", *words, "--sizes", "64")
    assert status == 1
    assert message in rows.message[0]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["missing.cl"], "cannot read 'missing.cl'"),
        (["ten.npy"], "is not text"),
        (["--arg", "in:float3"], "unknown type 'float3'"),
        (["--arg", "5"], "write TYPE=VALUE"),
        (["--arg", "uchar=n"], "4194304 does not fit the type uchar"),
        (["--arg", "in:float:n/3"], "whole number"),
        (["--arg", "local:float"], "needs a length"),
        (["--arg", "in:int=ten.npy"], "holds float64, which cannot become int"),
        (["--arg", "in:real=ten.npy", "--sizes", "11"], "the file has 10 values"),
        (["--arg", "in:real=saxpy.cl"], "no .npy file"),
        (["--arg", "out:real", "--check", "ten.npy"], "gives 10 values"),
        (["--arg", "out:real", "--check", "right.py:daxpy"], "no function 'daxpy'"),
        (["--arg", "out:real", "--check", "gone.py"], "cannot load"),
        (["--check", "ten.npy"], "nothing to check"),
        (["--flops", "open('made', 'w')"], "use only numbers"),
        (["--flops", "9^9^9^9"], "too large"),
        (["--bytes", "8*m"], "m is unknown"),
        (["--local", "8x8"], "as many as --local"),
        (["-D", "2X=1"], "cannot be defined"),
        (["-D", "X=(1"], "brackets"),
    ],
)
def test_bad_input_is_one_line_before_any_measuring(capsys, words, message):
    np.save("ten", np.ones(10))
    assert kernel("saxpy.cl", *words) == (2, None)
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("5*n*log2(n)", (51200,)),
        ("-2^2 + 3*2**3", (20,)),
        ("roundup(n + 1, 64), max(1, n // 4096), ceil(n/3)", (1088, 1, 342)),
        ("(2^60 + 2) / 2", (2**59 + 1,)),
        ("1-2j", (1 - 2j,)),
    ],
)
def test_arithmetic(text, values):
    assert evaluate(text, {"n": 1024}) == values


@pytest.mark.parametrize(
    "text",
    ["", "n.real", "1/0", "log2(0)", "[1]", "'a'*9", "1e999", "2n", "-" * 399 + "x", "min()"],
)
def test_anything_else_is_refused(text):
    with pytest.raises(clbench.InputError, match="cannot work out"):
        evaluate(text, {"n": 1024})
