"""Quantities as people read them in messages and tables."""


def format_bytes(count: float) -> str:
    """`64 MiB`, `1.5 GiB`."""
    for unit in ("B", "KiB", "MiB", "GiB"):
        if count < 1024:
            return f"{count:.4g} {unit}"
        count /= 1024
    return f"{count:.4g} TiB"


def format_seconds(seconds: float) -> str:
    """`358 µs`, `1.63 ms`."""
    return _with_prefix(seconds, "s")


def format_joules(joules: float) -> str:
    return _with_prefix(joules, "J")


def _with_prefix(amount: float, unit: str) -> str:
    for prefix, size in (("", 1.0), ("m", 1e-3), ("µ", 1e-6)):
        if amount >= 0.9995 * size:
            value = amount / size
            return f"{value:.0f} {prefix}{unit}" if value >= 100 else f"{value:.3g} {prefix}{unit}"
    return f"{amount / 1e-9:.3g} n{unit}"
