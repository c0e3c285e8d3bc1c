"""A port: the OpenCL functions that load or store one side of a pass, through its operations."""

from dataclasses import dataclass
from typing import NamedTuple

from clbench.fft.model.operations.operation import Access, AccessSite
from clbench.fft.model.operations.stored import Stored
from clbench.fft.model.passes import SCRATCH, End, Side
from clbench.fft.model.tables import Tables

SHARED_ENTRY = "table_entry(TABLE(real, table) + 2 * (from), ahead)"


@dataclass(frozen=True)
class Verbs:
    """How a family touches memory at the end of a port. A store's value is `z`.

    `{layout}` is the memory's. `{element}` and `{sample}` are the arguments that name a place, and
    `{ahead}` names the element too, with its constant part apart.
    """

    loads: bool
    point: str
    sample: str
    entry: str = SHARED_ENTRY
    span: int = 0
    lanes: int = 1


class Link(NamedTuple):
    code: str
    of_samples: bool


class Port:
    """What `kernels/fft/common/port.cl` prints. It starts from a line's position at `end`."""

    def __init__(self, name: str, end: End, side: Side, inner: int, verbs: Verbs, tables: Tables):
        self.name, self.end, self.side, self.inner, self.verbs = name, end, side, inner, verbs
        buffer, layout = side.memory.buffer, side.memory.layout
        self.pointers = f"{buffer}, {buffer}" if buffer in SCRATCH else f"{buffer}_a, {buffer}_b"
        place = f"{self.pointers}, {name}_element(line, signal, %s)"
        sample = f"{place % 'at'}, 0" if layout == "real" else f"{place % '(at) >> 1'}, (at) & 1"
        self.words = {
            "layout": layout,
            "element": place % "(from) + (ahead)",
            "ahead": f"AHEAD_{layout}({place % 'from'}, (long)(ahead) * {inner})",
            "sample": sample,
        }
        self.site = site = AccessSite(
            verbs.loads, layout, side.stride, verbs.span, tables, self.pointers, verbs.lanes
        )
        accesses = side.each(Access)
        self.links = [
            Link(op.load(site) if site.loads else op.store(site), op.of_samples) for op in accesses
        ]
        self.uniform = [f"({op.is_uniform(site)})" for op in accesses if site.span]
        if (stored := side.find(Stored)) and verbs.lanes > 1:
            self.uniform.append(stored.holds_lanes(verbs.lanes))
        self.maps = "z"
        for operation in side.maps if site.loads else reversed(side.maps):
            self.maps = operation.of(self.maps)
