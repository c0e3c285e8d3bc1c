"""A home folder that cannot be written, and caches that are damaged."""

import contextlib
import os
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest
from sweeping import CLBENCH, environment, finish, records, start

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="it knows where Linux keeps caches"),
]

LIBRARY = [
    sys.executable,
    "-c",
    "import numpy as np, clbench\n"
    "x = clbench.to_device(clbench.open_device('cpu'), np.ones(4, 'c8'))\n"
    "print(clbench.ops.dot(x, x).get().real)",
]


@pytest.fixture
def run(tmp_path, require):
    """Runs a command with `tmp_path / "home"` as its home, and bound by permissions."""
    for name in ("home", "tmp"):
        (tmp_path / name).mkdir()
    variables = environment(HOME=str(tmp_path / "home"), TMPDIR=str(tmp_path / "tmp"))
    variables = {name: value for name, value in variables.items() if "CACHE" not in name}
    prefix = []
    if os.geteuid() == 0:
        require(shutil.which("setpriv"), "setpriv")
        prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    return lambda words: finish(start([*prefix, *words], env=variables, cwd=tmp_path))


@pytest.mark.parametrize("used_before", [False, True])
def test_a_sweep_and_its_plot_need_no_writable_home(run, tmp_path, used_before):
    home = tmp_path / "home"
    if used_before:
        assert run(LIBRARY).status == 0
    contents = sorted(home.rglob("*"))
    for path in (home, *contents):
        path.chmod(0o555)
    words = "fft --sizes 12 --batch 2 --no-peaks --device cpu -o run.jsonl --plot run.png"
    ran = run([*CLBENCH, *words.split()])
    assert ran.status == 0 and ran.err.count("warning: cannot write to") == 1, ran.err
    statuses = {record.case.backend: record.status for record in records(tmp_path / "run.jsonl")}
    assert "builtin" in statuses and set(statuses.values()) == {"ok"}
    assert (tmp_path / "run.png").is_file() and sorted(home.rglob("*")) == contents
    assert not list((tmp_path / "tmp").glob("clbench-pocl-*"))


def overwrite(path: Path):
    path.write_bytes(b"no database" * 1000)


def truncate(path: Path):
    os.truncate(path, path.stat().st_size - 5000)


def spoil_rows(path: Path):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("UPDATE dict SET key_value = x'80049500'")


def empty_and_protect(path: Path):
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("DELETE FROM dict")
    path.chmod(0o444)


@pytest.mark.parametrize("damage", [overwrite, truncate, spoil_rows, empty_and_protect])
def test_a_damaged_pytools_cache_costs_one_line(run, tmp_path, damage):
    assert run(LIBRARY) == (0, "4.0\n", "")
    (database,) = (tmp_path / "home").rglob("*invoker*.sqlite")
    damage(database)
    ran = run(LIBRARY)
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (0, "4.0\n", 1), ran.err
    assert f"delete {database.parent}" in ran.err
