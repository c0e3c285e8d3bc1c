"""`clbench export`."""

import argparse

import clbench
from clbench.cli.reading import add_format, add_output, add_sources, write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_output(parser, "OUT.{csv,parquet,md,json,tex}")
    add_format(parser, "csv", "md", "json", "tex")
    text = "these columns in this order, like shape,backend,gflops; default: all, but few for .tex"
    parser.add_argument("--columns", metavar="NAMES", help=text)
    text = "turn this column's values into columns, like backend"
    parser.add_argument("--pivot", metavar="COLUMN", help=text)


def run(args: argparse.Namespace) -> int:
    return write(clbench.export, args)
