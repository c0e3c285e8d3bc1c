"""`fft` and `devices`, from the shell and from Python."""

import contextlib
import json
import os
import re
import subprocess
import sys
import time
from itertools import groupby
from pathlib import Path

import psutil
import pytest
from sweeping import CLBENCH, MISHAPS, environment, fft, finish, records, start

import clbench
from clbench.cli.entry import COMMANDS
from clbench.results import file


def test_fft_with_no_options_but_a_size(cli, device):
    ran = cli("fft", "--sizes", "64", "--working-set", "64KiB", "--time-budget", "0.001")
    (path,) = Path("results").iterdir()
    assert ran.status == 0 and str(path) in ran.err
    assert max(map(len, ran.out.splitlines())) <= 100 and "\x1b" not in ran.err
    frame = clbench.load(path)
    listed = clbench.devices()[device.info.index]["backends"]
    offered = [name for name in listed if name not in ("numpy", "torch", "cupy")]
    assert list(frame["backend"]) == offered and set(frame["status"]) == {"ok"}
    assert all(name in ran.out for name in offered)
    (peaks,) = file.read(path).peaks
    assert peaks.device == frame["device"][0] and peaks.copy_gbps > 0


def test_python_runs_a_command_and_returns_its_rows(capfd):
    options = {"backend": "scipy", "batch": 3, "time_budget": 0.001, "no_peaks": True}
    frame = clbench.run("fft", sizes=[8, (4, 6)], label="-a, b", progress=False, **options)
    assert list(frame["shape"]) == ["8", "4x6"] and set(frame["status"]) == {"ok"}
    assert set(frame["run"]) == {"-a, b"} and set(frame["device_kind"]) == {"cpu"}
    assert len(records(frame.attrs["path"])) == 2
    assert capfd.readouterr() == ("", "")


@pytest.mark.slow
def test_a_list_of_working_sets_resumes_and_is_drawn_against_the_amount_of_data(cli):
    assert cli(*fft("16", "--working-set", "1K,4K")).status == 0
    assert cli(*fft("16", "--working-set", "1K,4K,16K", "--resume")).status == 0
    assert [record.batch for record in records()] == [8, 32, 128]
    (axes,) = clbench.plot(*Path().glob("*.jsonl")).axes
    assert list(axes.lines[0].get_xdata()) == [2**10, 2**12, 2**14]


@pytest.mark.slow
def test_rounds_use_fresh_workers_and_new_orders_with_rivals_together(cli):
    assert cli(*fft("8..15+1", "--rounds", "3", backend=f"scipy,{MISHAPS}")).status == 0
    rounds = [list(group) for _, group in groupby(records(), lambda record: record.round)]
    assert [len({record.case for record in one}) for one in rounds] == [16, 16, 16]
    workers = [{r.details["pid"] for r in one if r.case.backend == "mishaps"} for one in rounds]
    assert list(map(len, workers)) == [1, 1, 1] and len(set.union(*workers)) == 3
    shapes = [[record.case.shape for record in one] for one in rounds]
    assert all(order[::2] == order[1::2] for order in shapes)
    assert len(set(map(tuple, shapes))) > 1
    assert {record.case.backend for record in records()[::2]} == {"scipy", "mishaps"}


def test_dry_run_lists_batches_and_memory_and_writes_nothing(cli):
    options = ["--backend", "builtin", "--working-set", "1MiB", "--dry-run"]
    status, out, _ = cli("fft", "--sizes", "1024", "2^39", *options)
    small, huge = out.splitlines()[2:4]
    assert status == 0 and small.split()[0] == "128" and "MiB" in small
    assert "unsupported: needs" in huge
    assert not list(Path().iterdir())


@pytest.mark.slow
def test_all_devices_get_their_own_labels():
    twins = environment(POCL_DEVICES="pthread pthread")
    listed = json.loads(finish(start([*CLBENCH, "devices", "--json"], env=twins)).out)
    command = [*CLBENCH, *fft("8", "--device", "all", backend="builtin")]
    assert finish(start(command, env=twins)).status == 0
    assert len({record.device for record in records()}) == len(listed) >= 2


