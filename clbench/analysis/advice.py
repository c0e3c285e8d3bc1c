"""What `advise` concludes: a shape and its candidates, ranked by the time of one transform."""

import math
import operator
from collections.abc import Sequence
from typing import Literal, NamedTuple

import pandas as pd

from clbench.analysis.inference import leads
from clbench.analysis.metrics import METRICS, amount, check_metric, has
from clbench.analysis.speedups import lead
from clbench.analysis.traits import TRAITS, batch_name
from clbench.base.errors import InputError
from clbench.results.frame.columns import rows
from clbench.results.frame.row import Row, axes_of, grouped, lengths
from clbench.results.record import FAILURES
from clbench.sweep.padding import MOST_GROWTH, fast_shape

_LOADS = ("cold cache", "sustained")


class Advice(NamedTuple):
    """For one question: the rows that differ only in what the user is free to choose."""

    question: str
    timed: list[Row]  # the fastest first
    failed: list[Row]
    plain: Row | None  # the best of the shape itself
    padded: Row | None  # the best of another shape
    verdict: Literal["no gain", "gain", "noise", "one round"]
    fast_shape: str  # by `clbench.fft.next_fast_len`


def relevant(frame: pd.DataFrame, shape: str, named: Sequence[str], metric: str) -> pd.DataFrame:
    """The FFTs of the shape and of the `named` ones: by default, all that it can be padded to."""
    ffts = frame[frame["benchmark"] == "fft"]

    def is_wanted(other: str, params: str) -> bool:
        if other == shape or named:
            return other in (shape, *named)
        pairs = enumerate(zip(lengths(shape), lengths(other), strict=False))
        kept = all(n == m for axis, (n, m) in pairs if axis not in axes_of(other, params))
        return kept and is_padding(shape, other) and points(other) <= MOST_GROWTH * points(shape)

    found = ffts.loc[list(map(is_wanted, ffts["shape"], ffts["params"]))]
    if found.empty:
        shapes = ffts["shape"].unique()
        near = sorted(shapes, key=lambda other: abs(math.log(points(other) / points(shape))))
        held = f"they have {', '.join(near[:6])}" if near else "they hold no FFT"
        raise InputError(
            f"these results have neither {shape} nor a candidate for it ({held}): "
            f"measure them with `clbench advise {shape}`"
        )
    check_metric(rows(found), metric)
    return found


def points(shape: str) -> int:
    return math.prod(lengths(shape))


def is_padding(shape: str, other: str) -> bool:
    ours, theirs = lengths(shape), lengths(other)
    return len(ours) == len(theirs) and all(map(operator.le, ours, theirs))


def ranked(frame: pd.DataFrame, shape: str, metric: str) -> pd.DataFrame:
    """The frame, fastest first, with `per_transform_s`, `padded` and `extra_memory`."""
    result = frame.assign(
        per_transform_s=frame[METRICS[metric].column] / frame["batch"].astype("float64").fillna(1),
        padded=frame["shape"] != shape,
        extra_memory=frame["points"].astype("float64") / points(shape) - 1,
    )
    return result.sort_values("per_transform_s", kind="stable", ignore_index=True)


def advise(cases: Sequence[Row], shape: str, metric: str) -> list[Advice]:
    questions = grouped((row for row in cases if row.status != "unsupported"), _question)
    return [_advice(question, questions[question], shape, metric) for question in sorted(questions)]


def _question(row: Row) -> str:
    words = [trait(row) for name, trait in TRAITS.items() if name != "layout"]
    words += [batch_name(row), row.memory and f"{row.memory} memory"]
    return ", ".join(filter(None, (*words, *(load for load in _LOADS if load in row.tags))))


def _advice(question: str, cases: Sequence[Row], shape: str, metric: str) -> Advice:
    timed = sorted((row for row in cases if has(row, metric)), key=lambda row: amount(row, metric))
    own, others = ([row for row in timed if (row.shape == shape) == it] for it in (True, False))
    failed = [row for row in cases if row.status in FAILURES]
    fast, transform = lengths(shape), cases[0].transform or "c2c"
    if transform not in ("dct1", "dst1"):  # their FFT has another length than their array
        fast = fast_shape(fast, axes_of(shape, cases[0].params), real=transform != "c2c")
    plain, padded = (next(iter(found), None) for found in (own, others))
    advice = Advice(question, timed, failed, plain, padded, "no gain", "x".join(map(str, fast)))
    if not (plain and padded) or timed[0] is plain:
        return advice
    gain = lead([(padded, plain)], metric)
    if leads(gain, choices=len(own) * len(others)):
        return advice._replace(verdict="gain")
    return advice._replace(verdict="noise" if gain.spreads else "one round")
