"""SciPy's Fourier transforms, for clbench, pyopencl and NumPy arrays.

The result is a new array of the input's kind, or `out`. `overwrite_x` and `workers` change nothing.
"""

from clbench.fft.functions.call import Call, Norm, Numbers
from clbench.fft.functions.dispatch import X, transform


def fft(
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
    """The Fourier transform along one axis, which is first padded with zeros or cropped to `n`."""
    return transform(Call("c2c", False, n, axis, norm, workers, one_axis=True), x, out, plan)


def ifft(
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
    """The inverse of `fft`."""
    return transform(Call("c2c", True, n, axis, norm, workers, one_axis=True), x, out, plan)


def rfft(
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
    """The n // 2 + 1 lowest frequencies of a real array along one axis."""
    return transform(Call("r2c", False, n, axis, norm, workers, one_axis=True), x, out, plan)


def irfft(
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
    """The inverse of `rfft`. `n` is the real length: by default that of `out`, or else even."""
    return transform(Call("c2r", True, n, axis, norm, workers, one_axis=True), x, out, plan)


def hfft(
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
    """The real transform of a Hermitian sequence, from its first half. `n` is as for `irfft`."""
    return transform(Call("c2r", False, n, axis, norm, workers, one_axis=True), x, out, plan)


def ihfft(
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
    """The inverse of `hfft`."""
    return transform(Call("r2c", True, n, axis, norm, workers, one_axis=True), x, out, plan)


def fft2(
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
    """`fftn`, by default over the last two axes."""
    return transform(Call("c2c", False, s, axes, norm, workers), x, out, plan)


def ifft2(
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
    """`ifftn`, by default over the last two axes."""
    return transform(Call("c2c", True, s, axes, norm, workers), x, out, plan)


def rfft2(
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
    """`rfftn`, by default over the last two axes."""
    return transform(Call("r2c", False, s, axes, norm, workers), x, out, plan)


def irfft2(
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
    """`irfftn`, by default over the last two axes."""
    return transform(Call("c2r", True, s, axes, norm, workers), x, out, plan)


def hfft2(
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
    """`hfftn`, by default over the last two axes."""
    return transform(Call("c2r", False, s, axes, norm, workers), x, out, plan)


def ihfft2(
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
    """`ihfftn`, by default over the last two axes."""
    return transform(Call("r2c", True, s, axes, norm, workers), x, out, plan)


def fftn(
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
    """The Fourier transform over `axes`, the last `ndim` or `len(s)` axes, or all of them.

    They are first padded with zeros or cropped to `s`. With `out=x` it is done in place.
    """
    return transform(Call("c2c", False, s, axes, norm, workers, ndim), x, out, plan)


def ifftn(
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
    """The inverse of `fftn`."""
    return transform(Call("c2c", True, s, axes, norm, workers, ndim), x, out, plan)


def rfftn(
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
    """The transform of a real array. The last transformed axis becomes n // 2 + 1 long."""
    return transform(Call("r2c", False, s, axes, norm, workers, ndim), x, out, plan)


def irfftn(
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
    """The inverse of `rfftn`. `s` is the real lengths of the transformed axes.

    With `axes` or `ndim` it may be just the last. Without `s` or `out`, that is taken to be even.
    """
    return transform(Call("c2r", True, s, axes, norm, workers, ndim), x, out, plan)


def hfftn(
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
    """The real transform of a Hermitian array, from its first half along the last named axis."""
    return transform(Call("c2r", False, s, axes, norm, workers, ndim), x, out, plan)


def ihfftn(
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
    """The inverse of `hfftn`."""
    return transform(Call("r2c", True, s, axes, norm, workers, ndim), x, out, plan)
