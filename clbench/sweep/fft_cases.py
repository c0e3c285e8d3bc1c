"""Lists of options multiply into FFT cases."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from clbench.base.errors import InputError
from clbench.fft.model.kinds import REAL_DIRECTIONS, TRIGONOMETRIC
from clbench.results.case import Case, Params
from clbench.sweep.limits import check_case_count
from clbench.sweep.sizes import Shape

if TYPE_CHECKING:
    from clbench.backends.protocol import Backend


@dataclass(frozen=True)
class FftCases:
    shapes: Sequence[Shape]
    layouts: Sequence[str]  # of complex arrays
    precisions: Sequence[str]
    transforms: Sequence[str]
    directions: Sequence[str]  # r2c and c2r have only one, and a pipeline has none
    placements: Sequence[str]
    batches: Sequence[int | None]
    axes: Sequence[int] | None
    families: Sequence[str]  # in these two, empty text is the default
    end_to_end: Sequence[str] = ("",)
    convert: bool = False
    threads: Sequence[int | None] = (None,)  # None is automatic
    options: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by `backend.name`
    benchmark: str = "fft"
    pipelines: Sequence[Mapping[str, str]] = ({},)  # the parameters of each

    def __post_init__(self) -> None:
        self._check_count(1)
        for shape in {len(shape): shape for shape in self.shapes}.values():
            self.axes_of(shape)

    def axes_of(self, shape: Shape) -> tuple[int, ...]:
        """Ascending, and counted from 0."""
        rank = len(shape)
        for axis in self.axes or ():
            if not -rank <= axis < rank:
                raise InputError(
                    f"--axes {axis}: size {'x'.join(map(str, shape))} has no such axis: "
                    f"choose from {', '.join(map(str, range(rank)))}"
                )
        return tuple(sorted({axis % rank for axis in self.axes or range(rank)}))

    def on(self, backends: Sequence[Backend]) -> Iterator[Case]:
        """The cases of one shape and precision are adjacent, as they share a reference."""
        rivals = [(backend, one) for backend in backends for one in self._variants(backend)]
        self._check_count(len(rivals))
        for shape in self.shapes:
            axes = self.axes_of(shape)
            some = ",".join(map(str, axes)) if len(axes) < len(shape) else ""
            for precision, kind, own, batch, placement, memory in itertools.product(
                self.precisions,
                self._kinds,
                self.pipelines,
                self.batches,
                self.placements,
                self.end_to_end,
            ):
                for layout, (backend, variant) in itertools.product(self._layouts(kind[0]), rivals):
                    converts = self.convert and _can_convert(backend, layout)
                    convert = "interleaved" if converts else ""
                    params = _given(axes=some, end_to_end=memory, convert=convert, **own, **variant)
                    yield Case(
                        self.benchmark,
                        self.benchmark,
                        backend.name,
                        shape,
                        batch,
                        transform=kind[0],
                        direction=kind[1],
                        precision=precision,
                        layout=layout,
                        placement=placement,
                        params=params,
                    )

    def _variants(self, backend: Backend) -> list[dict[str, str]]:
        """Each way to run a backend. A default is empty, so its case is the same with no option."""
        lists: dict[str, Sequence[str]] = {}
        if backend.name == "builtin":
            lists["family"] = self.families
        if backend.memory == "host":
            lists["host.threads"] = [str(count or "") for count in self.threads]
        for name, (default, *_) in backend.options.items():
            key = f"{backend.name}.{name}"
            lists[key] = ["" if one == default else one for one in self.options.get(key, [default])]
        return [dict(zip(lists, one, strict=True)) for one in itertools.product(*lists.values())]

    def _layouts(self, transform: str) -> Sequence[str]:
        """A DCT or DST has no complex array, and its rows name the default."""
        return ("interleaved",) if transform in TRIGONOMETRIC else self.layouts

    @property
    def _kinds(self) -> list[tuple[str, str]]:
        pairs = itertools.product(self.transforms, self.directions)
        kinds = ((name, way and REAL_DIRECTIONS.get(name, way)) for name, way in pairs)
        return list(dict.fromkeys(kinds))

    def _check_count(self, rivals: int) -> None:
        lists = self.shapes, self.precisions, self.batches, self.placements, self.end_to_end
        kinds = sum(len(self._layouts(transform)) for transform, _ in self._kinds)
        check_case_count(
            math.prod(map(len, lists)) * kinds * len(self.pipelines) * rivals, "these options"
        )


def _can_convert(backend: Backend, layout: str) -> bool:
    return backend.memory == "opencl" and layout not in backend.layouts


def _given(**params: str) -> Params:
    return tuple((name, value) for name, value in params.items() if value)
