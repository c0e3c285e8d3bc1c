"""`clbench.run`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from clbench.api.commands.measuring import measured_frame
from clbench.api.commands.ranks import on_rank_0
from clbench.api.options.fft import FftOptions
from clbench.api.options.flags import read_call
from clbench.api.options.kernel import KernelOptions
from clbench.api.options.keywords import File, RunKeywords, Size
from clbench.api.options.ops import OpsOptions
from clbench.api.options.peak import PeakOptions
from clbench.api.options.pipelines import ConvolveOptions, SpectrumOptions
from clbench.api.options.shared import MpiOptions
from clbench.api.options.transfer import TransferOptions
from clbench.base.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

BENCHMARKS: dict[str, type[MpiOptions]] = {
    kind.command: kind
    for kind in (
        FftOptions,
        ConvolveOptions,
        SpectrumOptions,
        OpsOptions,
        TransferOptions,
        PeakOptions,
        KernelOptions,
    )
}


def run(
    command: str,
    /,
    *arguments: File | Size | float,
    progress: bool = True,
    **options: Unpack[RunKeywords],
) -> pd.DataFrame:
    """Run a command that measures, such as `fft` or `convolve`, and return its rows as `load` does.

    Each keyword is an option of the command, such as `sizes=[1024, (64, 64)]`, `working_set="8MiB"`
    or `resume=True`. `arguments` are a kernel's files, or words of the command line. A failed case
    is a row, not an exception. `attrs["path"]` names the result file. Under `mpi=True`, ranks other
    than 0 get an empty frame.
    """
    import pandas as pd

    if not isinstance(command, str) or command not in BENCHMARKS:
        raise InputError(f"cannot run {command!r}: choose from {', '.join(BENCHMARKS)}")
    checked = read_call(BENCHMARKS[command], arguments, options)
    frame = on_rank_0(checked, lambda pool: measured_frame(checked, progress, pool))
    return pd.DataFrame() if frame is None else frame
