"""What no pass over frames can do, in the calls that NumPy, CuPy and PyTorch have in common."""

import math
from typing import Any

import numpy as np

from clbench.cuda.libraries import library_of

EXTENSIONS = "even", "odd", "constant"


def module_of(x: Any) -> Any:
    return library.module if (library := library_of(x)) else np


def converted(x: Any, dtype: np.dtype[Any]) -> Any:
    xp = module_of(x)
    return xp.asarray(x, dtype=getattr(xp, dtype.name))


def extended(x: Any, boundary: str | None, lead: int, length: int) -> Any:
    """The last axis gets `lead` samples at each end, and then zeros up to this length."""
    xp = module_of(x)

    def repeated(sample: Any, count: int) -> Any:
        return xp.broadcast_to(sample, (*x.shape[:-1], count))

    def beyond(edge: Any, inside: Any) -> Any:
        if boundary in ("even", "odd"):
            return xp.flip(inside if boundary == "even" else 2 * edge - inside, (-1,))
        return repeated(edge if boundary == "constant" else zero, lead)

    zero, size = xp.zeros_like(x[..., :1]), x.shape[-1]
    before = beyond(x[..., :1], x[..., 1 : lead + 1])
    after = beyond(x[..., -1:], x[..., size - 1 - lead : -1])
    return xp.concatenate([before, x, after, repeated(zero, length - size - 2 * lead)], -1)


def frames_of(x: Any, size: int, hop: int) -> Any:
    """A copy, with the last axis as (frame, sample)."""
    if hasattr(x, "unfold"):
        return x.unfold(-1, size, hop).clone()
    # CuPy's `sliding_window_view` would wait for the card.
    shape, step = (*x.shape[:-1], (x.shape[-1] - size) // hop + 1, size), x.strides[-1]
    strides = *x.strides[:-1], min(hop, x.shape[-1]) * step, step
    return module_of(x).lib.stride_tricks.as_strided(x, shape, strides).copy()


def without_trend(frames: Any) -> Any:
    """Less the straight line that fits each frame best."""
    xp, size = module_of(frames), frames.shape[-1]
    first = frames.real[(0,) * (frames.ndim - 1)]
    time = xp.cumsum(xp.ones_like(first, dtype=xp.int64), 0)
    time = xp.asarray(2 * time - (size + 1), dtype=first.dtype) / 2
    frames = frames - frames.mean(-1)[..., None]
    return frames - time * (frames * time).sum(-1)[..., None] / (size * (size**2 - 1) / 12 or 1)


def median(powers: Any) -> Any:
    """Over the last axis. It is scaled to estimate the mean, if the powers are those of noise."""
    xp, count = module_of(powers), powers.shape[-1]
    ordered = xp.sort(powers, -1)
    ordered = getattr(ordered, "values", ordered)
    middle = (ordered[..., (count - 1) // 2] + ordered[..., count // 2]) / 2
    # The median of n exponential values is this share of their mean, for an odd n.
    terms = np.arange(1, (count - 1) // 2 * 2 + 2)
    share = float(-np.sum((-1.0) ** terms / terms))
    return xp.where(xp.isnan(largest := ordered[..., -1]), largest, middle / share)


def unwrapped(angles: Any, axis: int) -> Any:
    xp = module_of(angles)
    angles = xp.moveaxis(angles, axis, -1)
    steps = angles[..., 1:] - angles[..., :-1]
    turns = xp.cumsum(xp.sign(steps) * (abs(steps) > math.pi), -1)
    angles[..., 1:] -= 2 * math.pi * turns
    return xp.moveaxis(angles, -1, axis)
