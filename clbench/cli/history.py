"""`clbench history`."""

import argparse

import clbench
from clbench.cli.reading import add_format, add_metric, add_output, add_sources, judge


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_metric(parser)
    parser.add_argument(
        "--fail-if-slower",
        metavar="PERCENT",
        help="exit 1 if the newest run is slower than an earlier level by more than this, like "
        "10%%, or has a case that broke; needs 4 runs or more",
    )
    text = "for the gate: accept what was lost up to this commit or run"
    parser.add_argument("--baseline", metavar="COMMIT", help=text)
    add_output(parser, "OUT.{md,html,png,svg,pdf}", required=False)
    add_format(parser, "md", "html", "svg")


def run(args: argparse.Namespace) -> int:
    return judge(clbench.history, args)
