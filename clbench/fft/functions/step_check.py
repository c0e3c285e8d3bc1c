"""Refuses steps that would compile, and then silently do something else than they seem to.

OpenCL C has no complex type: it takes the two parts of a `cplx` one by one. Nor does it check an
index. So the code is walked once, with each name standing for what is known of its value. What is
not known, or cannot be parsed, is left to the compiler.
"""

import math
import operator
import re
from collections.abc import Mapping
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from pycparser import c_ast, c_generator, c_parser

from clbench.base.errors import InputError

Number = Enum("Number", "REAL COMPLEX")
_COMPLEX_TYPES = "cplx", "float2", "double2"
_WHOLE_TYPES = "int", "long", "uint", "ulong", "size_t", "unsigned"
_NOT_C = r"(?s)/\*.*?\*/|//[^\n]*|(?m:^\s*#(?:\\\n|[^\n])*)|\b(?:__)?(?:global|constant|private)\b"
_OPENCL_TYPES = (
    r"\b(?:real|cplx|bool|half|size_t|u?(?:char|short|int|long)\d+|u(?:char|short|int|long)"
    r"|(?:half|float|double)\d+)\b"
)
_TO_REAL = r"dot|(fast_)?(length|distance)|any|all"
_PART_BY_PART = r"(native_|half_)?(exp|log|pow|r?sqrt|cbrt|a?sin|a?cos|a?tan|recip|divide|fabs)\w*"
_WHOLE = {"+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_}
_WHOLE |= {">>": operator.rshift, "<<": operator.lshift, "min": np.minimum, "max": np.maximum}
_WHOLE |= {"%": np.fmod, "/": lambda a, b: (a - np.fmod(a, b)) // b}
_UNKNOWN_SIZE = 2**62
_SAMPLES = 33  # of the positions, and of the signals


class Table(NamedTuple):
    """An array that a step reads."""

    size: int
    element: Any


def check_step(
    name: str, code: str, known: Mapping[str, Any], shape: tuple[int, ...], first: int, kept: bool
) -> None:
    """`known` has a `Number`, a whole number or a `Table` for `z` and for each argument.

    The axes of `shape` before `first` count the signals. `kept` is whether `z.y` is used after.
    """
    text = re.sub(_NOT_C, " ", code)
    for macro, body in reversed(re.findall(r"(?m)^\s*#\s*define\s+(\w+)[ \t]+([^\\\n]+)$", code)):
        text = re.sub(rf"\b{macro}\b", re.sub(_NOT_C, " ", body), text)
    text = re.sub(r"\bcplx\s*\(", "make_cplx(", text)  # a macro, which to the parser is a type
    types = "".join(f"typedef int {t};" for t in set(re.findall(_OPENCL_TYPES, text)) - {*known})
    try:
        body = c_parser.CParser().parse(f"{types} void step() {{ {text} }}").ext[-1].body
    except c_parser.ParseError:
        return
    signals, size = math.prod(shape[:first]), math.prod(shape[first:])
    signal, position = np.ix_(
        *(np.arange(_SAMPLES) * (n - 1) // (_SAMPLES - 1) for n in (signals, size))
    )
    index = np.unravel_index(signal * size + position, shape)
    names = {"signal": signal, "position": position, "index": index, **known}
    with np.errstate(all="ignore"):
        _Walk(name, names, kept).visit(body)


class _Walk(c_ast.NodeVisitor):  # type: ignore[misc]
    """Visiting an expression gives a `Number`, samples of a whole number, a `Table` or None."""

    def __init__(self, name: str, names: dict[str, Any], kept: bool) -> None:
        self.name, self.names, self.kept = name, names, kept
        self.is_certain = True  # every element comes to the code that is being visited
        self.is_complex = names["z"] is Number.COMPLEX

    def refuse(self, node: Any, cause: str) -> None:
        code = c_generator.CGenerator(reduce_parentheses=True).visit(node)
        code = code.replace("make_cplx(", "cplx(")
        raise InputError(f"in the {self.name} step, `{code}` {cause}")

    def maybe(self, *nodes: Any) -> list[Any]:
        """Visits code that a condition guards."""
        before, self.is_certain = self.is_certain, False
        values = [self.visit(node) for node in nodes if node]
        self.is_certain = before and not any(_leaves(node) for node in nodes if node)
        return values

    def visit_If(self, node: Any) -> None:
        self.visit(node.cond)
        self.maybe(node.iftrue, node.iffalse)

    def visit_For(self, node: Any) -> None:
        self.maybe(*node)

    visit_While = visit_DoWhile = visit_Switch = visit_For

    def visit_TernaryOp(self, node: Any) -> Any:
        self.visit(node.cond)
        return _widest(self.maybe(node.iftrue, node.iffalse))

    def visit_Constant(self, node: Any) -> Any:
        whole = re.fullmatch(r"(?i)(0|[1-9]\d{0,17}|0x[\da-f]{1,15})[ul]*", node.value)
        return np.int64(int(whole[1], 0)) if whole else Number.REAL

    def visit_ID(self, node: Any) -> Any:
        return self.names.get(node.name)

    def visit_Decl(self, node: Any) -> None:
        value = node.init and self.visit(node.init)
        if isinstance(node.type, c_ast.TypeDecl):
            self.names[node.name] = _as_type(node.type, value if self.is_certain else None)
        else:
            self.names[node.name] = Table(_UNKNOWN_SIZE, _as_type(node.type.type, None))

    def visit_Cast(self, node: Any) -> Any:
        return _as_type(node.to_type.type, self.visit(node.expr))

    def visit_StructRef(self, node: Any) -> Any:
        self.visit(node.name)
        parts = node.field.name.removeprefix("s")
        # `.xx` is how one real number scales both parts.
        return (
            {1: Number.REAL, 2: Number.COMPLEX}.get(len({*parts}))
            if not parts.strip("xy01")
            else None
        )

    def visit_UnaryOp(self, node: Any) -> Any:
        value = self.visit(node.expr)
        if isinstance(value, Table):
            return value.element if node.op == "*" else None
        if _is_whole(value) and node.op not in "+-" and isinstance(node.expr, c_ast.ID):
            self.names[node.expr.name] = Number.REAL  # it may be changed
        if _is_whole(value):
            return -value if node.op == "-" else Number.REAL
        return value if node.op in "+-" else None

    def visit_ArrayRef(self, node: Any) -> Any:
        table, at = self.visit(node.name), self.visit(node.subscript)
        size = len(table) if type(table) is tuple else table.size if type(table) is Table else 0
        is_known = 0 < size < _UNKNOWN_SIZE and self.is_certain and _is_whole(at)
        if is_known and not 0 <= at.min() <= at.max() < size:
            reach = f"reads elements {at.min()} to {at.max()}, and there are {size}"
            self.refuse(
                node, f"{reach}. `position` counts all of a signal, `index[k]` axis k alone"
            )
        if type(table) is tuple:
            return table[at] if _is_whole(at) and not at.ndim and 0 <= at < size else Number.REAL
        return table.element if size else None

    def visit_FuncCall(self, node: Any) -> Any:
        function, given = getattr(node.name, "name", ""), [*map(self.visit, node.args or ())]
        if function in ("mad", "fma", "min", "max") and len(given) > 1:
            first = self.combined(node, function if function in _WHOLE else "*", *given[:2])
            return _widest([first, *given[2:]]) if given[2:] else first
        value = _widest(given)
        if value is Number.COMPLEX and re.fullmatch(_PART_BY_PART, function):
            self.refuse(node, "takes each part by itself: write it with .x and .y, or length(z)")
        if re.fullmatch(_TO_REAL, function):
            return Number.REAL
        return (
            Number.COMPLEX
            if re.fullmatch(r"make_cplx|cmul|cconj|\w+(float|double|load|half)2", function)
            else value
        )

    def visit_BinaryOp(self, node: Any) -> Any:
        left = self.visit(node.left)
        (right,) = self.maybe(node.right) if node.op in ("&&", "||") else [self.visit(node.right)]
        return self.combined(node, node.op, left, right)

    def visit_Assignment(self, node: Any) -> Any:
        old, value = self.visit(node.lvalue), self.visit(node.rvalue)
        value = value if node.op == "=" else self.combined(node, node.op[:-1], old, value)
        name = node.lvalue.name if isinstance(node.lvalue, c_ast.ID) else None
        if name == "z" and self.is_complex:
            is_real = _widest([value]) is Number.REAL
            if (
                is_real
                and self.kept
                and not re.fullmatch(r"[0.]+f?", getattr(node.rvalue, "value", ""))
            ):
                self.refuse(node, "sets both parts of z to one number: write cplx(number, 0)")
            # Where both parts are one number, z acts as that number.
            self.names["z"] = Number.REAL if is_real and self.is_certain else Number.COMPLEX
        elif name and _is_whole(old):
            self.names[name] = value if self.is_certain and _is_whole(value) else Number.REAL
        return self.names.get(name or "", old)

    def combined(self, node: Any, sign: str, left: Any, right: Any) -> Any:
        if right is Number.COMPLEX and sign == "*" and left is Number.COMPLEX:
            self.refuse(node, "multiplies part by part: write cmul(a, b) for the complex product")
        if right is Number.COMPLEX and sign == "/":
            self.refuse(node, "divides part by part: write a / b as cmul(a, cconj(b)) / dot(b, b)")
        if type(left) is Table and sign in "+-":  # a pointer, whose reach is no longer known
            return Table(_UNKNOWN_SIZE, left.element)
        if _is_whole(left) and _is_whole(right) and sign in _WHOLE:
            return _WHOLE[sign](left, right)
        return _widest([left, right])


def _is_whole(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.integer)


def _widest(values: list[Any]) -> Number | None:
    if any(value is Number.COMPLEX for value in values):
        return Number.COMPLEX
    return Number.REAL if all(v is Number.REAL or _is_whole(v) for v in values) else None


def _as_type(declared: Any, value: Any) -> Any:
    name = getattr(getattr(declared, "type", None), "names", [""])[-1]
    if name in _WHOLE_TYPES and _is_whole(value) and (name in ("int", "long") or value.min() >= 0):
        return value
    return Number.COMPLEX if name in _COMPLEX_TYPES else Number.REAL if name.isalpha() else None


def _leaves(node: Any) -> bool:
    return isinstance(node, c_ast.Return | c_ast.Goto) or any(map(_leaves, node))
