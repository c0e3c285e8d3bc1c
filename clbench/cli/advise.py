"""`clbench advise`."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

import clbench
from clbench.api.commands.advise import AdviseOptions, check_where
from clbench.cli.flags import add_flags, read_flags
from clbench.cli.reading import add_where
from clbench.cli.run import run_sweep
from clbench.sweep.sizes import shape_text

if TYPE_CHECKING:
    import pandas as pd


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, AdviseOptions)
    parser.add_argument(
        "--results",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="answer from these result files, with no device",
    )
    add_where(parser)


def run(args: argparse.Namespace) -> int:
    options = read_flags(AdviseOptions, args)

    def print_advice(frame: pd.DataFrame, whole: pd.DataFrame | None = None) -> None:
        from clbench.report.text.advice import advice_lines

        candidates = list(map(shape_text, options.candidate_shapes()))
        lines = advice_lines(frame, options.shape_text, options.metric, candidates, whole)
        print("\n".join(line.rstrip() for line in lines).rstrip())

    if args.results:
        from clbench.results.load import load_some

        whole = load_some(args.results, None)
        print_advice(options.recorded([whole], args.where), whole)
        return 0
    check_where(args.where)
    return run_sweep(options, args.argv, lambda path: print_advice(clbench.load(path)))
