"""The options of `transfer`, and the cases that they make."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from clbench.api.options import values
from clbench.api.options.option import Section
from clbench.api.options.shared import MethodOptions, MpiOptions, SizeOptions, sizes_option
from clbench.api.options.values import LAYOUTS, PRECISIONS
from clbench.base.errors import InputError
from clbench.mpi.cases import ONE_ELEMENT, OPERATION
from clbench.results.case import Case, Params
from clbench.sweep.job import Job
from clbench.sweep.sizes import Shape

_WHOLE = ("upload", "download", "map", "unmap", "copy")
_REGIONS = ("region-upload", "region-download")
_MEMORIES = ("pageable", "pinned")
_METHODS = ("rect", "pack")
_LENGTHS = "2^11 2^15 2^19 2^23"  # 16 KiB to 64 MiB
_CUBE = "128x128x128"
_LONGEST = (2**25,)  # 256 MiB, where a bus shows its full rate
_OPERATIONS = (*_WHOLE, *_REGIONS, OPERATION)
_CASES = Section(
    2,
    "the cases (lists multiply)",
    "Sizes count complex elements. Faces are taken from sizes of several axes.",
)


@dataclass(frozen=True, kw_only=True)
class TransferOptions(MpiOptions, MethodOptions, SizeOptions):
    command = "transfer"
    default_sizes = f"{_LENGTHS} {_CUBE}"

    sizes: tuple[str, ...] | None = sizes_option(default_sizes)
    operation: tuple[str, ...] | None = _CASES.values(
        values.choice(_OPERATIONS),
        None,
        ",".join(_OPERATIONS),
        "default: all; mpi, from each rank to the next, needs --mpi",
    )
    memory: tuple[str, ...] = _CASES.choices(_MEMORIES, every=True)
    layout: tuple[str, ...] = _CASES.choices(LAYOUTS, every=True)
    precision: tuple[str, ...] = _CASES.choices(PRECISIONS)
    method: tuple[str, ...] = _CASES.choices(_METHODS, every=True)
    face: tuple[str, ...] | None = _CASES.values(
        values.choice("012"), None, "AXIS,...", "the axis across which a face lies; default: each"
    )
    halo: tuple[int, ...] = _CASES.values(
        values.count(), (1,), "N,...", "the layers in a face; default: 1"
    )

    def job(self) -> Job:
        if OPERATION in (self.operation or ()) and not self.uses_mpi:
            raise InputError("--operation mpi runs between ranks: add --mpi, under `mpiexec -n 2`")
        shapes = self.shapes()
        return Job(lambda info: self._cases(shapes, info.unified_memory), self.settings())

    def _cases(self, shapes: list[Shape], unified: bool) -> Iterator[Case]:
        for operation in self.operation or (_OPERATIONS if self.uses_mpi else _WHOLE + _REGIONS):
            backend = "mpi" if operation == OPERATION else "builtin"
            for shape in self._shapes_for(operation, shapes, unified):
                parts = self._params(operation, len(shape))
                for precision, params, layout in product(self.precision, parts, self.layout):
                    yield Case(
                        "transfer",
                        operation,
                        backend,
                        shape,
                        batch=1,
                        precision=precision,
                        layout=layout,
                        params=params,
                    )

    def _shapes_for(self, operation: str, shapes: list[Shape], unified: bool) -> list[Shape]:
        """The default lengths are for whole arrays, and the cube is for faces."""
        if operation == OPERATION:
            return list(dict.fromkeys([ONE_ELEMENT, *shapes]))
        if operation in _REGIONS:
            # A size and an operation that were both asked for get a row, if only to say why not.
            return [s for s in shapes if len(s) > 1 or (self.has_sizes and self.operation)]
        chosen = [s for s in shapes if len(s) == 1 or self.has_sizes]
        if operation in ("upload", "download") and not (self.has_sizes or unified):
            chosen.append(_LONGEST)
        return chosen

    def _params(self, operation: str, rank: int) -> list[Params]:
        faces: list[Params] = [
            (("face", face), *([("halo", str(halo))] if halo > 1 else []))
            for face, halo in product(self.face or "012"[:rank], self.halo)
        ]
        if operation == OPERATION:
            whole: list[Params] = [()] if rank == 1 or self.has_sizes else []
            return whole + (faces if rank > 1 else [])
        if operation in _REGIONS:
            return [(*face, ("method", method)) for face, method in product(faces, self.method)]
        if operation in ("upload", "download"):
            return [(("memory", memory),) for memory in self.memory]
        return [()]
