"""`--option BACKEND.NAME=VALUE,...`."""

from collections.abc import Iterable, Sequence

from clbench.api.options.option import parsed
from clbench.api.options.values import choice
from clbench.backends import registry
from clbench.backends.protocol import Backend
from clbench.base.errors import InputError
from clbench.sweep.sizes import shortened


def backend_options(texts: Iterable[str], timed: Sequence[Backend]) -> dict[str, list[str]]:
    """Each option's values, once each. A comma is followed by a value or by another option."""
    found: dict[str, list[str]] = {}
    for text in texts:
        known, name = registry.options(), ""
        for word in text.split(","):
            given, equals, value = word.rpartition("=")
            if equals:
                name = given.strip().casefold()
            if not name:
                raise InputError(f"write {shortened(text)!r} like fftw.effort=patient")
            if name not in known:
                raise InputError(f"no option {shortened(name)!r}: choose from {', '.join(known)}")
            value = parsed(choice(known[name]), value)
            _check_timed(name.partition(".")[0], timed)
            found[name] = list(dict.fromkeys([*found.get(name, ()), value]))
    return found


def _check_timed(name: str, timed: Sequence[Backend]) -> None:
    if all(backend.name != name for backend in timed):
        hint = registry.get(name).missing() or "add it to --backend"
        raise InputError(f"{name} is not in this run: {hint}")
