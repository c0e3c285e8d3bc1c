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
    add = parser.add_argument
    add("--size", metavar="WxH", help="of the figure in print, like 3.4x2.4in or 8.6x6cm")
    add("--title", metavar="TEXT", help="in place of the heading, which --size leaves out")
    add("--style", metavar="NAME|FILE", help="a Matplotlib style, like grayscale")
    add_choice(parser, "--y-scale", ("log", "linear"), "default: what suits the values")
    add("--order", metavar="NAMES", help="the series that come first, like vkfft,builtin")
    text = "a library's, device's or series' name, like builtin=Ours; may be repeated"
    add("--rename", action="append", metavar="OLD=NEW", help=text)


def run(args: argparse.Namespace) -> int:
    return write(clbench.plot, args)
