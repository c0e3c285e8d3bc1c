"""`clbench transfer`."""

import argparse
from collections.abc import Iterator
from itertools import product

from clbench._errors import InputError
from clbench.cli import _measuring, _options
from clbench.cli._options import LAYOUTS, PRECISIONS
from clbench.cli._transfer_mpi import pair_cases
from clbench.results._case import Case, Params
from clbench.sweep._job import Job

_WHOLE = ("upload", "download", "map", "unmap", "copy")
_REGIONS = ("region-upload", "region-download")
_MEMORIES = ("pageable", "pinned")
_METHODS = ("rect", "pack")
_LENGTHS = "2^11 2^15 2^19 2^23"  # 16 KiB to 64 MiB
_CUBE = "128x128x128"
_LONGEST = (2**25,)  # 256 MiB, where a bus shows its full rate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    cases = parser.add_argument_group(
        "the cases",
        "Sizes count complex elements. Faces are taken from sizes of two or three axes.",
    )
    _options.add_sizes(cases, default=f"{_LENGTHS} {_CUBE}")
    _options.add_list(
        cases,
        "--operation",
        _options.choice((*_WHOLE, *_REGIONS, "mpi")),
        metavar=",".join((*_WHOLE, *_REGIONS, "mpi")),
        help="default: all; mpi, from each rank to the next, needs --mpi",
    )
    _options.add_choices(cases, "--memory", _MEMORIES, _MEMORIES)
    _options.add_choices(cases, "--layout", LAYOUTS, LAYOUTS)
    _options.add_choices(cases, "--precision", PRECISIONS)
    _options.add_choices(cases, "--method", _METHODS, _METHODS)
    _options.add_list(
        cases,
        "--face",
        _options.choice("012"),
        metavar="AXIS,...",
        help="the axis across which a face lies; default: each",
    )
    _options.add_list(
        cases,
        "--halo",
        _options.count(),
        default=(1,),
        metavar="N,...",
        help="the layers in a face; default: 1",
    )
    _measuring.add_sampling(parser, working_set=False)
    _measuring.add_arguments(parser)


def job(args: argparse.Namespace) -> Job:
    if "mpi" in (args.operation or ()) and not args.crew:
        raise InputError("--operation mpi runs between ranks: add --mpi, under `mpiexec -n 2`")
    shapes = _options.shapes(args)
    return Job(lambda info: _cases(args, shapes, info.unified_memory), _measuring.settings(args))


def _cases(
    args: argparse.Namespace, shapes: list[tuple[int, ...]], unified: bool
) -> Iterator[Case]:
    sized = args.sizes or args.sizes_from
    for operation in args.operation or _WHOLE + _REGIONS + (("mpi",) if args.crew else ()):
        if operation == "mpi":
            yield from pair_cases(args, shapes)
            continue
        # The default lengths are for whole arrays and the cube is for faces. A size and an
        # operation that were both asked for always get a row, if only to say why not.
        if operation in _REGIONS:
            chosen = [s for s in shapes if len(s) > 1 or (sized and args.operation)]
        else:
            chosen = [s for s in shapes if len(s) == 1 or sized]
            if operation in ("upload", "download") and not (sized or unified):
                chosen.append(_LONGEST)
        for shape, precision in product(chosen, args.precision):
            for params, layout in product(_params(args, operation, len(shape)), args.layout):
                yield Case(
                    "transfer",
                    operation,
                    "builtin",
                    shape,
                    batch=1,
                    precision=precision,
                    layout=layout,
                    params=params,
                )


def _params(args: argparse.Namespace, operation: str, rank: int) -> list[Params]:
    if operation in _REGIONS:
        return [
            (("face", face), ("method", method), *([("halo", str(halo))] if halo > 1 else []))
            for face, halo, method in product(args.face or "012"[:rank], args.halo, args.method)
        ]
    if operation in ("upload", "download"):
        return [(("memory", memory),) for memory in args.memory]
    return [()]


def run(args: argparse.Namespace) -> int:
    return _measuring.run(args, job(args))
