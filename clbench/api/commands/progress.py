"""A sweep's progress on standard error: a bar on a terminal, and plain lines anywhere else."""

import contextlib
import statistics
import sys
import textwrap
from collections.abc import Iterator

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


class Silent:
    def say(self, text: str) -> None:
        say(text)

    def advance(self, record: Record) -> None:
        pass


class Lines(Silent):
    def __init__(self, sweep: Sweep) -> None:
        self._sweep = sweep
        self._last_log = ""

    def advance(self, record: Record) -> None:
        self.say(self._line(record))
        log = record.message.strip().partition("\n")[2]  # such as a compiler's
        if log and log != self._last_log:
            self._last_log = log
            self.say(textwrap.indent(log, "    "))

    def _line(self, record: Record) -> str:
        total = str(self._sweep.total)
        where = f" on {record.device}" if len(self._sweep.targets) > 1 else ""
        count = f"[{self._sweep.counts.total():{len(total)}}/{total}]"
        return f"{count} {case_text(record.case)}{where}: {_outcome(record)}"


class Bar(Lines):
    """Drawn only between cases: a thread that animated it would disturb timing on the CPU."""

    def __init__(self, sweep: Sweep) -> None:
        from rich import progress
        from rich.console import Console
        from rich.table import Column

        super().__init__(sweep)
        latest = Column(no_wrap=True, overflow="ellipsis", ratio=1)
        self.display = progress.Progress(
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
        self._task = self.display.add_task("", total=sweep.total, completed=sweep.counts.total())

    def say(self, text: str) -> None:
        with contextlib.suppress(OSError):
            self.display.console.out(printable(text), highlight=False)

    def advance(self, record: Record) -> None:
        if record.status in FAILURES:
            super().advance(record)
        latest = printable(f"{case_text(record.case)}: {_outcome(record)}")
        with contextlib.suppress(OSError):
            self.display.update(self._task, advance=1, description=latest, refresh=True)


@contextlib.contextmanager
def progress(sweep: Sweep, quiet: bool) -> Iterator[Silent]:
    if quiet:
        yield Silent()
        return
    done = sweep.counts.total()
    amount = f"{sweep.total - done:,} of {sweep.total:,}" if done else f"{sweep.total:,}"
    names = list(sweep.targets)
    where = " and ".join(names) if len(names) <= 2 else f"{len(names)} devices"
    say(f"{amount} to measure on {where}, into {sweep.path}")
    if not sys.stderr.isatty():
        yield Lines(sweep)
        return
    bar = Bar(sweep)
    bar.display.start()
    try:
        yield bar
    finally:
        with contextlib.suppress(OSError):  # the terminal may be gone
            bar.display.stop()
