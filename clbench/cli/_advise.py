"""`clbench advise`."""

import argparse
from pathlib import Path

import clbench
from clbench.api._advise import AdviseOptions
from clbench.api._flags import add_flags, read_flags
from clbench.cli._run import run_sweep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, AdviseOptions)


def run(args: argparse.Namespace) -> int:
    options = read_flags(AdviseOptions, args)

    def print_advice(path: Path) -> None:
        from clbench.report._advice import advice_lines

        lines = advice_lines(clbench.load(path), options.shape_text, options.metric)
        print("\n".join(line.rstrip() for line in lines).rstrip())

    return run_sweep(options, args.argv, print_advice)
