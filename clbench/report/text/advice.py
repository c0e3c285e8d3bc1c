"""What `advise` concludes: a shape and its candidates, ranked by the time of one transform."""

import math
import operator
from collections.abc import Iterator, Sequence

import pandas as pd

from clbench.analysis.inference import leads
from clbench.analysis.metrics import amount
from clbench.analysis.speedups import check_metric, lead
from clbench.analysis.traits import origin_namer
from clbench.base.errors import InputError
from clbench.base.units import format_bytes, format_seconds
from clbench.report.text.caveats import was_wrong
from clbench.report.text.words import grid, listed, wrap
from clbench.results.frame import columns as frames
from clbench.results.frame.columns import Row
from clbench.results.record import FAILURES
from clbench.sweep.padding import MOST_GROWTH, fast_shape

# What must agree for two rows to be choices for one job.
_JOB = ("precision", "transform", "direction", "placement")
_ELEMENT_BYTES = {"half": 4, "single": 8, "double": 16}


def relevant(
    frame: pd.DataFrame, shape: str, candidates: Sequence[str], metric: str
) -> pd.DataFrame:
    """The FFTs of the shape and of the candidates: by default, all that it can be padded to."""
    ffts = frame[frame["benchmark"] == "fft"]
    measured = list(ffts["shape"].unique())

    def is_wanted(other: str, params: str) -> bool:
        if other == shape or candidates:
            return other in (shape, *candidates)
        axes = frames.axes_of(params)
        pairs = enumerate(zip(frames.lengths(shape), frames.lengths(other), strict=False))
        kept = all(n == m for axis, (n, m) in pairs if axes and str(axis) not in axes)
        return kept and _is_padding(shape, other) and _points(other) <= MOST_GROWTH * _points(shape)

    found = ffts.loc[list(map(is_wanted, ffts["shape"], ffts["params"]))]
    if found.empty:
        nearest = sorted(measured, key=lambda other: abs(math.log(_points(other) / _points(shape))))
        has = f"they have {listed(nearest)}" if nearest else "they hold no FFT"
        raise InputError(
            f"these results have neither {shape} nor a candidate for it ({has}): "
            f"measure them with `clbench advise {shape}`"
        )
    check_metric(frames.rows(found), metric)
    return found


def _points(shape: str) -> int:
    return math.prod(frames.lengths(shape))


def _is_padding(shape: str, other: str) -> bool:
    ours, theirs = frames.lengths(shape), frames.lengths(other)
    return len(ours) == len(theirs) and all(map(operator.le, ours, theirs))


def ranked(frame: pd.DataFrame, shape: str, metric: str) -> pd.DataFrame:
    """The frame, fastest first, with `per_transform_s`, `padded` and `extra_memory`."""
    result = frame.assign(
        per_transform_s=frame[f"{metric}_s"] / frame["batch"].astype("float64").fillna(1),
        padded=frame["shape"] != shape,
        extra_memory=frame["points"].astype("float64") / _points(shape) - 1,
    )
    return result.sort_values("per_transform_s", kind="stable", ignore_index=True)


def advice_lines(
    frame: pd.DataFrame,
    shape: str,
    metric: str,
    candidates: Sequence[str] = (),
    whole: pd.DataFrame | None = None,
) -> Iterator[str]:
    rows = frames.rows(ranked(frame, shape, metric))
    every = rows if whole is None else frames.rows(whole)
    origin = origin_namer(rows)
    rows = [row._replace(device=origin(row)) for row in rows]
    several_devices = len({row.device for row in rows}) > 1
    jobs = frames.grouped((row for row in rows if row.status != "unsupported"), _job)
    for job, group in sorted(jobs.items()):
        advice = _Advice(group, shape, metric, several_devices, every)
        where = "" if several_devices or not group[0].device else f" on {group[0].device}"
        yield from wrap(", ".join(filter(None, (shape, job))) + where)
        yield ""
        yield from advice.table()
        yield ""
        for sentence in advice.sentences():
            yield from wrap(sentence)
        fast = _fast_shape(shape, group[0])
        if fast != shape:
            timed = any(row.shape == fast for row in group)
            yield from wrap(
                f"clbench.fft.next_fast_len gives {fast}{', which was not measured' * (not timed)}."
            )
        yield ""
    if not any(row.status == "ok" and row.shape == shape for row in rows):
        reasons = (row.message for row in rows if row.status == "unsupported")
        for reason in dict.fromkeys(reasons):
            yield from wrap(f"unsupported: {reason}")
    present = {row.shape for row in rows if row.status != "unsupported"}
    if absent := listed(other for other in candidates if other not in present):
        yield from wrap(f"Not measured: {absent}.")


