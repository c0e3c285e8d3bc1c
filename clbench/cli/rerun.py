"""`clbench rerun`."""

import argparse

from clbench.api.commands.rerun.options import RerunOptions
from clbench.api.commands.run import on_ranks
from clbench.cli.flags import add_flags, read_flags
from clbench.cli.run import print_table, run_sweep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, RerunOptions)


def run(args: argparse.Namespace) -> int:
    options = read_flags(RerunOptions, args)

    from clbench.api.commands.rerun.sweep import prepare_again

    return (
        on_ranks(
            options, lambda pool: run_sweep(options, args.argv, print_table, pool, prepare_again)
        )
        or 0
    )
