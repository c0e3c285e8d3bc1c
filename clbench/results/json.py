"""JSON for the lines of large files. orjson is several times faster than the standard library.

The standard library takes over for what orjson refuses, such as text with surrogates, and in a
checkout that runs without its dependencies installed.
"""

import json
from typing import Any

try:
    import orjson
except ImportError:
    orjson = None  # type: ignore[assignment]


def loads(line: bytes) -> Any:
    if orjson is not None:
        try:
            return orjson.loads(line)
        except orjson.JSONDecodeError:
            pass
    return json.loads(line)


def dumps(value: object) -> str:
    """Compact text. A dataclass becomes an object."""
    if orjson is not None:
        try:
            return orjson.dumps(value).decode()
        except orjson.JSONEncodeError:
            pass
    return json.dumps(value, separators=(",", ":"), default=vars)
