"""A large batch described by a few rows, so that it is made and checked where it lives."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.measure.harness import Errors


@dataclass(frozen=True, eq=False)
class Tiles:
    """Entry t of the batch is `values[t % rows] * factors[t % period]`.

    There is one row, or a row for each factor. Factors are signed powers of two, so scaling is
    exact. In an expected output, NaN marks padding that may hold anything.
    """

    # (rows, size), in the dtype of the array, or in real numbers if that is narrow.
    values: NDArray[Any]
    factors: tuple[float, ...]
    energies: NDArray[np.float64]  # the squared L2 norm of each row
    # What rounding a more precise reference to `values` took off, in single precision.
    residues: NDArray[Any] | None = None
    filled: float = 1.0  # the share of a row that is no padding

    @property
    def nbytes(self) -> int:
        return self.values.nbytes + (0 if self.residues is None else self.residues.nbytes)

    @property
    def weights(self) -> NDArray[np.float64]:
        """For each factor, what turns a squared error into a relative one."""
        return 1 / (np.resize(self.energies, len(self.factors)) * np.square(self.factors))

    def errors(self, entry: float, element: float) -> Errors:
        """From the largest squared errors of an entry and of an element, times `weights`."""
        return Errors(math.sqrt(entry), math.sqrt(element * self.values.shape[1] * self.filled))


def errors_of(got: NDArray[Any], right: NDArray[Any]) -> Errors:
    """For an output that is compared whole. If all of `right` is 0, the errors are absolute."""
    right = right.astype(np.result_type(right, np.float64), copy=False)
    with np.errstate(all="ignore"):
        scale = np.abs(right).max() or 1.0  # squares would overflow or vanish at the extremes
        off, norm = np.abs(got - right) / scale, float(np.linalg.norm(right / scale)) or 1.0
        crest = math.sqrt(right.size) / norm
        return Errors(float(np.linalg.norm(off)) / norm, float(off.max()) * crest, crest)


def scalars(array: Any) -> Any:
    """A contiguous NumPy or CuPy array as one row of real numbers for each entry of axis 0."""
    return array.reshape(array.shape[0], -1).view(array.real.dtype)


def energies(values: NDArray[Any]) -> NDArray[np.float64]:
    flat = scalars(values)
    return np.asarray(np.einsum("ij,ij->i", flat, flat, dtype=np.float64))


def period_for(lengths: Iterable[int]) -> int:
    """A small odd prime that divides no length, so that no slip by a stride goes unseen."""
    product = math.prod(lengths)
    primes = (n for n in count(7, 2) if all(n % d for d in range(3, n)))
    return next(prime for prime in primes if product % prime)


def distinct_factors(period: int) -> tuple[float, ...]:
    """1, -1, 2, -2 and so on: any two multiples of one row differ by half or more."""
    return tuple((-1.0) ** i * 2.0 ** (i // 2) for i in range(period))