def test_devices_as_text_and_as_json(cli, device):
    listed = json.loads(cli("devices", "--json").out)
    assert listed == clbench.devices()
    mine = listed[device.info.index]
    assert mine["name"] == device.name and "builtin" in mine["backends"]
    assert mine["max_allocation"] == device.queue.device.max_mem_alloc_size
    status, out, _ = cli("devices")
    assert status == 0 and f"{mine['index']}  {device.name}" in out and mine["driver"] in out


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="hides the drivers from Linux's loader")
def test_with_no_opencl_the_fix_is_named_and_host_backends_still_run():
    bare = environment(OCL_ICD_VENDORS=str(Path("absent").absolute()))
    for name in ("OCL_ICD_FILENAMES", "CLBENCH_DEVICE", "PYOPENCL_CTX"):
        bare.pop(name, None)
    for words in (["devices"], ["fft", "--sizes", "8"]):
        ran = finish(start([*CLBENCH, *words], env=bare))
        assert ran.status == 1 and "no OpenCL driver was found: install" in ran.err
    for more in (["--backend", "scipy"], ["--device", "all"]):
        words = ["fft", "--sizes", "8", "--batch", "2", "-o", "run.jsonl", "--overwrite", *more]
        assert finish(start([*CLBENCH, *words], env=bare)).status == 0
        assert {(record.device, record.status) for record in records()} == {("host", "ok")}
    assert finish(start([*CLBENCH, *words, "--backend", "builtin,scipy"], env=bare)).status == 0
    named = {record.case.backend: (record.status, record.message) for record in records()}
    assert named["scipy"] == ("ok", "") and named["builtin"][0] == "unsupported"
    assert "no OpenCL device" in named["builtin"][1]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.slow
def test_a_terminal_gets_a_bar():
    ours, theirs = os.openpty()
    process = start([*CLBENCH, *fft("8 16")], stderr=theirs, env=environment(TERM="xterm"))
    assert finish(process).status == 0
    os.set_blocking(ours, False)
    shown = os.read(ours, 2**16).decode()
    os.close(ours)
    os.close(theirs)
    assert "2/2" in shown and "\x1b[" in shown and "[1/2]" not in shown


@pytest.mark.slow
def test_plot_is_drawn_after_the_run(cli):
    assert cli(*fft("8 16", "--plot", "run.png")).status == 0
    assert Path("run.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_a_failed_build_shows_its_log(cli):
    Path("broken.py").write_text(
        "def plan(problem, source, target):\n"
        "    source.device.build('kernel void k() { undeclared_name = 1; }')\n"
    )
    ran = cli(*fft("8", backend="broken.py"))
    assert ran.status == 1 and "BUILD_PROGRAM_FAILURE" in ran.err and "undeclared_name" in ran.err


def test_help_imports_nothing_heavy():
    script = (
        "import contextlib, sys; from clbench.cli import main\n"
        f"for words in [[], *([name] for name in {list(COMMANDS)})]:\n"
        "    with contextlib.suppress(SystemExit): main([*words, '--help'])\n"
        "heavy = {'numpy', 'pandas', 'pyopencl', 'matplotlib', 'scipy', 'mpi4py'}\n"
        "sys.exit(str(heavy & set(sys.modules)))"
    )
    ran = finish(start([sys.executable, "-c", script], stdin=subprocess.DEVNULL))
    assert ran.err.strip() == "set()"
    assert ran.out.count("usage: clbench") == 1 + len(COMMANDS)


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["builtin", "scipy"])
def test_a_run_stays_within_the_memory_that_its_dry_run_promised(cli, backend):
    words = ["fft", "--sizes", "4096x4096", "--backend", backend, "--device", "cpu"]
    promised = re.search(r"the run up to ([\d.]+) GiB", cli(*words, "--dry-run").out)
    process, peak = start([*CLBENCH, *words]), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.02)
    assert finish(process).status == 0
    assert 5 * 2**27 < peak < float(promised[1]) * 2**30
