"""`clbench report`."""

import argparse

import clbench
from clbench.api.options.values import choice
from clbench.cli.reading import add_output, add_sources, add_value, say_written


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_output(parser, "OUT.{html,pdf,md}")
    parser.add_argument(
        "--summary",
        action="store_true",
        help="only the one page that says which device and library win; PDF and Markdown need it",
    )
    text = "for -o -, which has no suffix to tell it; default: md with --summary, else html"
    add_value(parser, "--format", choice(("md", "html")), metavar="md|html", help=text)


def run(args: argparse.Namespace) -> int:
    clbench.write_report(
        *args.files, output=args.output, where=args.where, summary=args.summary, format=args.format
    )
    say_written(args.output)
    return 0
