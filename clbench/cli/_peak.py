"""`clbench peak`."""

import argparse

from clbench.cli import _measuring, _options
from clbench.sweep._job import Job

_OPERATIONS = ("copy", "fma", "launch")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    cases = parser.add_argument_group("the cases")
    _options.add_choices(cases, "--operation", _OPERATIONS, _OPERATIONS)
    _options.add_choices(cases, "--precision", _options.PRECISIONS, _options.PRECISIONS)
    _measuring.add_sampling(parser)
    _measuring.add_arguments(parser)


def job(args: argparse.Namespace) -> Job:
    from clbench.benchmarks._peak import COPY, FMA, LAUNCH

    every = [COPY, *(FMA[precision] for precision in args.precision), LAUNCH]
    cases = [case for case in every if case.operation in args.operation]
    return Job(lambda info: cases, _measuring.settings(args), peaks=False)


def run(args: argparse.Namespace) -> int:
    return _measuring.run(args, job(args))
