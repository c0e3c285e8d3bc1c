"""The options that several commands share: the sizes, the method and the run."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from clbench.api.options import values
from clbench.api.options.option import Options, Section
from clbench.measure.settings import TOLERANCES, Settings
from clbench.sweep import sizes as sizes_module
from clbench.sweep.job import DEFAULT_TIMEOUT_S, Job
from clbench.sweep.limits import MAX_ROUNDS
from clbench.sweep.size_file import read_sizes

SIZES = Section(1, "the sizes")
CASES = Section(2, "the cases (lists multiply)")
METHOD = Section(3, "the method")
RUN = Section(4, "the run")

WORKING_SET_DEFAULT = (
    "default: 512MiB on a discrete GPU, 128MiB on an integrated one, 64MiB on a CPU"
)
_SAMPLING = ("working_set", "tolerance", "time_budget", "seed", "sustain", "cold_cache")


def sizes_option(default: str = "") -> tuple[str, ...] | None:
    forms = "like 1024, 2^20, 4k, 1080x1920, 64..4096 (doubling) or 1000..1100+10 (stepping)"
    text = f"{forms}; default: {default}" if default else forms
    return SIZES.repeated(str, None, "SIZES", text, nargs="+")


@dataclass(frozen=True, kw_only=True)
class SizeOptions(Options):
    default_sizes: ClassVar[str] = ""

    sizes: tuple[str, ...] | None = sizes_option()
    sizes_from: Path | None = SIZES.value(
        Path, None, "FILE", "one shape a line", excludes=("sizes",)
    )
    only: str | None = SIZES.value(
        values.choice(sizes_module.FILTERS),
        None,
        "|".join(sizes_module.FILTERS),
        "keep only the sizes of this kind",
    )

    @property
    def has_sizes(self) -> bool:
        return bool(self.sizes or self.sizes_from)

    def shapes(self) -> list[sizes_module.Shape]:
        if self.sizes_from is not None:
            found = read_sizes(self.sizes_from)
        elif self.sizes is not None:
            found = sizes_module.parse_sizes(" ".join(self.sizes))
        else:
            found = self._default_shapes()
        return sizes_module.only(found, self.only) if self.only else found

    def _default_shapes(self) -> list[sizes_module.Shape]:
        return sizes_module.parse_sizes(self.default_sizes)


@dataclass(frozen=True, kw_only=True)
class MethodOptions(Options):
    tolerance: float | None = METHOD.value(
        values.positive,
        None,
        "ERROR",
        "the largest relative L2 error that is right; default: "
        + ", ".join(f"{value:g} in {name}" for name, value in TOLERANCES.items()),
    )
    time_budget: float | None = METHOD.value(
        values.seconds,
        None,
        "S",
        f"for the samples of one case; default: {Settings.time_budget:g}",
    )
    seed: int | None = METHOD.value(
        values.seed, None, "N", f"of the input; default: {Settings.seed}"
    )

    def settings(self, **more: Any) -> Settings:
        given = {name: getattr(self, name, None) for name in _SAMPLING} | more
        return Settings(**{name: value for name, value in given.items() if value is not None})


@dataclass(frozen=True, kw_only=True)
class WorkingSetOptions(MethodOptions):
    working_set: int | tuple[int, ...] | None = METHOD.value(
        values.byte_count, None, "BYTES", f"the input of an automatic batch; {WORKING_SET_DEFAULT}"
    )


@dataclass(frozen=True, kw_only=True)
class DeviceOptions(Options):
    device: tuple[str, ...] | None = RUN.values(
        str,
        None,
        "SELECTOR,...",
        "an index from `clbench devices`, a part of a name, gpu, cpu or all",
    )

    @property
    def selector(self) -> str | None:
        return ",".join(self.device) if self.device else None


@dataclass(frozen=True, kw_only=True)
class RunOptions(DeviceOptions):
    """Of a command that writes a result file."""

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
    label: str = RUN.value(str, "", "TEXT", "the run's name in tables")
    rounds: int = RUN.value(
        values.count(MAX_ROUNDS),
        1,
        "N",
        "repeat the sweep in fresh workers and a new order; default: {default}",
    )
    timeout: float = RUN.value(
        values.seconds, DEFAULT_TIMEOUT_S, "S", "for one case; default: {default}"
    )
    plot: Path | None = RUN.value(Path, None, "FILE", "also draw the results")
    dry_run: bool = RUN.switch("list the cases and their memory, and measure nothing")
    allow_failures: bool = RUN.switch("exit with 0 even if some cases failed")
    no_peaks: bool = RUN.switch("do not measure the device's copy bandwidth first")
    verbose: bool = RUN.switch("pass on what libraries print, and their tracebacks")

    def job(self) -> Job:
        """The cases that these options ask for."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class MpiOptions(RunOptions):
    mpi: bool = RUN.switch("under mpiexec: every rank runs the sweep on its own device")
    mpi_split: bool = RUN.switch(
        "under mpiexec: deal the cases out to ranks with identical devices"
    )

    @property
    def uses_mpi(self) -> bool:
        return self.mpi or self.mpi_split
