"""`clbench plot`."""

import argparse

import clbench
from clbench.cli.reading import add_choice, add_comparison, add_output, add_sources, write
from clbench.report.plots import KINDS, UNITS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_output(parser, "OUT.{png,svg,pdf}")
    usual = "throughput, or transfer for transfers, or working-set for a run with several"
    add_choice(parser, "--kind", list(KINDS), f"{', '.join(KINDS)}; default: {usual}")
    add_choice(parser, "--unit", list(UNITS), "of throughput; default: gflops for FFTs, else gbps")
    add_comparison(parser)


def run(args: argparse.Namespace) -> int:
    return write(clbench.plot, args)
