"""`clbench plot`."""

import argparse

import clbench
from clbench.api.options.values import choice
from clbench.cli.reading import add_comparison, add_output, add_sources, add_value, say_written
from clbench.report.plots import KINDS, UNITS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_output(parser, "OUT.{png,svg,pdf}")
    add_value(
        parser,
        "--kind",
        choice(KINDS),
        metavar="KIND",
        help=f"{', '.join(KINDS)}; default: throughput, or transfer for transfers, "
        "or working-set for a run with several",
    )
    add_value(
        parser,
        "--unit",
        choice(UNITS),
        metavar="|".join(UNITS),
        help="of throughput; default: gflops for FFTs, else gbps",
    )
    add_comparison(parser)


def run(args: argparse.Namespace) -> int:
    options = ("kind", "where", "metric", "unit", "by", "baseline", "output")
    clbench.plot(*args.files, **{name: getattr(args, name) for name in options})
    say_written(args.output)
    return 0
