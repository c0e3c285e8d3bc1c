"""Limits on input. Each is far above real use, and is checked before anything is built."""

from clbench.base.errors import InputError

MAX_CASES = 1_000_000
MAX_ELEMENTS = 2**40  # in one shape, and in one batch
MAX_AXES = 16
MAX_ROUNDS = 1000
MAX_SIZE_FILE_BYTES = 32 * 2**20
MAX_SECONDS = 7 * 24 * 3600


def check_case_count(count: int, source: str) -> None:
    if count > MAX_CASES:
        raise InputError(
            f"{source} would make {count:,} cases or more, and a sweep may have {MAX_CASES:,}: "
            "use a larger step or fewer options, or split the sweep"
        )
