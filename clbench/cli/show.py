"""`clbench show`."""

import argparse

import clbench
from clbench.cli.reading import add_sources, call


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    parser.add_argument(
        "--kernels", action="store_true", help="also list each kernel's time, rate and share"
    )


def run(args: argparse.Namespace) -> int:
    call(clbench.show, args)
    return 0
