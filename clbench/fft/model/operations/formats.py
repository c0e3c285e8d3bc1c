"""How an element of any type of number is read from memory, or written. Each is `cplx` on the chip.

A dtype of shape (2,) is a complex number whose parts have a type that NumPy has no complex one for.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from clbench.fft.model.operations.operation import AccessSite

INTEGERS = {1: "char", 2: "short", 4: "int", 8: "long"}


@dataclass(frozen=True)
class Format:
    """Code to load and store element `i`, or a vector of the elements from `i` on."""

    dtype: np.dtype[Any]
    site: AccessSite

    def load(self, i: str) -> str:
        if self.dtype.kind == "c":
            return f"load_{self.site.layout}({self.site.pointers}, {i})"
        if self.dtype.shape and self._is_half:
            return self._widened(f"vload_half2(0, {self._numbers} + 2 * ({i}))", 2)
        if self.dtype.shape:  # a vector pointer loads a pair in one access, and `vload2` in two
            return self._widened(f"({self._pointer(f'const {self._name}2')})[{i}]", 2)
        if self._is_half:
            return f"cplx(vload_half(0, {self._numbers} + {i}), 0)"
        number = f"({self._numbers})[{i}]"
        return f"cplx((real){f'({number} != 0)' if self._is_bool else number}, 0)"

    def load_vector(self, stride: int) -> str:
        site = self.site
        # `loadv_blocked` takes no index before its pointer, which a negative stride may give.
        if stride != 1 or site.layout == "blocked":
            lanes = [self.load(f"i + (long){lane} * {stride}") for lane in range(site.lanes)]
            x, y = (", ".join(f"({lane}).{part}" for lane in lanes) for part in "xy")
            return f"POINT((realv)({x}), (realv)({y}))"
        if self.dtype.kind == "c":
            return f"loadv_{site.layout}({', '.join(self._parts)}, 0)"
        if self.dtype.shape:
            return f"unzipped({self.load_run('2 * i')}, {self.load_run('2 * i + LANES')})"
        return f"POINT({self.load_run('i')}, 0)"

    def store(self, i: str, z: str) -> str:
        """A real type takes the real part."""
        if self.dtype.kind == "c":
            return f"store_{self.site.layout}({self.site.pointers}, {i}, {z});"
        if self.dtype.shape:
            return f"vstore_half2({z}, 0, {self._pointer('half')} + 2 * ({i}));"
        if self._is_half:
            return f"vstore_half(({z}).x, 0, {self._pointer('half')} + {i});"
        return f"*part_real({self.site.pointers}, {i}, 0) = ({z}).x;"

    def store_vector(self, z: str) -> str:
        if self.dtype.kind == "c":
            return f"storev_{self.site.layout}({self.site.pointers}, i, {z});"
        if self.dtype.shape:
            low = self._store_run("2 * i", f"zipped_low({z})")
            return f"{low}, {self._store_run('2 * i + LANES', f'zipped_high({z})')};"
        return f"{self._store_run('i', f'{z}.x')};"

    @property
    def places(self) -> list[str]:
        """A pointer to element i in each of its planes."""
        if self.dtype.kind == "c":
            return self._parts[: 1 if self.site.layout == "interleaved" else 2]
        return [f"{self._numbers} + {'2 * i' if self.dtype.shape else 'i'}"]

    def load_run(self, start: str) -> str:
        lanes, place = self.site.lanes, f"{self._numbers} + {start}"
        if self._name == "real":
            return f"LOAD_LANES({place})"
        numbers = f"load_halves({place})" if self._is_half else f"vload{lanes}(0, {place})"
        numbers = f"min({numbers}, (uchar{lanes})(1))" if self._is_bool else numbers
        return self._widened(numbers, lanes)

    def _store_run(self, start: str, numbers: str) -> str:
        if self._is_half:
            return f"store_halves({self._pointer('half')} + {start}, {numbers})"
        return f"STORE_LANES(part_real({self.site.pointers}, {start}, 0), {numbers})"

    def _widened(self, vector: str, count: int) -> str:
        real = "float" if self.site.tables.precision == "single" else "double"
        return f"convert_{real}{count}({vector})"

    @property
    def _is_bool(self) -> bool:
        """NumPy takes any byte but 0 for true, and Pillow stores 255."""
        return self.dtype.kind == "b"

    @property
    def _is_half(self) -> bool:
        return bool(self.dtype.base == np.float16)

    @property
    def _name(self) -> str:
        base = self.dtype.base
        if base.kind == "f":
            return "half" if self._is_half else "real"
        return "u" * (base.kind != "i") + INTEGERS[base.itemsize]

    @property
    def _numbers(self) -> str:
        return self._pointer(f"const {self._name}")

    def _pointer(self, name: str) -> str:
        return f"(__global {name} *)part_real({self.site.pointers}, 0, 0)"

    @property
    def _parts(self) -> list[str]:
        return [f"part_{self.site.layout}({self.site.pointers}, i, {part})" for part in (0, 1)]
