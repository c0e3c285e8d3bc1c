"""SciPy's cosine and sine transforms, of types 1 to 4. Arrays are as for the Fourier ones."""

from clbench.fft.functions.call import Call, Norm, Numbers
from clbench.fft.functions.dispatch import X, transform


def dct(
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
    """The cosine transform along one axis, which is first padded with zeros or cropped to `n`."""
    call = Call("dct", False, n, axis, norm, workers, None, True, type, orthogonalize)
    return transform(call, x, out, None)


def idct(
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
    """The inverse of `dct` of this type."""
    call = Call("dct", True, n, axis, norm, workers, None, True, type, orthogonalize)
    return transform(call, x, out, None)


def dst(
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
    """The sine transform along one axis, which is first padded with zeros or cropped to `n`."""
    call = Call("dst", False, n, axis, norm, workers, None, True, type, orthogonalize)
    return transform(call, x, out, None)


def idst(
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
    """The inverse of `dst` of this type."""
    call = Call("dst", True, n, axis, norm, workers, None, True, type, orthogonalize)
    return transform(call, x, out, None)


def dctn(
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
    """The cosine transform over `axes`, the last `ndim` or `len(s)` axes, or all of them."""
    call = Call("dct", False, s, axes, norm, workers, ndim, False, type, orthogonalize)
    return transform(call, x, out, None)


def idctn(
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
    """The inverse of `dctn` of this type."""
    call = Call("dct", True, s, axes, norm, workers, ndim, False, type, orthogonalize)
    return transform(call, x, out, None)


def dstn(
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
    """The sine transform over `axes`, the last `ndim` or `len(s)` axes, or all of them."""
    call = Call("dst", False, s, axes, norm, workers, ndim, False, type, orthogonalize)
    return transform(call, x, out, None)


def idstn(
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
    """The inverse of `dstn` of this type."""
    call = Call("dst", True, s, axes, norm, workers, ndim, False, type, orthogonalize)
    return transform(call, x, out, None)
