"""`clbench trace` on real programs, each in a process of its own."""

import importlib.util
import os
import signal
import sys
import textwrap
import tomllib
from pathlib import Path

import pytest
from made_up import refusal
from sweeping import CLBENCH, cli, finish, in_empty_folder, start, wait_for  # noqa: F401

from clbench.api.options.workload.options import WorkloadOptions
from clbench.tracing import recorder

ONE_CALL = "import numpy as np; np.fft.fft(np.ones(8))\n"
FAKE_CUPY = {
    "__init__": """
        import numpy
        waits, capturing = [], False
        class ndarray(numpy.ndarray): pass
        class cuda:
            get_current_stream = staticmethod(lambda: cuda)
            is_capturing = staticmethod(lambda: capturing)
            synchronize = staticmethod(lambda: waits.append(capturing))
        from cupy import fft
    """,
    "fft": "import numpy\ndef rfft(a, n=None, axis=-1): return numpy.fft.rfft(a, n, axis)",
}


def write(code, name="program.py"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(textwrap.dedent(code).lstrip("\n"), "utf-8")


def written():
    WorkloadOptions.from_keywords({"files": "workload.toml"}).workload  # noqa: B018 - it must load
    return tomllib.loads(Path("workload.toml").read_text("utf-8"))


def counts():
    return {(j["traced"]["function"], j["sizes"]): j["calls"] for j in written()["job"]}


@pytest.fixture
def trace(cli, monkeypatch):  # noqa: F811
    monkeypatch.setenv("PYTHONPATH", str(Path(recorder.__file__).parents[2]))
    monkeypatch.setenv("COLUMNS", "80")

    def run(code, *arguments):
        write(code)
        ran = cli("trace", "program.py", *arguments)
        return ran._replace(err=" ".join(ran.err.split()))

    return run


def test_every_way_of_importing_is_seen_and_a_nested_call_counts_once(trace):
    ran = trace("""
        import importlib, pickle, threading
        from numpy.fft import *
        from numpy.fft import rfft as renamed
        import numpy as np
        fft(np.ones(3)), renamed([1, 2, 3, 4]), np.fft.fft2(np.ones((5, 5)))
        importlib.import_module("scipy.fft").dct(x=np.ones(6))
        from scipy import fft as sp
        assert pickle.loads(pickle.dumps(sp.fft)) is sp.fft and sp.fft.__name__ == "fft"
        work = lambda: [np.fft.ifft(np.ones(7)) for _ in range(500)]
        for _ in range(4):
            threading.Thread(target=work).start()
    """)
    assert ran.status == 0, ran.err
    assert counts() == {
        ("numpy.fft.fft", "3"): 1,
        ("numpy.fft.rfft", "4"): 1,
        ("numpy.fft.fft2", "5x5"): 1,
        ("scipy.fft.dct", "6"): 1,
        ("numpy.fft.ifft", "7"): 2000,
    }
    assert "Its 2,004 FFT calls" in ran.err and "program.py:9" in ran.err
    assert written()["program"]["threaded_s"] > 0


@pytest.mark.slow
def test_a_call_inside_a_library_is_charged_to_the_programs_line(trace):
    trace("""
        import numpy as np
        from scipy import signal
        signal.fftconvolve(np.ones(1000, "f4"), np.ones(25, "f4"))
    """)
    jobs = written()["job"]
    assert {job["traced"].get("given") for job in jobs} == {"1000", "25", None}
    assert {job["transform"] for job in jobs} == {"r2c", "c2r"}
    for job in jobs:
        assert (job["sizes"], job["precision"]) == ("1024", "single")
        assert job["traced"]["lines"] == ["program.py:3 (fftconvolve)"]


@pytest.mark.parametrize("words", [["folder/one.py"], ["-m", "folder.one"], ["folder"]])
def test_the_program_finds_what_python_would_give_it(cli, words):  # noqa: F811
    code = """
        import sys
        print(sys.argv, sys.path, sorted(globals()), __name__, __file__, __package__)
        print(list(sys.modules.keys() & {"numpy", "scipy", "clbench", "lazy_loader"}))
        sys.exit(3)
    """
    write(code, "folder/one.py"), write(code, "folder/__main__.py")
    words = [*words, "-o", "x", "--Help", "-h", "a,", "b", "--", "-m", "", "--overwrite"]
    ran, plain = cli("trace", *words), finish(start([sys.executable, *words], env=os.environ))
    assert (ran.status, ran.out) == (3, plain.out) and ran.out.endswith("[]\n")
    assert "No FFT call was seen" in ran.err and not Path("workload.toml").exists()


def test_an_exception_is_shown_as_python_shows_it(cli):  # noqa: F811
    write(ONE_CALL + "np.fft.fft(np.ones(8), n=0)")
    ran, plain = cli("trace", "program.py"), finish(start([sys.executable, "program.py"]))
    assert ran.status == 1 and ran.err.startswith(plain.err)
    assert counts() == {("numpy.fft.fft", "8"): 1}


@pytest.mark.parametrize(("end", "status"), [("os._exit(7)", 7), ("os.kill(os.getpid(), 9)", 137)])
def test_the_calls_outlast_any_end(trace, end, status):
    assert trace(f"{ONE_CALL}import os; {end}").status == status
    assert written()["program"]["status"] == status and counts() == {("numpy.fft.fft", "8"): 1}


@pytest.mark.slow
@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_program_keeps_its_trace(send, number):
    # A shell's background job, which the tests may be, hands down an ignored SIGINT.
    heeds = "import signal, time; signal.signal(signal.SIGINT, signal.default_int_handler)"
    write(f"{ONE_CALL}{heeds}; open('ready', 'w'); time.sleep(60)")
    process = start([*CLBENCH, "trace", "program.py"], start_new_session=True)
    wait_for(Path("ready").exists)
    send(process.pid, number)
    assert finish(process).status == 128 + number
    assert counts() == {("numpy.fft.fft", "8"): 1}


@pytest.mark.parametrize("method", ["fork", pytest.param("spawn", marks=pytest.mark.slow)])
def test_child_processes_work_and_are_named_as_unseen(trace, method):
    ran = trace(f"""
        import multiprocessing, numpy as np
        if __name__ == "__main__":
            np.fft.fft(np.ones(8))
            with multiprocessing.get_context("{method}").Pool(1) as pool:
                print(pool.map(np.fft.fft, [np.ones(2)])[0].real)
    """)
    assert ran.out == "[2. 0.]\n" and "Not seen: any transforms in child processes" in ran.err
    assert counts() == {("numpy.fft.fft", "8"): 1}


def test_thousands_of_shapes_give_a_small_workload(trace):
    ran = trace("""
        import numpy as np
        for n in range(1, 2001):
            np.fft.rfft(np.ones(n))
        for _ in range(20):
            np.fft.fft(np.ones(2**17))
    """)
    jobs, program = written()["job"], written()["program"]
    assert jobs[0]["sizes"] == "131072" and len(jobs) <= 100
    assert program["left_out_shapes"] == program["left_out_calls"] == 2001 - len(jobs)
    assert f"It leaves out {2001 - len(jobs):,} more, with " in ran.err


def test_a_call_that_scipy_could_not_take_keeps_its_function_from_any_switch(trace):
    ran = trace("""
        import numpy as np, weakref
        x = np.ones(8)
        np.fft.fft(a=x), np.fft.fft(x, 16), np.fft.rfft(x), np.fft.ifft(np.ones((0, 4)))
        alive = weakref.ref(x)
        del x
        assert alive() is None
    """)
    assert ran.status == 0 and "Not in the workload: 1 call of numpy.fft.ifft" in ran.err
    found = {(j["traced"]["function"], j["traced"].get("switchable")) for j in written()["job"]}
    assert found == {("numpy.fft.fft", False), ("numpy.fft.rfft", None)}


def test_a_card_is_waited_for_only_now_and_then_and_never_in_a_capture(trace):
    for name, code in FAKE_CUPY.items():
        write(code, f"cupy/{name}.py")
    ran = trace("""
        import cupy, numpy
        x = numpy.ones((3, 8)).view(cupy.ndarray)
        for number in range(1000):
            cupy.capturing = number == 4
            cupy.fft.rfft(x)
        print(len(cupy.waits), any(cupy.waits))
    """)
    assert ran.out == "20 False\n"  # before and after calls 0, 1, 2, 8, 16, ... 512
    (job,) = written()["job"]
    assert (job["calls"], job["batch"], job["traced"]["on_device"]) == (1000, 3, True)


@pytest.mark.slow
def test_clbenchs_own_functions_are_seen_and_its_checks_are_not(trace):
    ran = trace("""
        import numpy as np, scipy.fft, clbench
        from clbench.fft import fftconvolve
        device = clbench.open_device()
        clbench.fft.fft(clbench.to_device(device, np.ones((2, 1009), "c8")))
        fftconvolve(np.ones((3, 64), "f4"), np.ones((1, 5), "f4"), "same")
        clbench.fft.Plan(device, (521,), "c8")
    """)
    assert counts() == {("clbench.fft.fft", "1009"): 1, ("clbench.fft.fftconvolve", "64"): 1}
    assert "clbench.fft.Plan" in ran.err


@pytest.mark.slow
@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="needs torch")
def test_torch_with_its_gradients_and_compilers(trace):
    ran = trace("""
        import torch
        def power(x):
            return torch.fft.rfft(x, dim=0).abs().sum()
        x = torch.ones(16, 3, requires_grad=True)
        power(x).backward()
        print(torch.jit.script(power)(x).item())
        print(torch.compile(power, backend="eager", fullgraph=True)(x).item())
    """)
    assert ran.out == "48.0\n48.0\n", ran.err
    (job,) = written()["job"]
    assert (job["sizes"], job["axes"], job["precision"]) == ("16x3", [0], "single")


def test_mistakes_are_refused_before_the_program_runs():
    write("open('ran', 'w')"), write("# mine", "workload.toml")
    assert "--overwrite" in refusal("trace", "program.py")
    assert "end it in .toml" in refusal("trace", "-o", "program.py", "program.py")
    assert "cannot write" in refusal("trace", "-o", "no/folder.toml", "program.py")
    assert "no script" in refusal("trace", "absent.py")
    assert "leave out 'python'" in refusal("trace", "python", "program.py")
    assert "name the program" in refusal("trace", "-m")
    assert not Path("ran").exists() and Path("workload.toml").read_text() == "# mine"


def test_calls_that_differ_only_in_their_norm_are_variants_of_one_job(trace):
    trace(f"{ONE_CALL}np.fft.fft(np.ones(8)); np.fft.fft(np.ones(8), norm='ortho')")
    (job,) = written()["job"]
    assert (job["calls"], job["traced"]["variants"]) == (3, 2)
