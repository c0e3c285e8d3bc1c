"""The options of `peak`, and the cases that they make."""

from dataclasses import dataclass

from clbench.api.options.shared import CASES, MpiOptions, WorkingSetOptions
from clbench.api.options.values import PRECISIONS
from clbench.sweep.job import Job


@dataclass(frozen=True, kw_only=True)
class PeakOptions(MpiOptions, WorkingSetOptions):
    command = "peak"

    operation: tuple[str, ...] = CASES.choices(("copy", "fma", "launch"), every=True)
    precision: tuple[str, ...] = CASES.choices(PRECISIONS, every=True)

    def job(self) -> Job:
        from clbench.benchmarks.peak import COPY, FMA, LAUNCH

        every = [COPY, *(FMA[precision] for precision in self.precision), LAUNCH]
        cases = [case for case in every if case.operation in self.operation]
        return Job(lambda info: cases, self.settings(), peaks=False)
