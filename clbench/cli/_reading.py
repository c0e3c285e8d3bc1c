"""Options shared by the commands that read result files."""

import argparse
from pathlib import Path

from clbench.cli._options import add_value, choice


def add_sources(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="+",
        type=Path,
        metavar="FILE",
        help="result files, exported tables, gearshifft CSV or pyvkfft-benchmark SQLite",
    )
    parser.add_argument(
        "--where",
        action="append",
        metavar="COLUMN=VALUE",
        help="keep only these cases, like precision=double, backend=builtin,vkfft, "
        "points>=2^20 or device~h100; may be repeated",
    )


def add_output(parser: argparse.ArgumentParser, metavar: str, required: bool = True) -> None:
    parser.add_argument(
        "-o", "--output", type=Path, required=required, metavar=metavar, help="the file to write"
    )


def add_comparison(parser: argparse.ArgumentParser) -> None:
    sides = ("run", "backend", "layout", "device")
    add_value(parser, "--by", choice(sides), metavar="|".join(sides), help="what to compare")
    parser.add_argument("--baseline", metavar="NAME", help="the one to compare the others with")
    add_value(
        parser,
        "--metric",
        choice(("time", "total")),
        default="time",
        metavar="time|total",
        help="total includes upload and download, from --end-to-end; default: time",
    )
