"""`clbench export`."""

import argparse

import clbench
from clbench.cli.reading import add_format, add_output, add_sources, say_written


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_output(parser, "OUT.{csv,parquet,md,json}")
    add_format(parser, "csv", "md", "json")


def run(args: argparse.Namespace) -> int:
    clbench.export(*args.files, output=args.output, where=args.where, format=args.format)
    say_written(args.output)
    return 0
