"""The power spectrum of each signal of a batch: widen, window, transform and square."""

import math
from collections.abc import Hashable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.backends.protocol import Backend, Planned
from clbench.benchmarks.fft import data, exact, precise
from clbench.benchmarks.fft.data import Data
from clbench.benchmarks.fft.parking import input_and_result
from clbench.benchmarks.fft.work import Operand, Work, spectrum_bytes
from clbench.benchmarks.pipelines import steps
from clbench.benchmarks.pipelines.chain import Chain, in_place_if_sure
from clbench.fft.model.problem import Problem
from clbench.measure.spaces.space import Space
from clbench.measure.spaces.tiles import scalars

_PARTS = {"int8": "i1", "int16": "i2", "half": "f2", "single": "f4"}


@dataclass(frozen=True)
class Spectrum(Work):
    """Its problem is the transform of the windowed signals: `r2c` if they are real."""

    input: str
    window: str

    @property
    def operands(self) -> tuple[Operand, Operand]:
        src, spectrum = super().operands
        if self._part != self.problem.real_dtype:
            src = Operand(src.shape + (2,) * (src.dtype.kind == "c"), self._part)
        return src, Operand(spectrum.shape, self.problem.real_dtype)

    @property
    def flops(self) -> float:
        weighted = (self.window != "none") * (1 if self.problem.is_real("src") else 2)
        products = weighted * math.prod(self.problem.shape)
        return self.problem.flops + products + 3 * math.prod(self.problem.complex_shape)

    @property
    def data_key(self) -> Hashable:
        return "spectrum", super().data_key, self._rows, self.input, self.window

    @property
    def row_bytes(self) -> int:
        return self._rows * math.prod(self.problem.complex_shape[1:]) * self.problem.element_bytes

    @property
    def reference_bytes(self) -> int:
        return self._window_bytes + super().reference_bytes

    def data(self, seed: int) -> Data:
        problem, window = self.problem, self._weights  # first, as making it takes memory too
        given, spectrum = input_and_result(
            lambda: self._samples(self.with_batch(self._rows).problem, seed),
            lambda given: exact.transform(problem, given, window).viewed(np.ravel),
            self.workspace,
        )
        # The powers take the spectrum's place, from its start.
        powers = spectrum.viewed(lambda a: a.view(a.real.dtype)[: a.size])
        for span in precise.spans(size := spectrum.values.size, size):
            bins = spectrum.read(span, problem.precision)
            powers.write(span, bins.real**2 + bins.imag**2)
        results = data.distinct(*powers.viewed(lambda a: a.reshape(len(given), -1)))
        return Data(data.distinct(self._stored(given)), results)

    def transforms(self, backend: Backend) -> list[Problem]:
        return [in_place_if_sure(backend, self.problem) if self._widens else self.problem]

    def buffers(self, backend: Backend) -> list[int]:
        (problem,) = self.transforms(backend)
        arrays = 1 if backend.spectrum else self._widens + (not problem.in_place)
        return [spectrum_bytes(problem)] * arrays

    def plan(self, backend: Backend, space: Space, src: Any, dst: Any) -> Planned:
        if backend.spectrum:
            return backend.spectrum(self.problem, self._weights, src, dst)
        (problem,) = self.transforms(backend)
        given = space.empty(*problem.array("src"), "interleaved") if self._widens else src
        spectrum = given if problem.in_place else space.empty(*problem.array("dst"), "interleaved")
        with ExitStack() as owned:
            chain = Chain(backend, problem.threads, owned)
            transform = chain.transform("fft", problem, given, spectrum)
            if given is not src:
                chain.add_step("window", steps.widened(src, given, self._weights))
            chain.links.append(transform)
            chain.add_step("power", steps.power(spectrum, dst))
            return chain.planned(src)

    def _samples(self, problem: Problem, seed: int) -> NDArray[Any]:
        """Random ones that the input's type can hold, in single precision."""
        parts = scalars(given := data.random_input(problem, problem.shape[0], seed))
        if self._part.kind == "i":  # away from zero, so that every signal has some power
            np.copysign(np.ceil(abs(parts) * np.iinfo(self._part).max), parts, out=parts)
        parts[...] = parts.astype(self._part)
        return given

    def _stored(self, samples: NDArray[Any]) -> Any:
        """A narrow complex number is two real ones."""
        return samples if self._part == self.problem.real_dtype else scalars(samples)

    @property
    def _part(self) -> np.dtype[Any]:
        return np.dtype(_PARTS[self.input])

    @property
    def _widens(self) -> bool:
        return self.window != "none" or self._part != self.problem.real_dtype

    @property
    def _rows(self) -> int:
        return data.distinct_rows(self.problem)

    @property
    def _window_bytes(self) -> int:
        return 0 if self.window == "none" else self.row_bytes // self._rows

    @cached_property
    def _weights(self) -> NDArray[Any] | None:
        """The periodic window along each axis, multiplied together."""
        if self.window == "none":
            return None
        from scipy import signal

        name: Any = self.window
        lines = [signal.get_window(name, length) for length in self.problem.lengths]
        return np.asarray(reduce(np.multiply.outer, lines), self.problem.real_dtype)
