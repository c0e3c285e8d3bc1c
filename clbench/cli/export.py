"""`clbench export`."""

import argparse

import clbench
from clbench.cli.reading import add_format, add_output, add_sources, write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_output(parser, "OUT.{csv,parquet,md,json}")
    add_format(parser, "csv", "md", "json")


def run(args: argparse.Namespace) -> int:
    return write(clbench.export, args)
