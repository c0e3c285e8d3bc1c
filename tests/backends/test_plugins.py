import os
import re
import shlex
from pathlib import Path

import pytest
from fft_cases import fft_case, quick_bench, run_fft
from sweeping import CLBENCH, environment, finish, start

import clbench
from clbench.backends.registry import resolve
from clbench.measure.host import host_info
from clbench.results.file import read

PAGES = ("backends.md", "guides/benchmark-your-own-code.md")
MANUAL = "".join((Path(__file__).parents[2] / "docs" / page).read_text("utf-8") for page in PAGES)
EXAMPLES = dict(re.findall(r"```python\n# (\w+\.py)\n(.*?)```", MANUAL, re.DOTALL))


@pytest.mark.slow
def test_the_manuals_example_runs_as_shown(tmp_path):
    (tmp_path / "dft.py").write_text(EXAMPLES["dft.py"])
    (words,) = re.findall(r"clbench fft (.*dft\.py)\n", MANUAL)
    done = run_fft(tmp_path, *shlex.split(words))
    rows = clbench.load(tmp_path / "out.jsonl")
    assert done.returncode == 0, done.stderr
    assert list(rows.status[rows.backend == "dft"]) == ["ok", "ok"]
    assert tmp_path.name not in (tmp_path / "out.jsonl").read_text()


@pytest.mark.slow
def test_an_installed_plugin_runs_by_name_beside_a_broken_one(tmp_path):
    greeting = "import os\nos.write(1, b'hello from C')\nprint('hello from Python')\n"
    (tmp_path / "pocket.py").write_text(greeting + EXAMPLES["pocket.py"])
    (package := tmp_path / "pocket-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: pocket\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[clbench.backends]\nMine = pocket\nbroken = nowhere")
    paths = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    words = "--sizes", "8", "--batch", "5", "--backend", "mine", "--direction", "forward,inverse"
    done = run_fft(tmp_path, *words, env={**os.environ, "PYTHONPATH": paths})
    results = read(tmp_path / "out.jsonl")
    statuses = {record.case.direction: record.status for record in results.records}
    assert statuses == {"forward": "ok", "inverse": "unsupported"}
    assert "mine" in results.run.versions
    assert "hello" not in done.stdout


@pytest.mark.slow
def test_an_installed_plugin_that_crashes_on_import_costs_a_message(tmp_path):
    (tmp_path / "bomb.py").write_text("import os\nos.abort()")
    (package := tmp_path / "bomb-1.0.dist-info").mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: bomb\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[clbench.backends]\nbomb = bomb")
    variables = environment()
    variables["PYTHONPATH"] += os.pathsep + str(tmp_path)
    sweep = ["fft", "--sizes", "8", "--batch", "2", "--no-peaks"]
    for words, status in [(["devices"], 0), (sweep, 0), ([*sweep, "--backend", "scipy,bomb"], 2)]:
        ran = finish(start([*CLBENCH, *words], env=variables, cwd=tmp_path))
        assert ran.status == status
        assert (ran.out + ran.err).count("'bomb' cannot be imported (it was killed by") == 1


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.py", "def plan(:", "SyntaxError"),
        ("a.py", "import no_such_library", "No module named 'no_such_library'"),
        ("a.py", "raise SystemExit(3)", "SystemExit"),
        ("a.py", "import ctypes\nctypes.string_at(8)", "cannot be imported (it was killed by"),
        ("a.py", "import os\nprint('bye')\nos._exit(0)", "status 0 after printing 'bye'"),
        ("a.py", "", "has no function plan"),
        ("a.py", "plan = print\nmemory = 'gpu'", "choose from opencl, cuda, host"),
        ("a.py", "plan = print\nlayouts = 'planar'", "list some of"),
        ("a.py", "plan = print\nmemory = 'host'\nlayouts = ['planar']", "some of interleaved"),
        ("a.py", "plan = print\nsupported_transforms = ['dct']", "list some of c2c, r2c"),
        ("vkfft.py", "plan = print", "named 'vkfft' already"),
        ("a.py", None, "does not exist"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, text, words):
    if text is not None:
        (tmp_path / name).write_text(text)
    with pytest.raises(clbench.InputError, match=re.escape(words)):
        resolve([str(tmp_path / name)])


def test_a_plan_object_from_a_neighbouring_module_and_a_windows_editor(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend("restored afterwards")
    (tmp_path / "my_own_library.py").write_text(
        "from scipy import fft\n"
        "class Plan:\n"
        "    notes, details, destroys_input = 'home-made', {'radix': 4}, True\n"
        "    def __init__(self, problem, source, target): self.source = source\n"
        "    def execute(self):\n"
        "        output = fft.fft(self.source)\n"
        "        self.source *= 2\n"
        "        return output\n"
    )
    text = "from my_own_library import Plan as plan\r\nmemory = 'host'\r\n"
    (tmp_path / "Mine.PY").write_bytes(text.encode("utf-8-sig"))
    _, plugins = resolve([str(tmp_path / "Mine.PY")])
    record = quick_bench(host_info(), plugins=plugins).run(fft_case("mine"))
    assert (record.status, record.details) == ("ok", {"radix": 4})
    assert record.notes[:2] == ("home-made", "may destroy its input")


def test_an_unknown_name_lists_the_choices():
    with pytest.raises(
        clbench.InputError,
        match="builtin, builtin-cuda, vkfft, cufft, clfft, fftw, mkl, ducc, scipy",
    ):
        resolve(["rocfft"])


def test_an_installed_plugin_cannot_pass_for_a_peer(monkeypatch):
    monkeypatch.setattr("clbench.backends.registry.entry_points", lambda: {"ducc": None})
    with pytest.raises(clbench.InputError, match="named 'ducc' already"):
        resolve(["DUCC"])
