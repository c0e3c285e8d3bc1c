"""The options of `peak`, `ops` and `transfer`, and the cases that they make."""

from collections.abc import Iterator

from clbench.api.options import values
from clbench.api.options.option import Section
from clbench.api.options.shared import CASES, MpiOptions, SizeOptions, WorkingSetOptions
from clbench.api.options.values import LAYOUTS, PRECISIONS
from clbench.base.errors import InputError
from clbench.benchmarks.ops.table import BACKENDS, OPERATIONS, why_not
from clbench.opencl.devices.info import DeviceInfo
from clbench.results.case import Case
from clbench.sweep.request import Choices, SweepRequest, cases_of, each, each_param, multiplied
from clbench.sweep.sizes import Shape, Size

_REGIONS = ("region-upload", "region-download")
_TRANSFERS = ("upload", "download", "map", "unmap", "copy", *_REGIONS, "mpi")
_TRANSFER = Section(
    2, CASES.title, "Sizes count complex elements. Faces are taken from sizes of several axes."
)


class PeakOptions(MpiOptions, WorkingSetOptions):
    command = "peak"

    operation: tuple[str, ...] = CASES.choices(("copy", "fma", "launch"), every=True)
    precision: tuple[str, ...] = CASES.choices(PRECISIONS, every=True)
    no_peaks: bool = True

    def request(self) -> SweepRequest:
        from clbench.benchmarks.peak import COPY, FMA, LAUNCH

        every = [COPY, *(FMA[precision] for precision in self.precision), LAUNCH]
        return SweepRequest(
            lambda info: [c for c in every if c.operation in self.operation], self.settings()
        )


class OpsOptions(MpiOptions, WorkingSetOptions, SizeOptions):
    command = "ops"

    sizes: tuple[Size, ...] = ("1024x1024",)
    batch: tuple[int | None, ...] = CASES.values(
        values.count(auto=True),
        (),
        "auto|N,...",
        "default: 1 if sizes are given, else auto, which fills the working set",
    )
    operation: tuple[str, ...] = CASES.choices(tuple(OPERATIONS), every=True)
    backend: tuple[str, ...] = CASES.values(
        values.choice(BACKENDS),
        (),
        ",".join(BACKENDS),
        "default: each where it can run; numpy goes with CPU devices",
    )
    layout: tuple[str, ...] = CASES.choices(LAYOUTS, every=True)
    to: tuple[str, ...] = CASES.values(
        values.choice(LAYOUTS),
        LAYOUTS,
        "LAYOUT,...",
        "what `convert` converts each other layout to",
    )
    precision: tuple[str, ...] = CASES.choices(PRECISIONS)

    def request(self) -> SweepRequest:
        from clbench.measure.host import is_host

        batches = self.batch or [1 if self.has_sizes and not self.working_set else None]
        arrays = (
            each("shape", self.shapes()),
            each("batch", batches),
            each("precision", self.precision),
        )
        kinds = [
            {"operation": operation, "layout": layout, **to}
            for operation in self.operation
            for layout in self.layout
            for to in each_param("to", self.to if operation == "convert" else [None])
            if to["params"] != (("to", layout),)
        ]
        if not kinds:
            raise InputError(
                f"--layout and --to are both {self.to[0]}: a conversion needs two layouts"
            )

        def runs(case: Case, info: DeviceInfo) -> bool:
            here = info.kind == "cpu" if case.backend == "numpy" else not is_host(info)
            return bool(self.backend) or (here and not why_not(case))

        backends = each("backend", sorted(self.backend or BACKENDS, key=BACKENDS.index))
        cases = list(cases_of(*arrays, kinds, backends, benchmark="ops"))
        return SweepRequest(
            lambda info: (case for case in cases if runs(case, info)),
            self.settings(),
            host_backends=frozenset({"numpy"}).intersection(self.backend),
            builds_kernels=self.backend != ("numpy",),
        )


class TransferOptions(MpiOptions, SizeOptions):
    command = "transfer"

    sizes: tuple[Size, ...] = ("2^11 2^15 2^19 2^23 128x128x128",)  # 16 KiB to 64 MiB, and a cube
    operation: tuple[str, ...] = _TRANSFER.values(
        values.choice(_TRANSFERS),
        (),
        ",".join(_TRANSFERS),
        "default: all; mpi, from each rank to the next, needs --mpi",
    )
    memory: tuple[str, ...] = _TRANSFER.choices(("pageable", "pinned"), every=True)
    layout: tuple[str, ...] = _TRANSFER.choices(LAYOUTS, every=True)
    precision: tuple[str, ...] = _TRANSFER.choices(PRECISIONS)
    method: tuple[str, ...] = _TRANSFER.choices(("rect", "pack"), every=True)
    face: tuple[int, ...] = _TRANSFER.values(
        values.whole(0, 2), (), "AXIS,...", "the axis across which a face lies; default: each"
    )
    halo: tuple[int, ...] = _TRANSFER.values(values.count(), (1,), "N,...", "the layers in a face")

    def request(self) -> SweepRequest:
        if "mpi" in self.operation and not self.uses_mpi:
            raise InputError("--operation mpi runs between ranks: add --mpi, under `mpiexec -n 2`")
        shapes = self.shapes()
        return SweepRequest(lambda info: self._cases(shapes, info.unified_memory), self.settings())

    def _cases(self, shapes: list[Shape], unified: bool) -> Iterator[Case]:
        arrays = each("precision", self.precision), each("layout", self.layout)
        for operation in self.operation or (_TRANSFERS if self.uses_mpi else _TRANSFERS[:-1]):
            backend = "mpi" if operation == "mpi" else "builtin"
            common = {
                "benchmark": "transfer",
                "operation": operation,
                "backend": backend,
                "batch": 1,
            }
            for shape in self._shapes_for(operation, shapes, unified):
                params = self._params(operation, len(shape))
                yield from cases_of(arrays[0], params, arrays[1], shape=shape, **common)

    def _shapes_for(self, operation: str, shapes: list[Shape], unified: bool) -> list[Shape]:
        """The default lengths are for whole arrays, and the cube is for faces."""
        if operation == "mpi":
            return [(1,), *shapes]  # the time of one element is the latency
        if operation in _REGIONS:
            # A size and an operation that were both asked for get a row, if only to say why not.
            return [s for s in shapes if len(s) > 1 or (self.has_sizes and self.operation)]
        chosen = [s for s in shapes if len(s) == 1 or self.has_sizes]
        if operation in ("upload", "download") and not (self.has_sizes or unified):
            chosen.append((2**25,))  # 256 MiB, where a bus shows its full rate
        return chosen

    def _params(self, operation: str, rank: int) -> Choices:
        faces = each_param("face", self.face or range(min(rank, 3)))
        halos = each_param("halo", [halo if halo > 1 else None for halo in self.halo])
        if operation == "mpi":
            whole: Choices = [{}] if rank == 1 or self.has_sizes else []
            return [*whole, *(multiplied(faces, halos) if rank > 1 else [])]
        if operation in _REGIONS:
            return list(multiplied(faces, halos, each_param("method", self.method)))
        return each_param("memory", self.memory if operation in ("upload", "download") else [None])
