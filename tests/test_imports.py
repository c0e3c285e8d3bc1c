"""Imports run one way. Those inside functions and under TYPE_CHECKING count too."""

import ast
import graphlib
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

import clbench

ROOT = Path(clbench.__file__).parent
# As in docs/architecture.md: a folder may import only those after it.
LAYERS = [
    "cli",
    "api",
    "report",
    "analysis",
    "tracing",
    "tuning",
    "mpi",
    "sweep",
    "benchmarks",
    "distributed",
    "backends",
    "measure",
    "results",
    *(f"fft.{room}" for room in ("functions", "runtime", "codegen", "planning", "model")),
    "ops",
    "cuda",
    "opencl",
    "base",
]


def name_of(path):
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.fixture(scope="module")
def imports():
    """Each module, with the modules of the package that it imports."""
    files = {name_of(path): path for path in ROOT.rglob("*.py")}
    # These only lead to the rest: the public names load lazily.
    del files["clbench"], files["clbench.fft"], files["clbench.__main__"]

    def module_of(name):
        return name if name in files else name.rpartition(".")[0]

    return {
        name: set(map(module_of, imported_names(path))) & files.keys()
        for name, path in files.items()
    }


def layer_of(module):
    found = (i for i, layer in enumerate(LAYERS) if f"{module}.".startswith(f"clbench.{layer}."))
    return len(LAYERS) if module == "clbench._version" else next(found)


def test_no_modules_import_each_other(imports):
    order = graphlib.TopologicalSorter(imports).static_order()  # raises with the cycle
    assert set(order) == imports.keys()


def test_imports_run_down_the_layers(imports):
    upward = [(a, b) for a in imports for b in imports[a] if layer_of(b) < layer_of(a)]
    assert upward == []


def test_planning_and_code_generation_need_no_opencl():
    code = "import sys, clbench.fft.codegen.blueprint; sys.exit('pyopencl' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_no_folder_is_too_wide_to_take_in():
    counts = Counter(path.parent for path in ROOT.rglob("*.py") if path.stem != "__init__")
    assert [folder for folder, count in counts.items() if count > 15] == []
