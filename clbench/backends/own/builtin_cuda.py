"""clbench's own FFT under CUDA. Its kernels are those of `builtin`, and CuPy has its arrays."""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

from clbench.backends import cufft
from clbench.backends.own import builtin
from clbench.backends.protocol import Planned, versions_of


def _on_cuda(make: Callable[..., Planned] | None) -> Callable[..., Planned]:
    def made(problem: Any, *arguments: Any, **knobs: Any) -> Planned:
        from clbench.cuda.arrays import lent

        assert make
        *others, src, dst = arguments
        read = lent(src)
        planned = make(problem, *others, read, read if dst is src else lent(dst), **knobs)
        return replace(planned, kernels=(), with_events=None)  # a launch makes no event here

    return made


def _missing() -> str:
    if hint := cufft.BACKEND.missing():
        return hint
    return "" if versions_of("cuda-bindings") else 'run `pip install "clbench[cuda]"`'


def _load() -> None:
    import_module("cupy")
    import_module("clbench.cuda.card")


def _versions() -> dict[str, str]:
    return cufft.BACKEND.versions() | versions_of("cuda-bindings")


BACKEND = replace(
    builtin.BACKEND,
    name="builtin-cuda",
    memory="cuda",
    layouts=("interleaved",),
    missing=_missing,
    load=_load,
    versions=_versions,
    plan=_on_cuda(builtin.BACKEND.plan),
    convolve=_on_cuda(builtin.BACKEND.convolve),
    spectrum=_on_cuda(builtin.BACKEND.spectrum),
    frames=_on_cuda(builtin.BACKEND.frames),
    half=_on_cuda(builtin.BACKEND.half),
)
