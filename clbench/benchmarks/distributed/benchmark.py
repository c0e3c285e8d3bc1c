"""A distributed case as a transform, and the memory that it takes on a rank."""

from dataclasses import replace

from clbench.backends import registry as backends
from clbench.backends.own import builtin
from clbench.backends.protocol import Backend
from clbench.base.errors import UnsupportedError
from clbench.benchmarks.fft.benchmark import check_supported, problem_of
from clbench.benchmarks.fft.work import Work, spectrum_bytes
from clbench.benchmarks.registry import Footprint
from clbench.distributed.boxes import Decomposition
from clbench.distributed.local import Fused, Plain
from clbench.distributed.memory import is_staged
from clbench.distributed.transform import SLOTS, decomposition_of, parcels_of
from clbench.fft.model.kinds import FOURIER
from clbench.measure.settings import Settings
from clbench.opencl.devices.info import DeviceInfo
from clbench.results.case import Case


def parts_of(
    case: Case, info: DeviceInfo, settings: Settings
) -> tuple[Backend, Decomposition, Fused | Plain]:
    backend = backends.for_case(case, info, settings.plugins)
    whole = replace(problem_of(case, 1, settings), shape=case.shape)
    whole = replace(whole, axes=tuple(range(len(case.shape))))
    boxes = decomposition_of(whole, int(case.param("ranks")), case.param("distributed"))
    return backend, boxes, Fused(whole) if backend is builtin.BACKEND else Plain(whole, backend)


def _check(case: Case, backend: Backend) -> None:
    for refused, reason in (
        (case.transform not in FOURIER, "is c2c, r2c or c2r"),
        (case.precision == "half", "is in single or double precision"),
        (case.layout == "blocked", "is interleaved or planar"),
        (case.placement == "in", "is out of place"),
        (case.batch != 1, "has a batch of 1"),
        (case.param("axes"), "is over all axes"),
    ):
        if refused:
            raise UnsupportedError(f"a distributed transform {reason}")
    if case.layout not in backend.layouts:
        raise UnsupportedError(f"{backend.name} has no {case.layout} layout")
    if backend.distributed and case.param("distributed") == "pencil":
        raise UnsupportedError(f"{backend.name} has only slabs")


def footprint(case: Case, batch: int, info: DeviceInfo, settings: Settings) -> Footprint:
    """That of rank 0, whose portions are the largest."""
    backend, boxes, local = parts_of(case, info, settings)
    _check(case, backend)
    whole, stints = local.whole, boxes.stints(0)
    plain = Plain(whole, backend)
    for rows in (part for stint in stints for part in stint.by_rows()):
        check_supported(backend, Work(plain.problem(rows)), case, info)

    ends = [stints[0].src.size * whole.array("src")[1].itemsize]
    if len(stints) == 1 or not local.works_in_place(stints[-1]):
        ends.append(stints[-1].dst.size * whole.array("dst")[1].itemsize)
    exchanged = [stint.src.size * whole.element_bytes for stint in stints[1:]]
    scratch = 0
    for number, stint in enumerate(stints):
        parcels = parcels_of(boxes, number, local) if stint.peers else 1
        problem = plain.problem(stint.parcel(parcels, 0))
        exchanged += [spectrum_bytes(problem)] * min(SLOTS, parcels) * bool(stint.peers)
        # A reordering takes a spare portion, and a plug-in that only has rows takes two.
        spares = 2 if backend.is_plugin else stint.src.order != stint.dst.order
        scratch += spares * spectrum_bytes(problem) * (not local.in_parcels)
        scratch += (backend.scratch or spectrum_bytes)(problem)

    held, longest = sum(ends) + sum(exchanged) + scratch, max(ends + exchanged)
    host = 0 if local.in_parcels else ends[0]  # a copy of the input, which a peer may destroy
    if backend.memory == "host":
        return Footprint(ends[0], host=host + held)
    host += (sum(exchanged) + longest) * is_staged(backend.memory, info, whole)
    return Footprint(ends[0], held, longest * (backend.memory == "opencl"), host)
