"""Whole-number arithmetic that every layer may use."""


def ceil_div(count: int, size: int) -> int:
    return -(-count // size)
