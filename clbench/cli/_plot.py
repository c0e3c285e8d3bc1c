"""`clbench plot`, and the `--plot` of a measuring command."""

import argparse
from pathlib import Path

import clbench
from clbench.cli._options import add_value, choice
from clbench.cli._reading import add_comparison, add_output, add_sources
from clbench.cli._terminal import say
from clbench.report._output import PICTURES, check_output
from clbench.report.plots import KINDS, UNITS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_output(parser, "OUT.{png,svg,pdf}")
    add_value(
        parser,
        "--kind",
        choice(KINDS),
        metavar="KIND",
        help=f"{', '.join(KINDS)}; default: throughput, or transfer for transfers",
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
    say(f"Wrote {args.output}")
    return 0


def check_target(file: Path) -> None:
    check_output(file, PICTURES)


def draw_closing(path: Path, file: Path) -> None:
    frame = clbench.load(path)
    if not frame.empty:
        clbench.plot(frame, output=file)
        say(f"Plot: {file}")
