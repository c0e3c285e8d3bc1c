"""A sweep's progress on standard error: a bar on a terminal, and plain lines anywhere else."""

import contextlib
import statistics
import sys
import textwrap

from clbench.base.terminal import printable, say
from clbench.base.units import format_seconds
from clbench.results.case import Case
from clbench.results.record import FAILURES, Record
from clbench.sweep.sweep import Sweep

_LONGEST_MESSAGE = 200  # the table and the file have all of it
_USUAL = {"c2c", "forward", "single", "interleaved", "out"}


def case_text(case: Case) -> str:
    """`builtin 1024 double planar`: what is usual is left out."""
    operation = "" if case.operation in ("fft", case.backend) else case.operation
    direction = "" if case.transform in ("r2c", "c2r") else case.direction
    placement = "in-place" if case.placement == "in" else ""
    kinds = (case.transform, direction, case.precision, case.layout, placement)
    batch = f"batch={case.batch}" if (case.batch or 1) > 1 else ""
    words = (operation, case.backend, case.shape_text, *(k for k in kinds if k not in _USUAL))
    return " ".join(word for word in (*words, batch, case.params_text) if word)


def _outcome(record: Record) -> str:
    if record.status != "ok" or not record.samples:
        message = record.message.strip().partition("\n")[0]
        cut = message if len(message) <= _LONGEST_MESSAGE else f"{message[:_LONGEST_MESSAGE]}..."
        return f"{record.status}: {cut}".removesuffix(": ")
    time_s = statistics.median(record.samples)
    work, unit = (record.flops, "GFLOP/s") if record.flops else (record.bytes, "GB/s")
    rate = f", {work / time_s / 1e9:,.1f} {unit}" if work and time_s else ""
    return format_seconds(time_s) + rate


def measure(sweep: Sweep, *, quiet: bool = False) -> None:
    """Run an opened sweep to its end. Beside a bar, only a failed case gets a line."""
    if not quiet:
        done, names = sweep.counts.total(), list(sweep.devices)
        amount = f"{sweep.total - done:,} of {sweep.total:,}" if done else f"{sweep.total:,}"
        where = " and ".join(names) if len(names) <= 2 else f"{len(names)} devices"
        say(f"{amount} to measure on {where}, into {sweep.path}")
    bar = _Bar(sweep) if sys.stderr.isatty() and not quiet else None
    tell, last_log = bar.say if bar else say, ""
    with bar or contextlib.nullcontext(), contextlib.closing(sweep.records(tell)) as records:
        for record in records:
            if not quiet and (not bar or record.status in FAILURES):
                tell(_line(sweep, record))
                log = record.message.strip().partition("\n")[2]  # such as a compiler's
                if log and log != last_log:
                    tell(textwrap.indent(last_log := log, "    "))
            if bar:
                bar.advance(record)


def _line(sweep: Sweep, record: Record) -> str:
    total = str(sweep.total)
    where = f" on {record.device}" if len(sweep.devices) > 1 else ""
    count = f"[{sweep.counts.total():{len(total)}}/{total}]"
    return f"{count} {case_text(record.case)}{where}: {_outcome(record)}"


class _Bar:
    """Drawn only between cases: a thread that animated it would disturb timing on the CPU."""

    def __init__(self, sweep: Sweep) -> None:
        from rich import progress
        from rich.console import Console
        from rich.table import Column

        latest = Column(no_wrap=True, overflow="ellipsis", ratio=1)
        self._display = progress.Progress(
            progress.BarColumn(bar_width=24),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.description}", markup=False, table_column=latest),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            expand=True,
            speed_estimate_period=3600,
        )
        self._task = self._display.add_task("", total=sweep.total, completed=sweep.counts.total())

    def __enter__(self) -> None:
        self._display.start()

    def __exit__(self, *exception: object) -> None:
        with contextlib.suppress(OSError):  # the terminal may be gone
            self._display.stop()

    def say(self, text: str) -> None:
        with contextlib.suppress(OSError):
            self._display.console.out(printable(text), highlight=False)

    def advance(self, record: Record) -> None:
        latest = printable(f"{case_text(record.case)}: {_outcome(record)}")
        with contextlib.suppress(OSError):
            self._display.update(self._task, advance=1, description=latest, refresh=True)
