"""The options that several commands share: the sizes, the method and the run."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from clbench.api.options import values
from clbench.api.options.option import Options, Section
from clbench.measure.settings import TOLERANCES, Settings
from clbench.sweep.request import SweepOptions, SweepRequest
from clbench.sweep.sizes import FILTERS, Shape, Size, only, parse_sizes, read_sizes

SIZES = Section(1, "the sizes")
CASES = Section(2, "the cases (lists multiply)")
METHOD = Section(3, "the method")
RUN = Section(4, "the run")

WORKING_SETS = "default: 512MiB on a discrete GPU, 128MiB on an integrated one, 64MiB on a CPU"


class SizeOptions(Options):
    sizes: tuple[Size, ...] = SIZES.repeated(
        values.size,
        (),
        "SIZES",
        "like 1024, 2^20, 4k, 1080x1920, 64..4096 (doubling) or 1000..1100+10 (stepping)",
        nargs="+",
    )
    sizes_from: Path | None = SIZES.value(
        Path, None, "FILE", "one shape a line", excludes=("sizes",)
    )
    only: str | None = SIZES.value(
        values.choice(FILTERS), None, "|".join(FILTERS), "keep only the sizes of this kind"
    )

    @property
    def has_sizes(self) -> bool:
        return bool("sizes" in self.given or self.sizes_from)

    def shapes(self) -> list[Shape]:
        found = read_sizes(self.sizes_from) if self.sizes_from else self._listed_shapes()
        return only(found, self.only) if self.only else found

    def _listed_shapes(self) -> list[Shape]:
        return parse_sizes(*self.sizes)


class MethodOptions(Options):
    """The options of every command that measures."""

    tolerance: float | None = METHOD.value(
        values.positive,
        None,
        "ERROR",
        "the largest relative L2 error that is right; default: "
        + ", ".join(f"{value:g} in {name}" for name, value in TOLERANCES.items()),
    )
    time_budget: float = METHOD.value(
        values.seconds, Settings.time_budget, "S", "for the samples of one case"
    )
    seed: int = METHOD.value(values.whole(0, 10**9 - 1), 0, "N", "of the input; default: 0")
    device: tuple[str, ...] = RUN.values(
        values.text,
        (),
        "SELECTOR,...",
        "an index from `clbench devices`, a part of a name, gpu, cpu or all",
    )
    timeout: float = RUN.value(values.seconds, 300.0, "S", "for one case")

    @property
    def selector(self) -> str | None:
        return ",".join(self.device) or None

    def settings(self, **more: Any) -> Settings:
        """An option that is named like a setting sets it."""
        given = {one.name: getattr(self, one.name, None) for one in fields(Settings)} | more
        return Settings(**{name: value for name, value in given.items() if value is not None})


class WorkingSetOptions(MethodOptions):
    working_set: int | tuple[int, ...] | None = METHOD.value(
        values.byte_count, None, "BYTES", f"the input of an automatic batch; {WORKING_SETS}"
    )


class RunOptions(MethodOptions, SweepOptions):
    """The options of any command that writes a result file."""

    sustain: float | None = METHOD.value(
        values.seconds,
        None,
        "S",
        "keep each case running for this long, and report its settled time; "
        "from 2 up, also its energy on NVIDIA's cards",
    )
    cold_cache: bool = METHOD.switch(
        "start each execution with its data out of the cache", excludes=("sustain",)
    )
    output: Path | None = RUN.value(
        Path, None, "FILE", "default: a new file in results/", flags=("-o",)
    )
    resume: bool = RUN.switch("measure only what FILE lacks")
    overwrite: bool = RUN.switch("replace FILE", excludes=("resume",))
    label: str = RUN.value(values.text, "", "TEXT", "the run's name in tables")
    commit: str = RUN.value(
        values.text, "", "TEXT", "of the code that is measured; default: this git checkout's"
    )
    rounds: int = RUN.value(
        values.count(1000), 1, "N", "repeat the sweep in fresh workers and a new order"
    )
    plot: Path | None = RUN.value(Path, None, "FILE", "also draw the results")
    dry_run: bool = RUN.switch("list the cases and their memory, and measure nothing")
    allow_failures: bool = RUN.switch("exit with 0 even if some cases failed")
    no_peaks: bool = RUN.switch("do not measure the device's copy bandwidth first")
    verbose: bool = RUN.switch("pass on what libraries print, and their tracebacks")
    mpi_split: bool = False
    distributed: tuple[str, ...] = ()

    def request(self) -> SweepRequest:
        """The cases that these options ask for."""
        raise NotImplementedError


class MpiOptions(RunOptions):
    mpi: bool = RUN.switch("under mpiexec: every rank runs the sweep on its own device")
    mpi_split: bool = RUN.switch(
        "under mpiexec: deal the cases out to ranks with identical devices"
    )

    @property
    def uses_mpi(self) -> bool:
        return bool(self.mpi or self.mpi_split or self.distributed)
