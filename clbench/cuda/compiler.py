"""From source to a card's machine code, by NVRTC. It needs no card."""

import hashlib
import os
from contextlib import suppress
from functools import cache
from typing import Any

from cuda.bindings import nvrtc

from clbench.base.cache_dir import cache_dir
from clbench.base.errors import DeviceError

# With `-default-device`, a function is for the card unless it says otherwise, as in OpenCL C.
_OPTIONS = "-std=c++17", "-default-device", "-w"


@cache
def version() -> str:
    try:
        return "{1}.{2}".format(*nvrtc.nvrtcVersion())
    except RuntimeError as error:
        cause = str(error).partition("\n")[0]
        raise DeviceError(f"NVRTC is missing: pip install nvidia-cuda-nvrtc ({cause})") from None


def machine_code(source: str, architecture: int, registers: int = 0) -> bytes:
    """A cubin, which is kept on disk. `registers` is a cap for a work-item."""
    options = [f"-arch=sm_{architecture}", *[f"-maxrregcount={registers}"] * bool(registers)]
    key = hashlib.sha256(repr((version(), _OPTIONS, options, source)).encode()).hexdigest()
    path = cache_dir() / "cuda" / key[:32]
    with suppress(OSError):
        kept = path.read_bytes()
        # A file ends in its own digest, since the driver may crash on a damaged one.
        if hashlib.sha256(code := kept[:-32]).digest() == kept[-32:]:
            return code
    code, _ = compiled(source, options)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_bytes(code + hashlib.sha256(code).digest())
        draft.replace(path)
    return code


def compiled(source: str, options: list[str]) -> tuple[bytes, str]:
    """The cubin and the compiler's log."""
    _, program = nvrtc.nvrtcCreateProgram(source.encode(), b"kernel", 0, [], [])
    try:
        words = [word.encode() for word in (*_OPTIONS, *options)]
        (failed,) = nvrtc.nvrtcCompileProgram(program, len(words), words)
        log = _part(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)
        text = log.rstrip(b"\0").decode(errors="replace").strip()
        if failed:
            raise DeviceError(f"the build failed under CUDA: {text}")
        return _part(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN), text
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def _part(program: Any, size_of: Any, read: Any) -> bytes:
    read(program, data := bytearray(size_of(program)[1]))
    return bytes(data)
