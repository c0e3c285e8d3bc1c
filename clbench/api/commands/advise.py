"""`clbench.advise`."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Unpack

from clbench.api.commands.run import measured_frame
from clbench.api.options import values
from clbench.api.options.fft import BackendOptions, TransformOptions
from clbench.api.options.option import Section, flag_of
from clbench.api.options.shared import METHOD, RunOptions
from clbench.base.errors import InputError
from clbench.results.case import Case
from clbench.sweep.padding import padded_for
from clbench.sweep.request import SweepRequest
from clbench.sweep.sizes import Shape, Size, parse_sizes, shape_text

if TYPE_CHECKING:
    import pandas as pd

    from clbench.api.options import keywords
    from clbench.results.frame.where import Where
    from clbench.results.load import Results, Source

# An answer should come within a minute, so planning is cut shorter and the batches are smaller.
_PLAN_TIME_LIMIT_S = 3.0
_WORKING_SET_DIVISOR = 4
_SECTION = Section(0, "the question")


def advise(
    shape: keywords.Size,
    *,
    results: Source | Iterable[Source] | None = None,
    where: Where = None,
    progress: bool = True,
    **options: Unpack[keywords.AdviseKeywords],
) -> pd.DataFrame:
    """Measure a shape and the fast shapes just above it, and return the rows, fastest first.

    The keywords are the options of `clbench advise`. With `results`, nothing is measured. The frame
    is that of `load`, with the columns `per_transform_s`, `padded` and `extra_memory`.
    """
    import pandas as pd

    from clbench.analysis.advice import ranked

    checked = AdviseOptions.from_keywords({"shape": shape, **options})
    if results is None:
        check_where(where)
        frame = measured_frame(checked, progress)
    else:
        sources = [results] if isinstance(results, str | os.PathLike | pd.DataFrame) else results
        frame = checked.recorded(list(sources), where).frame  # type: ignore[arg-type]
    return frame if checked.dry_run else ranked(frame, checked.shape_text, checked.metric)


def check_where(where: Where) -> None:
    if where:
        raise InputError("--where filters the files of --results: to measure, leave it out")


class AdviseOptions(RunOptions, BackendOptions, TransformOptions):
    command = "advise"

    shape: Size = _SECTION.value(
        values.size, "", "SHAPE", "like 1021x1021", nargs=1, positional=True
    )
    candidates: tuple[Size, ...] = _SECTION.repeated(
        values.size,
        (),
        "SIZES",
        "your own sizes to set against it, like 1024 1050; default: fast ones just above it",
        nargs="+",
    )
    metric: str = _SECTION.value(
        values.choice(("time", "total")),
        "time",
        "time|total",
        "total includes upload and download, and implies --end-to-end",
    )
    working_set: int | None = METHOD.value(
        values.byte_count,
        None,
        "BYTES",
        "the input of an automatic batch; default: a quarter of `clbench fft`'s",
    )
    layout: tuple[str, ...] = values.LAYOUTS
    plan_time_limit: float = _PLAN_TIME_LIMIT_S
    no_peaks: bool = True

    def __post_init__(self) -> None:
        if self.metric == "total" and not self.end_to_end:
            object.__setattr__(self, "end_to_end", ("pageable",))

    @property
    def shape_text(self) -> str:
        return shape_text(self._lengths())

    def request(self) -> SweepRequest:
        shape = self._lengths()
        axes = self.axes_of(shape)
        others = self.candidate_shapes() or padded_for(self.transform, shape, axes)
        whole = self.request_of(list(dict.fromkeys([shape, *others])))
        working_set = self.working_set or self._default_working_set(whole)

        from clbench.backends.registry import get
        from clbench.opencl.arrays.layout import COMPLEX_DTYPES, REAL_DTYPES

        def is_wanted(case: Case) -> bool:
            """Unless a layout was asked for, a library's lack of one is not worth a row."""
            has_it = case.layout in get(case.backend, whole.settings.plugins).layouts
            return has_it or bool(case.param("convert")) or self.layout is not values.LAYOUTS

        def batched(case: Case) -> Case:
            """One batch for all shapes: a smaller one would keep a padded shape in cache."""
            dtypes = COMPLEX_DTYPES if case.transform in ("c2c", "c2r") else REAL_DTYPES
            one = math.prod(shape) * dtypes[case.precision].itemsize
            return replace(case, batch=case.batch or max(1, working_set // one))

        return replace(whole, cases=lambda info: map(batched, filter(is_wanted, whole.cases(info))))

    def candidate_shapes(self) -> list[Shape]:
        return parse_sizes(*self.candidates) if self.candidates else []

    def recorded(self, sources: Sequence[Source], where: Where) -> Results:
        """The rows of the files that answer the question."""
        from clbench.analysis.advice import relevant
        from clbench.results.frame.columns import rows
        from clbench.results.load import results_of

        for name in self.given:
            if name not in ("shape", "candidates", "metric"):
                raise InputError(
                    f"{flag_of(name)} is for measuring, and --results measures nothing: leave it "
                    "out, and choose among the cases with --where"
                )
        candidates = list(map(shape_text, self.candidate_shapes()))
        results = results_of(sources, where)
        frame = relevant(results.frame, self.shape_text, candidates, self.metric)
        return results._replace(frame=frame, cases=rows(frame))

    def _lengths(self) -> Shape:
        shape, *others = parse_sizes(self.shape)
        if others or (isinstance(self.shape, str) and "," in self.shape):
            raise InputError(f"{self.shape!r} is several shapes: give one, with x between its axes")
        return shape

    def _default_working_set(self, whole: SweepRequest) -> int:
        from clbench.benchmarks.registry import default_working_set
        from clbench.sweep import devices

        wanted = devices.DeviceRequest(self.selector, True, whole.builds_kernels)
        chosen = devices.choose(wanted, devices.available())
        return max(map(default_working_set, chosen)) // _WORKING_SET_DIVISOR
