"""`clbench advise`."""

import argparse

from clbench.api.commands.advise import AdviseOptions, check_where
from clbench.cli.flags import add_flags, read_flags
from clbench.cli.reading import add_where
from clbench.cli.run import run_sweep
from clbench.sweep.sizes import shape_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, AdviseOptions)
    text = "answer from these result files, with no device"
    parser.add_argument("--results", nargs="+", action="extend", metavar="FILE", help=text)
    add_where(parser)


def run(args: argparse.Namespace) -> int:
    options = read_flags(AdviseOptions, args)

    from clbench.report.text.advice import advice_text
    from clbench.results.load import Results, results_of

    def print_advice(results: Results) -> None:
        candidates = list(map(shape_text, options.candidate_shapes()))
        print(advice_text(results, options.shape_text, options.metric, candidates))

    if args.results:
        print_advice(options.recorded(args.results, args.where))
        return 0
    check_where(args.where)
    return run_sweep(options, args.argv, lambda path: print_advice(results_of([path])))
