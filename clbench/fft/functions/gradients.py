"""The transforms as operations that PyTorch can differentiate. Each is linear, and has an adjoint.

The adjoint is made of the same operations, so it has a gradient of its own.
"""

import math
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from clbench.fft.functions.call import Call
from clbench.fft.model.kinds import KINDS
from clbench.fft.model.transforms import Transform, TrigonometricProblem

Run = Callable[[Call, Any], Any]
_ADJOINT_NORMS = {None: "forward", "backward": "forward", "ortho": "ortho", "forward": "backward"}


def with_gradient(torch: Any, run: Run, call: Call, problem: Transform, x: Any) -> Any:
    """`run` makes a call on a tensor."""
    adjoint = partial(_adjoint, torch, run, call, problem, tuple(x.shape), x.is_complex())
    return _linear(torch).apply(x, partial(run, call), adjoint)


@cache
def _linear(torch: Any) -> Any:
    class Linear(torch.autograd.Function):  # type: ignore[misc]
        @staticmethod
        def forward(x: Any, there: Any, adjoint: Any) -> Any:
            return there(x.detach())

        @staticmethod
        def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
            _, ctx.there, ctx.adjoint = inputs

        @staticmethod
        def backward(ctx: Any, gradient: Any) -> Any:
            return ctx.adjoint(gradient), None, None

        @staticmethod
        def jvp(ctx: Any, tangent: Any, *_: Any) -> Any:
            return ctx.there(tangent)

    return Linear


def _adjoint(
    torch: Any, run: Run, call: Call, problem: Transform, shape: Any, is_complex: bool, y: Any
) -> Any:
    def weighted(x: Any, axis: int, shift: float, on_mirror: float, elsewhere: float) -> Any:
        """A point is on a mirror if the sequence's symmetry gives it no twin."""
        doubled = 2 * (torch.arange(x.shape[axis], device=x.device)) + round(2 * shift)
        weights = torch.full_like(doubled, elsewhere, dtype=x.real.dtype)
        weights.masked_fill_(doubled % kind.period(problem.shape[axis]) == 0, on_mirror)
        return x * weights.reshape(-1, *[1] * (x.ndim - 1 - axis))

    kind = KINDS[problem.transform]
    name = {"r2c": "c2c", "c2r": "r2c"}.get(call.transform, call.transform)
    back = Call(name, not call.inverse, problem.lengths, problem.axes, _ADJOINT_NORMS[call.norm], 1)
    # A cosine or sine transform is an orthogonal one between two weightings.
    weighs = isinstance(problem, TrigonometricProblem) and not problem.orthogonal
    for axis in problem.axes * weighs:
        y = weighted(y, axis, kind.result_shift, math.sqrt(2), 1)
    x = run(back._replace(type=call.type, orthogonalize=True), y)
    for axis in problem.axes * weighs:
        x = weighted(x, axis, kind.sample_shift, math.sqrt(0.5), 1)
    if call.transform == "c2r":
        x = weighted(x, problem.axes[-1], 0, 1, 2)
    x = x if is_complex else x.real
    ends = [n for missing in np.subtract(shape, x.shape)[::-1].tolist() for n in (0, missing)]
    return torch.nn.functional.pad(x, ends) if any(ends) else x  # which also crops
