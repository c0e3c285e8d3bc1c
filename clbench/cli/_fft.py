"""`clbench fft`."""

import argparse

from clbench.cli import _fft_cases, _measuring, _options
from clbench.sweep._job import Job


def add_arguments(parser: argparse.ArgumentParser) -> None:
    _options.add_sizes(parser.add_argument_group("the sizes"))
    _fft_cases.add_backend_options(_fft_cases.add_case_options(parser))
    _measuring.add_sampling(parser)
    _measuring.add_arguments(parser)


def job(args: argparse.Namespace) -> Job:
    return _fft_cases.job(args, _options.shapes(args))


def run(args: argparse.Namespace) -> int:
    return _measuring.run(args, job(args))
