"""`clbench compare`."""

import argparse

import clbench
from clbench.cli.reading import add_comparison, add_format, add_output, add_sources, judge


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_comparison(parser)
    parser.add_argument(
        "--fail-if-slower",
        metavar="PERCENT",
        help="exit 1 on a significant slowdown above this, like 10%%, or on a case that broke; "
        "needs 3 rounds or more",
    )
    add_output(parser, "OUT.{md,csv,parquet,json,tex}", required=False)
    add_format(parser, "md", "csv", "json", "tex")


def run(args: argparse.Namespace) -> int:
    return judge(clbench.compare, args)
