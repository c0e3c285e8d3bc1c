"""`clbench workload`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from clbench.api.commands.run import on_ranks
from clbench.api.options import values
from clbench.api.options.option import flag_of
from clbench.api.options.workload.options import SECTION, WorkloadOptions
from clbench.base.errors import InputError
from clbench.cli.flags import add_flags, read_flags
from clbench.cli.run import run_sweep


def _price(value: str) -> list[tuple[str, float]]:
    pairs = [part.rpartition("=") for part in values.words(value)]
    if not (pairs and all(device.strip() for device, _, _ in pairs)):
        raise InputError("write it like h100=2.5, with a decimal point")
    return [(device.strip(), values.positive(amount)) for device, _, amount in pairs]


class _Options(WorkloadOptions):
    results: tuple[Path, ...] = SECTION.repeated(
        Path, (), "FILE", "give the verdict from these result files, with no device", nargs="+"
    )
    price: tuple[tuple[str, float], ...] = SECTION.repeated(
        _price,
        (),
        "DEVICE=PRICE,...",
        "of an hour of a device, named by gpu, cpu, or a part of its name or its run's",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, _Options)


def run(args: argparse.Namespace) -> int:
    options = read_flags(_Options, args)
    sources = options.results
    if not sources and options.files and all(file.suffix == ".jsonl" for file in options.files):
        return _judge_files(options, options.files, has_own=False)
    if sources:
        return _judge_files(options, sources, has_own=bool(options.files))

    def closing(path: Path) -> None:
        _print_verdict(options, [path], has_own=True)

    return on_ranks(options, lambda pool: run_sweep(options, args.argv, closing, pool)) or 0


def _judge_files(options: _Options, files: Sequence[Path], has_own: bool) -> int:
    for name in options.given:
        if name not in ("files", "results", "price"):
            raise InputError(
                f"{flag_of(name)} is for measuring, and the result files are given: leave it out"
            )
    _print_verdict(options, files, has_own)
    return 0


def _print_verdict(options: _Options, files: Sequence[Path], has_own: bool) -> None:
    from clbench.analysis.workload.verdict import judge, recorded_workload
    from clbench.report.text.workload import verdict_text
    from clbench.results.load import results_of

    workload = options.workload if has_own else None
    results = results_of(files)
    print(verdict_text(judge(workload or recorded_workload(results), results, options.price)))
