"""Build step: turn a portable Python file into Cython that other files can include and inline.

    python translate.py RULES.py RULES.pxi

Cython can compile a ``.py`` file only as a module of its own, whose functions no other module can
inline, and only with every signature repeated in a ``.pxd``. Here the annotations are the one
declaration: constants become enums, named tuples structs, and functions inline C. A line
that would mean something else in C stops the build (see ``subset.py``).
"""

import ast
import sys
from pathlib import Path

from subset import check, is_literal

C_TYPES = {"None": "void", "bool": "bint", "LaneInts": "i32[LANES]"}


def c_type(annotation: ast.expr | None) -> str:
    """Return the C type for an annotation. Most names are defined in ``scalars.pxi``."""
    assert annotation is not None
    name = ast.unparse(annotation)
    return C_TYPES.get(name, name)


def cast(type_name: str, value: ast.expr) -> ast.expr:
    return ast.Name(f"(<{type_name}>({ast.unparse(value)}))")


class Body(ast.NodeTransformer):
    """Rewrites a function's statements and collects the declarations of its locals."""

    def __init__(self) -> None:
        self.locals: dict[str, str] = {}

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        self.locals[ast.unparse(node.target)] = c_type(node.annotation)
        assert node.value is not None
        return ast.Assign([node.target], self.visit(node.value), lineno=node.lineno)

    def visit_For(self, node: ast.For) -> ast.AST:
        self.locals[ast.unparse(node.target)] = "i32"
        return self.generic_visit(node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        parts = [self.visit(each) for each in (node.test, node.body, node.orelse)]
        return ast.Call(ast.Name("pick"), parts, [])

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        # Cython takes a bare literal for a long, which would halve the lanes in a vector.
        return cast("i32", node) if type(node.value) is int else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        name = ast.unparse(node.func)
        if name not in ("i32", "f32", "f64"):
            return self.generic_visit(node)
        (value,) = node.args
        if not is_literal(value):
            return cast(name, self.visit(value))
        # Python works out a literal such as 1 / 6, so that C rounds the very same double.
        return cast(name, ast.Constant(eval(ast.unparse(value))))


def function(node: ast.FunctionDef) -> list[str]:
    body = Body()
    statements = [body.visit(each) for each in node.body[bool(ast.get_docstring(node)) :]]
    arguments = ", ".join(f"{c_type(each.annotation)} {each.arg}" for each in node.args.args)
    return [
        f"cdef inline {c_type(node.returns)} {node.name}({arguments}) noexcept nogil:",
        *(f"    cdef {kind} {name}" for name, kind in body.locals.items()),
        *(f"    {line}" for each in statements for line in ast.unparse(each).splitlines()),
    ]


def struct(node: ast.ClassDef) -> list[str]:
    fields = [each for each in node.body if isinstance(each, ast.AnnAssign)]
    return [
        f"ctypedef struct {node.name}Struct:",
        *(f"    {c_type(each.annotation)} {ast.unparse(each.target)}" for each in fields),
        f"ctypedef {node.name}Struct* {node.name}",
    ]


def translate(path: Path) -> str:
    check(path)
    lines = []
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.FunctionDef):
            lines += function(node)
        elif isinstance(node, ast.ClassDef):
            lines += struct(node)
        elif isinstance(node, ast.Assign):
            lines += ["cdef enum:", f"    {ast.unparse(node)}"]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    origin, target = map(Path, sys.argv[1:])
    target.write_text(translate(origin), encoding="utf-8")
