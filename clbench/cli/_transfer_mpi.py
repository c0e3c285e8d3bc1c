"""What `--mpi` adds to `clbench transfer`."""

import argparse
from collections.abc import Iterator, Sequence
from itertools import product

from clbench.mpi._cases import ONE_ELEMENT, OPERATION
from clbench.results._case import Case, Params
from clbench.sweep._sizes import Shape


def pair_cases(args: argparse.Namespace, shapes: Sequence[Shape]) -> Iterator[Case]:
    """The latency, each array whole, and each face of one that has two or three axes."""
    for shape in dict.fromkeys([ONE_ELEMENT, *shapes]):
        parts: list[Params] = [()] if len(shape) == 1 or args.sizes or args.sizes_from else []
        if len(shape) > 1:
            parts += [
                (("face", face), *([("halo", str(halo))] if halo > 1 else []))
                for face, halo in product(args.face or "012"[: len(shape)], args.halo)
            ]
        for precision, params, layout in product(args.precision, parts, args.layout):
            yield Case(
                "transfer",
                OPERATION,
                "mpi",
                shape,
                batch=1,
                precision=precision,
                layout=layout,
                params=params,
            )
