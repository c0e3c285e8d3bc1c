"""A problem as a call of a function with NumPy's name and default scale."""

from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

from clbench.backends.protocol import Planned
from clbench.fft.model.kinds import KINDS
from clbench.fft.model.problem import Problem


def everyday_call(
    module: ModuleType,
    problem: Problem,
    x: Any,
    output: Callable[[Any], Any],
    keywords: tuple[str, str] = ("axis", "axes"),
    **more: Any,
) -> Planned:
    """`keywords` name one axis and several. `more` are further fields of the plan.

    The inverse keeps its scale, as leaving that out changes the time: it saves CuPy a pass, and
    makes NumPy compute in double precision.
    """
    kind, several = KINDS[problem.transform], len(problem.axes) > 1
    name = "ifft" if problem.transform == "c2c" and problem.inverse else kind.function
    arguments: dict[str, Any] = {keywords[several]: problem.axes if several else problem.axes[0]}
    if kind.type:
        arguments["type"] = kind.type
    elif name == "irfft":
        arguments |= {"s": problem.lengths} if several else {"n": problem.lengths[0]}
    name += "n" * several
    return Planned(
        partial(getattr(module, name), x, **arguments),
        notes=[f"everyday call: {module.__name__}.{name}"],
        output=output,
        scaled=problem.inverse,
        **more,
    )


def in_place(name: str, problem: Problem) -> str | None:
    """The refusal of a call that returns a new array."""
    return f"{name} is timed by its everyday call, which is out of place" * problem.in_place or None
