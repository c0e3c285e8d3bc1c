"""`--dry-run`: the cases that would be measured, and their memory."""

from collections.abc import Iterator
from typing import Any

from clbench._units import format_bytes
from clbench.benchmarks._registry import size_up
from clbench.cli._progress import case_text
from clbench.cli._terminal import printable
from clbench.sweep._sweep import Sweep


def rows(sweep: Sweep) -> Iterator[dict[str, Any]]:
    sweep.preview()
    for label, cases in sweep.agenda.items():
        target = sweep.targets[label]
        for case in cases:
            if not sweep.is_missing(label, case):
                continue
            row = {"device": label, "case": case, "device_bytes": 0, "host_bytes": 0}
            if target.info is None:
                yield row | {"batch": 0, "message": target.problem}
                continue
            size = size_up(case, target.info, sweep.settings, sweep.recorded_batch(label, case))
            memory = {"device_bytes": size.footprint.device, "host_bytes": size.footprint.host}
            yield row | memory | {"batch": size.batch, "message": size.unsupported}


def print_cases(sweep: Sweep) -> None:
    """Line by line, as there may be a million."""
    device, count, most = None, 0, 0
    for row in rows(sweep):
        if row["device"] != device:
            device = row["device"]
            print(
                f"{printable(device)}\n{'batch':>12}{'device memory':>15}{'host memory':>13}  case"
            )
        count += 1
        sizes = row["device_bytes"], row["host_bytes"]
        if not row["message"]:
            most = max(most, *sizes)
        on_device, on_host = (format_bytes(size) if size else "-" for size in sizes)
        why = f" (unsupported: {row['message']})" if row["message"] else ""
        text = printable(case_text(row["case"]) + why)
        print(f"{row['batch']:12,}{on_device:>15}{on_host:>13}  {text}")
    cases = "1 case" if count == 1 else f"{count:,} cases"
    print(f"{cases} to measure; the largest takes {format_bytes(most)}.")
