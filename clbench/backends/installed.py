"""Whether a library is installed, and which version, without importing it."""

import importlib.metadata
import importlib.util
from functools import cache


@cache
def has_module(name: str) -> bool:
    return importlib.util.find_spec(name) is not None


def versions_of(module: str, *distributions: str) -> dict[str, str]:
    """`{module: version}`, from the first of the distributions that is installed."""
    for distribution in distributions or (module,):
        try:
            return {module: importlib.metadata.version(distribution)}
        except importlib.metadata.PackageNotFoundError:
            continue
    return {}
