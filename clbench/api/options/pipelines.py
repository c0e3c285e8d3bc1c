"""The options of `convolve` and `spectrum`, and the cases that they make."""

import itertools
from collections.abc import Sequence

from clbench.api.options import values
from clbench.api.options.fft import ContestOptions, ProblemOptions
from clbench.api.options.option import Section
from clbench.base.errors import InputError
from clbench.sweep.request import Choices, check_case_count, each, each_param
from clbench.sweep.sizes import Shape, Size, parse_sizes, shape_text

_PIPELINE = Section(1, "the pipeline (lists multiply)")
_WINDOWS = ("hann", "none", "hamming", "blackman", "blackmanharris", "flattop")


def _hop(value: object) -> str:
    if isinstance(value, str) and value.strip().endswith("%"):
        if (share := values.positive(value.strip()[:-1])) > 10**4:
            raise InputError("a hop is at most 100 frames")
        return f"{share:g}%"
    return str(values.count(2**40)(value))


def _average(value: object) -> str:
    return "all" if str(value).strip().lower() == "all" else str(values.count(2**40)(value))


class _SignalOptions(ProblemOptions):
    real: bool = _PIPELINE.switch("real signals; default: complex ones")

    def _signals(self, name: str, shapes: Sequence[Shape]) -> Choices:
        common = {"benchmark": name, "operation": name, "transform": "r2c" if self.real else "c2c"}
        return [common | {"shape": shape} for shape in shapes]


class FilterOptions(_SignalOptions):
    filter: tuple[Size, ...] = _PIPELINE.repeated(
        values.size, (), "SHAPE", "like 129 or 15x15; default: as large as the signal", nargs="+"
    )
    mode: tuple[str, ...] = _PIPELINE.choices(("circular", "full", "same", "valid"))
    layout: tuple[str, ...] = _PIPELINE.choices(values.LAYOUTS)
    precision: tuple[str, ...] = _PIPELINE.choices(values.PRECISIONS)

    def problems(self, shapes: Sequence[Shape]) -> list[Choices]:
        try:
            filters = parse_sizes(*self.filter) if "filter" in self.given else []
        except InputError as error:
            raise self.usage_error(f"argument --filter: {error}") from None
        check_case_count(len(shapes) * len(filters), "these options")
        for shape, taps in itertools.product(shapes, filters):
            self._check_fit(shape, taps)
        return [
            self._signals("convolve", shapes),
            each("precision", self.precision),
            each_param("filter", [*map(shape_text, filters)] or [None]),
            each_param("mode", self.mode),
            each("batch", self.batch),
            each("layout", values.LAYOUTS[:1] if self.real else self.layout),
        ]

    def _check_fit(self, shape: Shape, taps: Shape) -> None:
        strict = [mode for mode in self.mode if mode in ("circular", "valid")]
        if len(taps) != len(shape):
            fix = "give it as many axes, with a length of 1 where it has no taps"
        elif strict and any(map(int.__gt__, taps, shape)):
            fix = f"in {strict[0]} mode it must not be the longer, so use --mode full or same"
        else:
            return
        raise InputError(
            f"--filter {shape_text(taps)} does not fit size {shape_text(shape)}: {fix}"
        )


class ConvolveOptions(ContestOptions, FilterOptions):
    command = "convolve"


class SpectrumOptions(ContestOptions, _SignalOptions):
    command = "spectrum"

    input: tuple[str, ...] = _PIPELINE.choices(("int16", "int8", "half", "single"))
    window: tuple[str, ...] = _PIPELINE.choices(_WINDOWS)
    hop: tuple[str, ...] = _PIPELINE.values(
        _hop,
        (),
        "N,...",
        "cut one stream into frames of each size, so many samples apart, or a share like 25%%",
    )
    average: tuple[str, ...] = _PIPELINE.values(
        _average, (), "N|all,...", "take the mean power of so many frames at a time"
    )

    def problems(self, shapes: Sequence[Shape]) -> list[Choices]:
        has_frames = bool(self.hop or self.average)
        for shape in shapes:
            if has_frames and len(shape) > 1:
                flag = "--hop" if self.hop else "--average"
                raise InputError(f"{flag} needs frames of one axis, not {shape_text(shape)}")
        return [
            self._signals("spectrum", shapes),
            each_param("hop", self.hop or ["100%" if has_frames else None]),
            each_param("average", [None if n == "1" else n for n in self.average or ["1"]]),
            [{"precision": "single", "layout": "interleaved"}],
            each_param("input", self.input),
            each_param("window", self.window),
            each("batch", self.batch),
        ]
