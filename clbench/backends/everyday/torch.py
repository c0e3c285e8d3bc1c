"""`torch.fft`, on the CPU or on an NVIDIA card. A tensor shares the memory of the case's array."""

from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from typing import Any

from numpy.typing import NDArray

from clbench.backends.everyday import cupy as cupy_backend
from clbench.backends.everyday.call import everyday_call, in_place
from clbench.backends.protocol import Backend, Frames, Planned, has_module, versions_of
from clbench.backends.threads import without_thread_limits
from clbench.backends.workspace import array_bytes, on_host
from clbench.base.errors import UnsupportedError
from clbench.fft.model.kinds import FOURIER
from clbench.fft.model.problem import Problem

_KEYWORDS = "dim", "dim"
_MOST_AXES = 7  # in MKL, which the wheels for x86-64 use


@cache
def _library() -> Any:
    with without_thread_limits():
        torch = import_module("torch")
        torch.get_num_threads()  # it reads the limits now
    return torch


def _scratch(problem: Problem) -> int:
    """With its output, and a copy of the input."""
    return 3 * array_bytes(problem) + on_host(problem, smooth=(2, 2), rough=(8, 8), lanes=4)


def _unsupported_on_host(problem: Problem) -> str | None:
    too_many = len(problem.axes) > _MOST_AXES
    return f"torch transforms at most {_MOST_AXES} axes" if too_many else in_place("torch", problem)


def _plan_on_host(problem: Problem, src: NDArray[Any], dst: NDArray[Any]) -> Planned:
    torch = _library()
    torch.set_num_threads(problem.threads)
    return everyday_call(
        torch.fft,
        problem,
        torch.from_numpy(src),
        lambda tensor: tensor.contiguous().numpy(),
        _KEYWORDS,
        details={"threads": torch.get_num_threads()},
    )


def _frames_on_host(problem: Problem, frames: Frames, src: NDArray[Any], dst: Any) -> Planned:
    torch = _library()
    torch.set_num_threads(problem.threads)
    plan = _frames(problem, frames, torch.from_numpy(src))
    details = {"threads": torch.get_num_threads()}
    return replace(plan, details=details, output=lambda tensor: tensor.contiguous().numpy())


def _frames(problem: Problem, frames: Frames, stream: Any) -> Planned:
    torch = _library()
    x = stream.flatten(0, 1)[: frames.samples]
    window = torch.from_numpy(frames.window).to(x.device)

    def execute() -> Any:
        wide = x if x.is_complex() else x.float()
        wide = torch.view_as_complex(wide) if x.ndim > 1 else wide
        spectra = torch.stft(
            wide, problem.points, frames.hop, window=window, center=False, return_complex=True
        ).T
        powers = spectra.real.square().addcmul_(spectra.imag, spectra.imag)  # quicker than `abs`
        return powers.unflatten(0, (-1, frames.group)).mean(1) if frames.group > 1 else powers

    return Planned(execute, notes=["everyday call: torch.stft"])


def _load_cuda() -> None:
    torch = _library()
    if not torch.cuda.is_available():
        raise UnsupportedError("this build of torch cannot use the card: add --device cpu")
    torch.cuda.init()


def _plan_on_cuda(problem: Problem, src: Any, dst: Any) -> Planned:
    torch, ends = _library(), _on_cuda(dst)
    return everyday_call(torch.fft, problem, torch.from_dlpack(src), keywords=_KEYWORDS, **ends)


def _frames_on_cuda(problem: Problem, frames: Frames, src: Any, dst: Any) -> Planned:
    return replace(_frames(problem, frames, _library().from_dlpack(src)), **_on_cuda(dst))


def _on_cuda(dst: Any) -> dict[str, Any]:
    """A plan's `output` and `release`. CuPy's events time it, as both use the default stream."""
    from cupy import cuda, ndarray

    torch, card = _library(), dst.device.id

    def output(tensor: Any) -> Any:
        """A pipeline pays for this in each execution, and DLPack would take longer."""
        tensor = tensor.contiguous()
        memory = cuda.UnownedMemory(tensor.data_ptr(), tensor.nbytes, tensor, card)
        return ndarray(tuple(tensor.shape), dst.dtype, cuda.MemoryPointer(memory, 0))

    def release() -> None:
        torch.backends.cuda.cufft_plan_cache[card].clear()
        torch.cuda.empty_cache()

    return {"output": output, "release": release}


def _missing_on_cuda() -> str:
    hint = cupy_backend.BACKEND.missing()
    return hint and f"on a card, CuPy holds torch's arrays and times it: {hint}"


_ON_HOST = Backend(
    "torch",
    _plan_on_host,
    "host",
    transforms=FOURIER,
    unsupported=_unsupported_on_host,
    scratch=_scratch,
    missing=lambda: "" if has_module("torch") else "run `pip install torch`",
    load=_library,
    versions=partial(versions_of, "torch"),
    by_default=False,
    frames=_frames_on_host,
)
BACKEND = replace(
    _ON_HOST,
    on_cuda=replace(
        _ON_HOST,
        plan=_plan_on_cuda,
        memory="cuda",
        unsupported=partial(in_place, "torch"),
        scratch=cupy_backend.scratch,
        missing=_missing_on_cuda,
        load=_load_cuda,
        frames=_frames_on_cuda,
    ),
)
