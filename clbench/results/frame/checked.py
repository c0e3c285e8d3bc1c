"""The figures in a row of `clbench check`."""

import json
from math import nan
from typing import NamedTuple

from clbench.results.frame.row import Row, known


class Checked(NamedTuple):
    """The errors are the largest over the signals, and NaN if any signal gave none."""

    l2: float = nan
    worst: float = nan
    bound: float = nan


def is_check(row: Row) -> bool:
    return row.benchmark == "check"


def checked(row: Row) -> Checked:
    details = json.loads(row.details or "{}")
    errors = details.get("errors", {}).values() if known(row.error) else ()
    worst = max((worst for _, worst in errors), default=nan)
    return Checked(row.error, worst, details.get("bound", nan))
