"""Render the sources in `kernels/`, which are Jinja templates."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2


def kernel_dir() -> Path:
    """`kernels/` lies beside the package in a checkout, and inside it once installed."""
    package = Path(__file__).resolve().parents[2]
    beside = package.parent / "kernels"
    return beside if (beside / "prelude.cl").is_file() else package / "kernels"


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(kernel_dir()),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: str(value).lower() if isinstance(value, bool) else value,
    )


def render(template: str, dialect: str = "opencl", /, **values: Any) -> str:
    """The source of `kernels/<template>` for these values, in OpenCL C or in `cuda`."""
    return _environment().get_template(template).render(values, dialect=dialect)
