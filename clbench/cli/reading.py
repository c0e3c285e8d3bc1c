"""The commands that read result files. Each calls its function with the options that were given."""

import argparse

import clbench
from clbench.api.options import reading
from clbench.base.terminal import STANDARD_STREAM, say
from clbench.cli.entry import EXIT_FAILED
from clbench.cli.flags import add_flags, read_flags

_COMMANDS: dict[str, tuple[type[reading.ReadingOptions], str]] = {
    "show": (reading.ShowOptions, "show"),
    "export": (reading.ExportOptions, "export"),
    "plot": (reading.PlotOptions, "plot"),
    "report": (reading.ReportOptions, "write_report"),
    "compare": (reading.CompareOptions, "compare"),
    "history": (reading.HistoryOptions, "history"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_flags(parser, _COMMANDS[parser.get_default("command")][0])


def run(args: argparse.Namespace) -> int:
    kind, function = _COMMANDS[args.command]
    options = read_flags(kind, args)
    keywords = {name: getattr(options, name) for name in options.given}
    made = getattr(clbench, function)(*keywords.pop("files"), **keywords)
    output, is_verdict = keywords.get("output"), "fail_if_slower" in kind.declared()
    if output != STANDARD_STREAM and is_verdict:
        print(made)
    elif output not in (None, STANDARD_STREAM):
        say(f"Wrote {output}")
    return EXIT_FAILED if is_verdict and not made.passed else 0
