"""`clbench advise`."""

import argparse

from clbench.api.commands.advise import AdviseOptions, check_where
from clbench.api.options import reading
from clbench.api.options.option import Options, Section
from clbench.cli.flags import add_flags, read_flags
from clbench.cli.run import run_sweep
from clbench.sweep.sizes import shape_text

_FILES = Section(5, "from result files")


class _FileOptions(Options):
    """In Python, these are arguments of `advise` itself."""

    command = "advise"

    results: tuple[str, ...] = _FILES.repeated(
        str, (), "FILE", "answer from these result files, with no device", nargs="+"
    )
    where: tuple[str, ...] = reading.where(_FILES)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, AdviseOptions)
    add_flags(parser, _FileOptions)


def run(args: argparse.Namespace) -> int:
    options, files = read_flags(AdviseOptions, args), read_flags(_FileOptions, args)

    from clbench.report.text.advice import advice_text
    from clbench.results.load import Results, results_of

    def print_advice(results: Results) -> None:
        candidates = list(map(shape_text, options.candidate_shapes()))
        print(advice_text(results, options.shape_text, options.metric, candidates))

    if files.results:
        print_advice(options.recorded(files.results, files.where))
        return 0
    check_where(files.where)
    return run_sweep(options, args.argv, lambda path: print_advice(results_of([path])))
