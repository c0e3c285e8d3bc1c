"""The options of `convolve` and `spectrum`."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from clbench.api.options import values
from clbench.api.options.fft import ContestOptions
from clbench.api.options.option import Section, text_of
from clbench.base.errors import InputError
from clbench.sweep.sizes import Shape, parse_sizes

if TYPE_CHECKING:
    from clbench.sweep.fft_cases import FftCases

_PIPELINE = Section(1, "the pipeline (lists multiply)")
_WINDOWS = ("hann", "none", "hamming", "blackman", "blackmanharris", "flattop")


@dataclass(frozen=True, kw_only=True)
class _PipelineOptions(ContestOptions):
    real: bool = _PIPELINE.switch("real signals; default: complex ones")

    def _cases(
        self,
        shapes: Sequence[Shape],
        layouts: Sequence[str],
        precisions: Sequence[str],
        pipelines: Sequence[dict[str, str]],
    ) -> FftCases:
        from clbench.sweep.fft_cases import FftCases

        return FftCases(
            shapes=shapes,
            layouts=layouts,
            precisions=precisions,
            transforms=["r2c" if self.real else "c2c"],
            directions=[""],
            placements=[""],
            batches=self.batch,
            axes=None,
            families=self.family or ("",),
            benchmark=self.command,
            pipelines=pipelines,
        )


@dataclass(frozen=True, kw_only=True)
class ConvolveOptions(_PipelineOptions):
    command = "convolve"

    filter: tuple[str, ...] | None = _PIPELINE.repeated(
        str, None, "SHAPE", "like 129 or 15x15; default: as large as the signal", nargs="+"
    )
    mode: tuple[str, ...] = _PIPELINE.choices(("circular", "full", "same", "valid"))
    layout: tuple[str, ...] = _PIPELINE.choices(values.LAYOUTS)
    precision: tuple[str, ...] = _PIPELINE.choices(values.PRECISIONS)

    def cases(self, shapes: Sequence[Shape]) -> FftCases:
        try:
            filters = parse_sizes(" ".join(self.filter)) if self.filter else []
        except InputError as error:
            raise self.usage_error(f"argument --filter: {error}") from None
        pairs = itertools.product(map(text_of, filters or [()]), self.mode)
        pipelines = [{"filter": taps, "mode": mode} for taps, mode in pairs]
        layouts = values.LAYOUTS[:1] if self.real else self.layout
        found = self._cases(shapes, layouts, self.precision, pipelines)
        for shape, taps in itertools.product(shapes, filters):
            self._check_fit(shape, taps)
        return found

    def _check_fit(self, shape: Shape, taps: Shape) -> None:
        both = f"--filter {text_of(taps)} does not fit size {text_of(shape)}"
        if len(taps) != len(shape):
            raise InputError(
                f"{both}: give it as many axes, with a length of 1 where it has no taps"
            )
        strict = [mode for mode in self.mode if mode in ("circular", "valid")]
        if strict and any(map(int.__gt__, taps, shape)):
            raise InputError(
                f"{both}: in {strict[0]} mode it must not be the longer, so use --mode full or same"
            )


@dataclass(frozen=True, kw_only=True)
class SpectrumOptions(_PipelineOptions):
    command = "spectrum"

    input: tuple[str, ...] = _PIPELINE.choices(("int16", "int8", "half", "single"))
    window: tuple[str, ...] = _PIPELINE.choices(_WINDOWS)

    def cases(self, shapes: Sequence[Shape]) -> FftCases:
        pairs = itertools.product(self.input, self.window)
        pipelines = [{"input": stored, "window": window} for stored, window in pairs]
        return self._cases(shapes, values.LAYOUTS[:1], values.PRECISIONS[:1], pipelines)
