"""SciPy's transforms, for every kind of array. They share five signatures."""

import inspect
from typing import Any, TypeVar, cast

import pyopencl.array
from numpy.typing import NDArray

from clbench.fft.functions.call import Norm, Numbers
from clbench.fft.functions.dispatch import transform
from clbench.opencl.arrays.array import DeviceArray

X = TypeVar("X", DeviceArray, pyopencl.array.Array, NDArray[Any], Any)  # the last is for the rest

_ARRAYS = """

The result is a new array of the input's kind, or `out`. With `out=x` it is done in place.
`overwrite_x` and `workers` change nothing."""


class _Function:
    """As NumPy's ufuncs are, each is an object with a name and a docstring of its own."""

    def __init__(self, name: str, kind: str, doc: str) -> None:
        self.__name__ = self.__qualname__ = name
        typed = inspect.signature(cast("Any", self)).parameters.values()
        signature = inspect.Signature([each.replace(annotation=each.empty) for each in typed])
        self.__doc__, self.__module__ = f"{name}{signature}\n\n{doc}{_ARRAYS}", "clbench.fft"
        self._kind, self._inverse = kind, name.startswith("i")

    def __repr__(self) -> str:
        return f"<function clbench.fft.{self.__name__}>"

    def __reduce__(self) -> str:
        return self.__name__


class _Fourier(_Function):
    def __call__(
        self,
        x: X,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: X | None = None,
    ) -> X:
        call = self._kind, self._inverse, n, axis, norm, workers, None, True
        return transform(call, x, out, plan)  # type: ignore[no-any-return]


class _Fourier2(_Function):
    def __call__(
        self,
        x: X,
        s: Numbers = None,
        axes: Numbers = (-2, -1),
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        out: X | None = None,
    ) -> X:
        call = self._kind, self._inverse, s, axes, norm, workers
        return transform(call, x, out, plan)  # type: ignore[no-any-return]


class _FourierN(_Function):
    def __call__(
        self,
        x: X,
        s: Numbers = None,
        axes: Numbers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: None = None,
        ndim: int | None = None,
        out: X | None = None,
    ) -> X:
        call = self._kind, self._inverse, s, axes, norm, workers, ndim
        return transform(call, x, out, plan)  # type: ignore[no-any-return]


class _Trigonometric(_Function):
    def __call__(
        self,
        x: X,
        type: int = 2,
        n: int | None = None,
        axis: int = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        out: X | None = None,
    ) -> X:
        call = self._kind, self._inverse, n, axis, norm, workers, None, True, type, orthogonalize
        return transform(call, x, out)  # type: ignore[no-any-return]


class _TrigonometricN(_Function):
    def __call__(
        self,
        x: X,
        type: int = 2,
        s: Numbers = None,
        axes: Numbers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
        *,
        ndim: int | None = None,
        out: X | None = None,
    ) -> X:
        call = self._kind, self._inverse, s, axes, norm, workers, ndim, False, type, orthogonalize
        return transform(call, x, out)  # type: ignore[no-any-return]


_ONE = "along one axis, which is first padded with zeros or cropped to `n`."
_MANY = "over `axes`, the last `ndim` or `len(s)` axes, or all. They are padded or cropped to `s`."
_EVEN = "The real length is by default that of `out`, or else even."

fft = _Fourier("fft", "c2c", f"The Fourier transform {_ONE}")
ifft = _Fourier("ifft", "c2c", "The inverse of `fft`.")
rfft = _Fourier("rfft", "r2c", f"The n // 2 + 1 lowest frequencies of a real array {_ONE}")
irfft = _Fourier("irfft", "c2r", f"The inverse of `rfft`. {_EVEN}")
hfft = _Fourier("hfft", "c2r", f"The real transform of half a Hermitian sequence. {_EVEN}")
ihfft = _Fourier("ihfft", "r2c", "The inverse of `hfft`.")

fft2 = _Fourier2("fft2", "c2c", "`fftn`, by default over the last two axes.")
ifft2 = _Fourier2("ifft2", "c2c", "`ifftn`, by default over the last two axes.")
rfft2 = _Fourier2("rfft2", "r2c", "`rfftn`, by default over the last two axes.")
irfft2 = _Fourier2("irfft2", "c2r", "`irfftn`, by default over the last two axes.")
hfft2 = _Fourier2("hfft2", "c2r", "`hfftn`, by default over the last two axes.")
ihfft2 = _Fourier2("ihfft2", "r2c", "`ihfftn`, by default over the last two axes.")

fftn = _FourierN("fftn", "c2c", f"The Fourier transform {_MANY}")
ifftn = _FourierN("ifftn", "c2c", "The inverse of `fftn`.")
rfftn = _FourierN("rfftn", "r2c", "`fftn` of a real array. The last named axis is halved.")
irfftn = _FourierN("irfftn", "c2r", f"The inverse of `rfftn`. `s` has the real lengths. {_EVEN}")
hfftn = _FourierN("hfftn", "c2r", "`fftn` of a Hermitian array, halved along the last named axis.")
ihfftn = _FourierN("ihfftn", "r2c", "The inverse of `hfftn`.")

dct = _Trigonometric("dct", "dct", f"The cosine transform {_ONE}")
idct = _Trigonometric("idct", "dct", "The inverse of `dct` of this type.")
dst = _Trigonometric("dst", "dst", f"The sine transform {_ONE}")
idst = _Trigonometric("idst", "dst", "The inverse of `dst` of this type.")

dctn = _TrigonometricN("dctn", "dct", f"The cosine transform {_MANY}")
idctn = _TrigonometricN("idctn", "dct", "The inverse of `dctn` of this type.")
dstn = _TrigonometricN("dstn", "dst", f"The sine transform {_MANY}")
idstn = _TrigonometricN("idstn", "dst", "The inverse of `dstn` of this type.")
