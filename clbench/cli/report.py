"""`clbench report`."""

import argparse

import clbench
from clbench.cli.reading import add_format, add_output, add_sources, write


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_output(parser, "OUT.{html,pdf,md}")
    parser.add_argument(
        "--summary",
        action="store_true",
        help="only the one page that says which device and library win; PDF and Markdown need it",
    )
    add_format(parser, "md", "html", default="md with --summary, else html")


def run(args: argparse.Namespace) -> int:
    return write(clbench.write_report, args)
