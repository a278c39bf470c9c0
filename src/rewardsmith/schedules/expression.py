"""A program's arithmetic as a tree, read from Python's syntax and written back to it.

A tree is a number, a signal's name, or a tuple of an operation and its operands. The text is only
ever parsed, and never run.
"""

import ast
import warnings
from collections.abc import Iterator
from functools import reduce
from typing import Any

from rewardsmith import _checks

type Tree = float | str | tuple[Any, ...]

MAX_NODES = 120
MAX_CHARACTERS = 10_000
MAX_NUMBER = 1e30
MAX_EXPONENT = 8
OF_ONE = ("abs", "sqrt", "exp", "log", "tanh", "sin", "cos")
OF_SEVERAL = ("min", "max")
FUNCTIONS = (*OF_ONE, *OF_SEVERAL)
MODULES = ("math", "np", "numpy", "torch")  # which may stand before a function's name
ALLOWED = (
    f"numbers, signals, + - * /, ** with a whole exponent up to {MAX_EXPONENT}, comparisons, "
    f"and, or, not, `a if condition else b`, and the functions {', '.join(FUNCTIONS)}"
)

_OPERATORS: dict[str, Any] = {
    **{"+": ast.Add, "-": ast.Sub, "*": ast.Mult, "/": ast.Div, "**": ast.Pow},
    **{"<": ast.Lt, "<=": ast.LtE, ">": ast.Gt, ">=": ast.GtE, "==": ast.Eq, "!=": ast.NotEq},
    **{"and": ast.And, "or": ast.Or, "neg": ast.USub, "not": ast.Not},
}
_NAMES = {kind: name for name, kind in _OPERATORS.items()}


def parse(source: object) -> Tree:
    """Read a program, or raise a ``ValueError`` that names the part that is not allowed."""
    if not isinstance(source, str):
        raise ValueError(f'a program is text such as "abs(speed)", not {_checks.brief(source)}')
    if len(source) > MAX_CHARACTERS:
        raise ValueError(f"a program may have {MAX_CHARACTERS:,} characters, not {len(source):,}")
    try:
        with warnings.catch_warnings(action="ignore"):  # of escapes and the like, refused below
            node = ast.parse(source.strip(), mode="eval").body
        return _Reader(source.strip()).read(node)
    except (SyntaxError, UnicodeError) as error:
        reason = getattr(error, "msg", error)
        raise ValueError(f"{_checks.brief(source)} is not one expression: {reason}") from None
    except RecursionError, MemoryError:  # as Python's parser answers deep nesting
        raise _too_large() from None


def unparse(tree: Tree) -> str:
    return ast.unparse(_syntax(tree))


def walk(tree: Tree) -> Iterator[Tree]:
    """Yield every part of a tree, operands first."""
    for operand in tree[1:] if isinstance(tree, tuple) else ():
        yield from walk(operand)
    yield tree


def size_of(tree: Tree) -> int:
    return 1 + sum(map(size_of, tree[1:])) if isinstance(tree, tuple) else 1


def _too_large() -> ValueError:
    return ValueError(f"a program may have {MAX_NODES} numbers, signals and operations in all")


class _Reader:
    """Counts as it reads, because a chain of comparisons repeats its operands."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._n_nodes = 0

    def read(self, node: ast.expr) -> Tree:
        match node:
            case ast.Constant(int() | float() as value):
                if not abs(value) <= MAX_NUMBER:
                    raise ValueError(f"a program's numbers must be within ±{MAX_NUMBER:g}")
                return self._counted(float(value))
            case ast.Name(name) if name not in FUNCTIONS:
                return self._counted(name)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.read(operand)
            case ast.UnaryOp(ast.USub() | ast.Not() as operator, operand):
                inner, name = self.read(operand), _NAMES[type(operator)]
                is_negative = name == "neg" and isinstance(inner, float)
                return 0.0 - inner if is_negative else self._counted((name, inner))  # type: ignore[operator]
            case ast.BinOp(left, ast.Pow(), right):
                base, exponent = self.read(left), self.read(right)
                if exponent == 0.5:
                    return "sqrt", base
                if exponent in range(-MAX_EXPONENT, MAX_EXPONENT + 1):
                    return self._counted(("**", base, exponent))
            case ast.BinOp(left, operator, right) if type(operator) in _NAMES:
                return self._joined(_NAMES[type(operator)], [self.read(left), self.read(right)])
            case ast.BoolOp(operator, values):
                return self._joined(_NAMES[type(operator)], list(map(self.read, values)))
            case ast.Compare(left, operators, others) if {*map(type, operators)} <= _NAMES.keys():
                links = [
                    self._joined(_NAMES[type(operator)], [self.read(before), self.read(after)])
                    for before, operator, after in zip(
                        [left, *others], operators, others, strict=False
                    )
                ]
                return self._joined("and", links)
            case ast.IfExp(test, body, orelse):
                return self._counted(("if", *map(self.read, (test, body, orelse))))
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, arguments)
            case ast.Call(ast.Attribute(ast.Name(module), name), arguments, []):
                if module in MODULES:
                    return self._call(name, arguments)
        part = _checks.brief(ast.get_source_segment(self._source, node))
        raise ValueError(f"a program cannot hold {part}. It may use {ALLOWED}")

    def _call(self, name: str, arguments: list[ast.expr]) -> Tree:
        takes_one = _checks.choice("function", name, FUNCTIONS) in OF_ONE
        if not arguments or takes_one != (len(arguments) == 1):
            wanted = "one argument" if takes_one else "two arguments or more"
            raise ValueError(f"{name} takes {wanted}, not {len(arguments)}")
        operands = list(map(self.read, arguments))
        return self._counted((name, *operands)) if takes_one else self._joined(name, operands)

    def _joined(self, operation: str, operands: list[Tree]) -> Tree:
        return reduce(lambda left, right: self._counted((operation, left, right)), operands)

    def _counted(self, tree: Tree) -> Tree:
        self._n_nodes += 1
        if self._n_nodes > MAX_NODES:
            raise _too_large()
        return tree


def _syntax(tree: Tree) -> ast.expr:
    if isinstance(tree, str):
        return ast.Name(tree)
    if not isinstance(tree, tuple):
        size = ast.Constant(int(abs(tree)) if tree % 1 == 0 and abs(tree) < 1e15 else abs(tree))
        return ast.UnaryOp(ast.USub(), size) if tree < 0 else size
    name, operands = tree[0], list(map(_syntax, tree[1:]))
    if name in FUNCTIONS:
        return ast.Call(ast.Name(name), operands, [])
    if name == "if":
        return ast.IfExp(*operands)
    match _OPERATORS[name]():
        case ast.unaryop() as operator:
            return ast.UnaryOp(operator, operands[0])
        case ast.boolop() as operator:
            return ast.BoolOp(operator, operands)
        case ast.cmpop() as operator:
            return ast.Compare(operands[0], [operator], operands[1:])
        case operator:
            return ast.BinOp(operands[0], operator, operands[1])
