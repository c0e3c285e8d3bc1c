"""What all the jobs of a workload take together, with one library on one device."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from clbench.analysis.ranking import Entrant
from clbench.results.frame.row import Row, known
from clbench.results.workload import JobSpec


class Part(NamedTuple):
    job: JobSpec
    row: Row  # with its `total_s`, if that is known
    executions: float


@dataclass(frozen=True)
class Total:
    """Of one period, or else of one run of the workload. A figure that is not known is NaN."""

    entrant: Entrant
    parts: Sequence[Part]
    price: float = math.nan  # of an hour of the device

    def of(self, column: str) -> float:
        return float(sum(part.executions * getattr(part.row, column) for part in self.parts))

    @property
    def plan_s(self) -> float:
        """It is paid once, and once only for jobs that are the same problem."""
        return sum({part.row.problem(): part.row.plan_s for part in self.parts}.values())

    def cost(self, column: str) -> float:
        return self.price * self.of(column) / 3600


class Unfit(NamedTuple):
    """An entrant that cannot take the workload, and the first job that shows it."""

    entrant: Entrant
    job: JobSpec
    row: Row | None  # None if that job was not measured


def problem_of(job: JobSpec) -> tuple[object, ...]:
    """What `Row.problem` gives for the rows of this job."""
    case = job.case
    row = Row(**vars(case), auto_batch=case.batch is None)
    return row._replace(shape=case.shape_text, params=case.params_text).problem()


def executions(job: JobSpec, row: Row, period_s: float | None) -> float:
    """`row` is as it was loaded, since its rate of samples belongs to its own times."""
    if not job.rate:
        return job.calls
    samples = row.samples_per_s * (row.total_s if known(row.total_s) else row.time_s)
    return (
        job.rate * (period_s or 1) / (samples if known(samples) else row.points * (row.batch or 1))
    )


def chosen_rows(
    entrant: Entrant, jobs: Sequence[JobSpec], rows: Sequence[Sequence[Row]], wrong: Sequence[Row]
) -> list[Row] | Unfit:
    """The best of each job's `rows`, which may be several, as pinned and streamed.

    `wrong` are the wrong rows of the entrant's library on its device, in any variant.
    """
    for job in jobs if wrong else ():
        if fault := next((row for row in wrong if row.problem() == problem_of(job)), None):
            return Unfit(entrant, job, fault)
    found = []
    for job, own in zip(jobs, rows, strict=True):
        if not (good := [row for row in own if row.measured]):
            return Unfit(entrant, job, next(iter(own), None))
        found.append(min(good, key=lambda r: r.total_s if known(r.total_s) else math.inf))
    return found