def _fast_shape(shape: str, row: Row) -> str:
    lengths = frames.lengths(shape)
    axes = list(map(int, frames.axes_of(row.params) or range(len(lengths))))
    if row.transform in ("dct1", "dst1"):  # their FFT has another length
        return shape
    return "x".join(map(str, fast_shape(lengths, axes, row.transform not in ("c2c", ""))))


def _job(row: Row) -> str:
    words = [getattr(row, name) for name in _JOB]
    words[-1] = {"in": "in place", "out": "out of place"}.get(row.placement, "")
    batch = "" if row.auto_batch or not row.batch else f"batch {row.batch}"
    memory = frames.end_to_end(row.params)
    words += [tag for tag in ("cold cache", "sustained") if tag in frames.tags(row)]
    return ", ".join(
        filter(None, (*words, batch, row.problem_params, memory and f"{memory} memory"))
    )


class _Advice:
    def __init__(
        self, rows: Sequence[Row], shape: str, metric: str, name_devices: bool, every: Sequence[Row]
    ) -> None:
        self._every = every
        self._shape, self._metric, self._name_devices = shape, metric, name_devices
        self._timed = [row for row in rows if row.status == "ok" and self._time(row) > 0]
        self._failed = [row for row in rows if row.status in FAILURES]
        self._plain = next((row for row in self._timed if row.shape == shape), None)
        self._padded = next((row for row in self._timed if row.shape != shape), None)

    def table(self) -> list[str]:
        time = "total/transform" if self._metric == "total" else "time/transform"
        lines = [["shape", "backend", "layout", "device", time, "speed-up", "extra memory"]]
        for row in self._timed:
            gain = f"{self._time(self._plain) / self._time(row):.2f}x" if self._plain else ""
            names = [row.shape, frames.solver(row), row.layout, row.device]
            lines.append([*names, format_seconds(self._time(row)), gain, self._extra(row)])
        if not self._name_devices:
            lines = [line[:3] + line[4:] for line in lines]
        return grid(lines, left=3 + self._name_devices)

    def sentences(self) -> Iterator[str]:
        plain, padded = self._plain, self._padded
        yield f"Best as it stands: {self._choice(plain) if plain else 'none was timed'}."
        if padded:
            pads = _is_padding(self._shape, padded.shape)
            change = "Padding" if pads else "Another size"
            yield (
                f"Best {'with padding' if pads else 'of another size'}: {padded.shape}, "
                f"{self._choice(padded)}, for {self._extra(padded)} of memory. "
                f"{self._verdict(plain, padded, change)}"
            )
            yield (
                f"{change} changes the frequency grid: the result is not the transform of "
                f"{self._shape} points."
                + " That suits convolution, and not exact frequency bins."
                * pads
            )
        for row in self._failed:
            yield f"Not ranked: {frames.solver(row)} at {row.shape} is {row.status} ({row.message})"

    def _verdict(self, plain: Row | None, padded: Row, change: str) -> str:
        if plain is None:
            return ""
        gain = self._time(plain) / self._time(padded)
        if gain <= 1:
            return f"{change} does not pay."
        claim = f"That is {gain:.2f}x as fast, not counting the copy into the other array."
        found = lead([(padded, plain)], self._metric)
        unpadded = sum(row.shape == self._shape for row in self._timed)
        if leads(found, choices=unpadded * (len(self._timed) - unpadded)):
            return claim
        if found.spreads:
            return f"{claim} The gain is within the noise: measure more rounds to tell."
        return f"{claim} One round cannot tell that from noise: measure with --rounds 5."

    def _choice(self, row: Row) -> str:
        where = f" on {row.device}" if self._name_devices else ""
        time = format_seconds(self._time(row))
        who = ", ".join(filter(None, (frames.solver(row), row.layout)))
        return f"{who}{where}, {time} a transform{was_wrong(row, self._every)}"

    def _time(self, row: Row) -> float:
        return amount(row, self._metric)

    def _extra(self, row: Row) -> str:
        """In one array of one transform."""
        points = _points(self._shape)
        extra = row.points - points
        size = _ELEMENT_BYTES.get(row.precision, 0) // (1 if row.transform == "c2c" else 2)
        amount = f" ({format_bytes(abs(extra) * size)})" if size else ""
        return f"{extra / points:+.1%}{amount}" if extra else "none"
