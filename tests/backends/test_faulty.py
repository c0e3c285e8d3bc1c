"""Backends that are wrong on purpose, in OpenCL and on the host."""

import pytest
from fft_cases import fft_case, quick_bench, run_fft

import clbench
from clbench.measure.host import host_info

# Each fault is a statement on `x`, the input, `y`, the right output, `old`, what the target
# holds now, and `call`, which counts from 1.
FAULTS = {
    "one_percent_off": ("y[77_777] *= 1.01", "relative error 0.01 is above"),
    "one_unwritten": ("y[-1, -1] = old[-1, -1]", "never written"),
    "does_nothing": ("y = old", "never written"),
    "right_only_once": ("y = y if call == 1 else old", "after timing"),
    "swaps_two": ("y[[0, 64]] = y[[64, 0]]", "relative error"),
    "scales": ("y /= 4", "relative error 0.75"),
    "spoils_input": ("x[5, 1] = 0", "changed its input"),
}
TEMPLATE = """
import itertools
from scipy import fft

memory = {memory!r}

def plan(problem, source, target):
    calls = itertools.count(1)

    def execute():
        call = next(calls)
        x, old = (a.copy() if memory == "host" else a.get() for a in (source, target))
        y = fft.fft(x)
        {fault}
        for array, data in ((source, x), (target, y)):
            array.__setitem__(..., data) if memory == "host" else array.set(data)

    return execute
"""


def write_backend(folder, name, memory, statement):
    (path := folder / f"{name}.py").write_text(TEMPLATE.format(memory=memory, fault=statement))
    return str(path)


@pytest.mark.parametrize("memory", ["opencl", "host"])
@pytest.mark.parametrize("name", FAULTS)
def test_each_fault_is_wrong(tmp_path, device, memory, name):
    statement, words = FAULTS[name]
    plugins = {name: write_backend(tmp_path, name, memory, statement)}
    where = (host_info(),) if memory == "host" else (device.info, device)
    record = quick_bench(*where, plugins=plugins).run(fft_case(name, (4,), 100_000))
    assert (record.status, record.samples) == ("wrong", ())
    assert words in record.message


@pytest.mark.slow
def test_a_wrong_backend_fails_the_command_and_has_no_speed(tmp_path):
    files = [
        write_backend(tmp_path, "sound", "opencl", "pass"),
        write_backend(tmp_path, "sound_on_host", "host", "pass"),
        write_backend(tmp_path, "faulty", "opencl", "y[77] *= 1.01"),
    ]
    done = run_fft(tmp_path, "--sizes", "4", "--batch", "1000", "--backend", ",".join(files))
    rows = clbench.load(tmp_path / "out.jsonl").set_index("backend")
    assert done.returncode == 1
    assert dict(rows.status) == {"sound": "ok", "sound_on_host": "ok", "faulty": "wrong"}
    assert rows.error["faulty"] == pytest.approx(0.01, rel=1e-3)
    assert rows.loc["faulty", ["time_s", "gflops", "gbps"]].isna().all()


@pytest.mark.parametrize(
    ("body", "changes", "words"),
    [
        ("functools.cache(lambda: fft.fft(source))", {}, "after timing"),
        ("lambda: fft.fft(source)[:-1]", {}, "the output is (22, 16) complex64"),
        ("lambda: None", {"placement": "in"}, "relative error"),
        ("lambda: fft.fft(source.astype('c8')).astype('c16')", {"precision": "double"}, "1e-13"),
    ],
)
def test_faults_of_a_library_that_returns_its_output(tmp_path, body, changes, words):
    (tmp_path / "mine.py").write_text(
        "import functools\nfrom scipy import fft\nmemory = 'host'\n"
        f"def plan(problem, source, target): return {body}"
    )
    bench = quick_bench(host_info(), plugins={"mine": str(tmp_path / "mine.py")})
    record = bench.run(fft_case("mine", **changes))
    assert record.status == "wrong"
    assert words in record.message


@pytest.mark.parametrize("memory", ["opencl", "host"])
def test_one_bin_of_a_million_that_is_half_a_percent_off_is_wrong(tmp_path, device, memory):
    plugins = {"mine": write_backend(tmp_path, "mine", memory, "y[0, 12345] *= 1.005")}
    where = (host_info(),) if memory == "host" else (device.info, device)
    record = quick_bench(*where, plugins=plugins).run(fft_case("mine", (2**20,), 1))
    assert record.status == "wrong" and "an element is off" in record.message
    assert record.error < 1e-5
    assert record.max_error == pytest.approx(2**10 * record.error, rel=0.01)
