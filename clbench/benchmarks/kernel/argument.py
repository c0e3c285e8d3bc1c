"""One `--arg` of `clbench kernel`: `TYPE=VALUE`, or `ROLE:TYPE[:SHAPE][=FILE.npy|zeros]`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clbench.base.errors import InputError
from clbench.base.scalar_types import C_TYPES
from clbench.opencl.arrays.layout import COMPLEX_DTYPES, LAYOUTS, REAL_DTYPES

_ROLES = ("in", "out", "inout", "local")
_SCALARS = (*C_TYPES, "real", "complex")
_FORMS = "write TYPE=VALUE for a scalar, or in|out|inout|local:TYPE[:SHAPE][=FILE.npy] for a buffer"


@dataclass(frozen=True, eq=False)
class Argument:
    text: str  # as it was typed
    role: str  # one of `_ROLES`, or `scalar`
    type: str
    arithmetic: str = ""  # a scalar's value or a buffer's shape; empty is the case's shape
    data: NDArray[Any] | None = None
    zeros: bool = False

    @property
    def is_input(self) -> bool:
        return self.role in ("in", "inout")

    @property
    def is_output(self) -> bool:
        return self.role in ("out", "inout")

    def dtype(self, precision: str) -> np.dtype[Any]:
        if self.type in C_TYPES:
            return C_TYPES[self.type]
        return (REAL_DTYPES if self.type == "real" else COMPLEX_DTYPES)[precision]

    def layout(self, swept: str) -> str:
        """`complex` follows `--layout`. A layout's name as the type stays as it is."""
        if self.type == "complex" and self.role != "local":
            return swept
        return self.type if self.type in LAYOUTS else "interleaved"


def parse_argument(text: str) -> Argument:
    head, equals, value = (part.strip() for part in text.partition("="))
    words = [word.strip() for word in head.split(":")]
    if len(words) == 1 and value:
        return Argument(text, "scalar", _type(words[0], _SCALARS), value)
    role = words[0].lower()
    if role not in _ROLES or len(words) not in (2, 3) or (equals and not value):
        raise InputError(_FORMS)
    kind = _type(words[1], _SCALARS if role == "local" else _SCALARS + LAYOUTS)
    shape = words[2] if len(words) == 3 else ""
    if role == "local" and not shape:
        raise InputError("a local buffer needs a length, as in local:float:l")
    if value and role in ("out", "local"):
        raise InputError(
            "only in and inout buffers have contents; the right output goes in --check"
        )
    if value.lower() in ("", "random", "zeros"):
        return Argument(text, role, kind, shape, zeros=value.lower() == "zeros")
    argument = Argument(text, role, kind, shape, read_npy(Path(value)))
    _check_fits(argument)
    return argument


def _type(word: str, choices: tuple[str, ...]) -> str:
    name = "complex" if word.lower() == "cplx" else word.lower()
    if name not in choices:
        raise InputError(f"unknown type {word!r}: choose from {', '.join(choices)}")
    return name


def _check_fits(argument: Argument) -> None:
    """A file's values may be rounded to the buffer's type, but not changed."""
    data, dtype = argument.data, argument.dtype("double")
    assert data is not None
    if dtype.kind in "iu" and data.dtype.kind in "iub":
        if int(data.min()) < np.iinfo(dtype).min or int(data.max()) > np.iinfo(dtype).max:
            raise InputError(f"the file's values do not fit the type {argument.type}")
    elif not np.can_cast(data.dtype, dtype, "same_kind"):
        raise InputError(f"the file holds {data.dtype}, which cannot become {argument.type}")


def read_npy(path: Path) -> NDArray[Any]:
    """Mapped first, so that a damaged header cannot ask for more memory than the file holds."""
    try:
        data = np.array(np.lib.format.open_memmap(path.expanduser(), mode="r"), order="C")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except Exception as error:  # noqa: BLE001 (NumPy's header parser lets many kinds through)
        reason = " ".join(str(error).split())[:100]
        raise InputError(f"{path} is no .npy file of numbers ({reason}): see numpy.save") from None
    if data.dtype.kind not in "biufc" or data.size == 0:
        raise InputError(f"{path} holds {data.size} values of {data.dtype}: it needs numbers")
    return data
