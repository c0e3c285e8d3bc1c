"""`clbench report`."""

import argparse

import clbench
from clbench._terminal import say
from clbench.cli._reading import add_output, add_sources


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_output(parser, "OUT.html")


def run(args: argparse.Namespace) -> int:
    clbench.write_report(*args.files, output=args.output, where=args.where)
    say(f"Wrote {args.output}")
    return 0
