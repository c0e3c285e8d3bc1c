"""Read users' OpenCL files into one text whose build log names their own files and lines."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from clbench.base.decoding import read_text
from clbench.base.errors import InputError

_INCLUDE = re.compile(r'\s*#\s*include\s*"([^"\0]+)"\s*(//.*|/\*.*\*/\s*)?')
_ONCE = re.compile(r"\s*#\s*pragma\s+once\b.*")
_IDENTIFIER = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_MOST_MIB = 16


def read_sources(paths: Iterable[Path]) -> str:
    """The files one after the other, with the files that they `#include "..."` written out.

    A driver's cache may miss a change to an included file, and an include path may not hold spaces.
    """
    once: set[Path] = set()
    return "".join(_expanded(path, (), once) for path in paths)


def labelled(text: str, name: str, line: int = 1) -> str:
    """A log names the file alone: it ends up in result files, which hold no paths."""
    safe = re.sub(r'[\x00-\x1f"\\]', "_", name.encode(errors="replace").decode())
    return f'#line {line} "{safe}"\n{text}\n'


def relocated(log: str, source: str) -> str:
    """`log` with the files and lines that `#line` gives, for compilers that ignore it there."""
    places = {}
    name, line = "source", 1
    for number, text in enumerate(source.split("\n"), 1):
        places[str(number)] = f"{name}:{line}"
        label = re.fullmatch(r'#line (\d+) "(.*)"', text)
        name, line = (label[2], int(label[1])) if label else (name, line + 1)
    return re.sub(r"<kernel>:(\d+)", lambda match: places.get(match[1], match[0]), log)


def define_lines(defines: Mapping[str, object]) -> str:
    """What `-D` does, as source: build options cannot portably hold a space or a quote."""
    lines = []
    for name, value in defines.items():
        text = str(int(value) if isinstance(value, bool) else value)
        if not _IDENTIFIER.fullmatch(name):
            raise InputError(f"{name!r} cannot be defined: use letters, digits and underscores")
        if re.search(r"[\n\r\0]|\\\s*$", text):
            raise InputError(f"the value of {name} must be one line")
        lines.append(f"#define {name} {text}")
    return labelled("\n".join(lines), "defines")


def _expanded(path: Path, including: tuple[Path, ...], once: set[Path]) -> str:
    lines = re.split(r"\r\n|\r|\n", _read(path))
    identity = path.resolve()
    if identity in including or identity in once:
        return ""
    for at, line in enumerate(lines):
        if _ONCE.fullmatch(line):
            once.add(identity)
            lines[at] = ""
        elif (match := _INCLUDE.fullmatch(line)) and (path.parent / match[1]).is_file():
            header = _expanded(path.parent / match[1], (*including, identity), once)
            lines[at] = header + labelled("", path.name, at + 2).rstrip()
    # A `#line` inside a skipped `#if` has no effect, so the count is set again after each branch.
    if any(line.startswith("#line") for line in lines):
        for at, line in enumerate(lines):
            if re.fullmatch(r"\s*#\s*(else|elif|endif)\b(?!.*(\\$|/\*(?!.*\*/))).*", line):
                lines[at] += "\n" + labelled("", path.name, at + 2).rstrip()
    return labelled("\n".join(lines), path.name)


def _read(path: Path) -> str:
    text = read_text(path, _MOST_MIB, "give an OpenCL source file")
    if "\0" in text:
        raise InputError(f"{path} is not text: give an OpenCL source file")
    return text
