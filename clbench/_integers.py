"""Whole-number arithmetic that every layer may use."""


def ceil_div(count: int, size: int) -> int:
    return -(-count // size)


def ceil_power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()
