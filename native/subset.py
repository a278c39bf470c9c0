"""The part of Python that means the same in C, and a check that a portable file keeps to it.

Most differences lie in the types: C converts a number wherever it is stored, passed or mixed with
another kind, and Python does not. So each expression gets a type, and what is not listed here is
refused. Overflow and an index out of range depend on values, and are left to the tests.
"""

import ast
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

NUMBERS = "i32", "f32", "f64"
ITEMS = {"Ints": "i32", "LaneInts": "i32", "Floats": "f32", "Doubles": "f64"}
# Each operator, with the types for which C and Python agree.
OPERATORS: dict[type[ast.AST], tuple[str, ...]] = {
    **dict.fromkeys([ast.Add, ast.Sub, ast.USub], NUMBERS),
    **dict.fromkeys([ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE], NUMBERS),
    **dict.fromkeys([ast.Mult, ast.LShift, ast.RShift, ast.Invert], ("i32",)),
    **dict.fromkeys([ast.BitAnd, ast.BitOr, ast.BitXor], ("i32", "bool")),
    ast.Div: ("f32", "f64"),
    ast.Not: ("bool",),
}
REASONS: dict[type[ast.AST], str] = {
    ast.FloorDiv: "C rounds a quotient towards zero; shift instead",
    ast.Mod: "C's remainder takes another sign, so it may only be compared with 0",
    ast.Mult: "a GPU may fuse a product of floats with a sum; use mul",
    ast.Div: "C divides integers without a fraction",
    ast.BoolOp: "`and` and `or` are branches; use & and |",
}
BUILT_IN = {"abs": ["i32"], "min": ["i32", "i32"], "max": ["i32", "i32"]}
INT_RANGE = range(-(2**31), 2**31)


def check(path: Path) -> None:
    """Raise a ``SyntaxError`` for the first line that C might read in another way."""
    checker = _Checker(path)
    for node in _statements(path):
        checker.definition(node)


def is_literal(node: ast.expr) -> bool:
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))


def _statements(path: Path) -> list[ast.stmt]:
    return ast.parse(path.read_text(encoding="utf-8"), path).body


def _name(node: ast.stmt) -> str | None:
    if isinstance(node, ast.Assign):
        return ast.unparse(node.targets[0])
    return node.name if isinstance(node, ast.FunctionDef | ast.ClassDef) else None


def _declared(annotation: ast.expr | None) -> str:
    return ast.unparse(annotation) if annotation else "nothing"


class _Checker:
    def __init__(self, path: Path) -> None:
        self.path = path
        # A folder's files are compiled as one, so they share their names.
        nodes = [node for file in sorted(path.parent.glob("*.py")) for node in _statements(file)]
        self.names = [_name(node) for node in nodes]
        self.globals = dict(zip(self.names, nodes, strict=True))
        self.locals: dict[str, str] = {}
        self.result = "None"

    def refuse(self, node: ast.expr | ast.stmt | ast.arg, reason: str) -> NoReturn:
        line = self.path.read_text(encoding="utf-8").splitlines()[node.lineno - 1]
        raise SyntaxError(reason, (str(self.path), node.lineno, node.col_offset + 1, line))

    def unsupported(self, node: ast.expr | ast.stmt) -> NoReturn:
        self.refuse(node, REASONS.get(type(node), "portable code has no such syntax"))

    def definition(self, node: ast.stmt) -> None:
        self.locals = {}
        if (name := _name(node)) and self.names.count(name) > 1:
            self.refuse(node, f"{name} is defined twice, and C has one scope for all the files")
        match node:
            case ast.Expr(ast.Constant(str())) | ast.ImportFrom("typing", [ast.alias(_, None)]):
                pass
            case ast.ImportFrom(level=1) if not any(each.asname for each in node.names):
                pass
            case ast.Assign([ast.Name()], value):
                self.expect(value, "i32")
            case ast.ClassDef(bases=[ast.Name("NamedTuple")], decorator_list=[]):
                for field in node.body[bool(ast.get_docstring(node)) :]:
                    if not isinstance(field, ast.AnnAssign) or field.value:
                        self.refuse(field, "a struct has only fields, without defaults")
            case ast.FunctionDef():
                self.function(node)
            case _:
                self.unsupported(node)

    def function(self, node: ast.FunctionDef) -> None:
        if list(map(ast.unparse, node.decorator_list)) != ["portable"]:
            self.refuse(node, "a function has @portable, and no other decorator")
        if ast.unparse(node.args) != ", ".join(map(ast.unparse, node.args.args)):
            self.refuse(node, "a function has only plain arguments, without defaults")
        for each in node.args.args:
            self.declare(each, each.arg, _declared(each.annotation))
        self.result = _declared(node.returns)
        if self.result != "None" and not isinstance(node.body[-1], ast.Return):
            self.refuse(node, "a function ends in a return, unless it is annotated with None")
        self.block(node.body[bool(ast.get_docstring(node)) :])

    def declare(self, node: ast.stmt | ast.arg, name: str, kind: str) -> None:
        is_struct = isinstance(self.globals.get(kind), ast.ClassDef)
        if not is_struct and kind not in {*NUMBERS, "bool", *ITEMS} - {"LaneInts"}:
            self.refuse(node, f"{name} is annotated with {kind}, which no variable can be")
        if self.locals.setdefault(name, kind) != kind:
            self.refuse(node, f"{name} is already {self.locals[name]}")

    def block(self, statements: Iterable[ast.stmt]) -> None:
        for node in statements:
            self.statement(node)

    def statement(self, node: ast.stmt) -> None:
        match node:
            case ast.AnnAssign(ast.Name(name), annotation, ast.expr() as value):
                self.expect(value, _declared(annotation), may_write=True)
                self.declare(node, name, _declared(annotation))
            case ast.Assign(targets, value):
                for target in targets:
                    self.store(target, self.type_of(value, may_write=isinstance(target, ast.Name)))
            case ast.AugAssign(target, operator, value):
                self.store(target, self.operation(node, operator, target, value))
            case ast.Expr(ast.Call() as call):
                self.call(call, may_write=True)
            case ast.Return(value):
                if (self.type_of(value, may_write=True) if value else "None") != self.result:
                    self.refuse(node, f"the result must be {self.result}")
            case ast.If(test, body, orelse):
                self.expect(test, "bool")
                self.block(body + orelse)
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), bounds, []), body, []):
                for bound in bounds:
                    self.expect(bound, "i32")
                self.declare(node, name, "i32")
                self.block(body)
            case _:
                self.unsupported(node)

    def store(self, target: ast.expr, kind: str) -> None:
        is_item = isinstance(target, ast.Subscript)
        if not is_item and ast.unparse(target) not in self.locals:
            self.refuse(target, "only an annotated variable or an array's item can be assigned to")
        wanted = self.type_of(target)
        if kind != wanted and not (is_item and (kind, wanted) == ("i32", "f64")):  # that is exact
            self.refuse(target, f"this is {wanted}, and is given {kind}")

    def expect(self, node: ast.expr, wanted: str, *, may_write: bool = False) -> None:
        if (kind := self.type_of(node, may_write=may_write)) != wanted:
            self.refuse(node, f"this is {kind}, where {wanted} is needed")

    def type_of(self, node: ast.expr, *, may_write: bool = False) -> str:
        kind = self.call(node, may_write) if isinstance(node, ast.Call) else self.infer(node)
        if kind == "i32" and (self.value_of(node) or 0) not in INT_RANGE:
            self.refuse(node, "this does not fit in 32 bits")
        return kind

    def infer(self, node: ast.expr) -> str:
        match node:
            case ast.Constant(float()):
                self.refuse(node, "C takes a bare float for a double; write it as f32(0.5)")
            case ast.Constant(int() as value):
                return "bool" if isinstance(value, bool) else "i32"
            case ast.Name(name) if name in self.locals:
                return self.locals[name]
            case ast.Name(name) if isinstance(self.globals.get(name), ast.Assign):
                return "i32"
            case ast.Attribute(owner, name):
                for field in getattr(self.globals.get(self.type_of(owner)), "body", ()):
                    if isinstance(field, ast.AnnAssign) and ast.unparse(field.target) == name:
                        return _declared(field.annotation)
            case ast.Subscript(array, index) if self.type_of(array) in ITEMS:
                self.expect(index, "i32")
                if isinstance(index, ast.UnaryOp) or (self.value_of(index) or 0) < 0:
                    self.refuse(index, "C does not count from an array's end")
                return ITEMS[self.type_of(array)]
            case ast.UnaryOp(operator, operand):
                return self.operation(node, operator, operand)
            case ast.BinOp(left, operator, right):
                return self.operation(node, operator, left, right)
            case ast.Compare(
                ast.BinOp(a, ast.Mod(), b), [ast.Eq() | ast.NotEq()], [ast.Constant(0)]
            ):
                self.expect(a, "i32")
                self.expect(b, "i32")
                return "bool"
            case ast.Compare(left, [operator], [right]):
                self.operation(node, operator, left, right)
                return "bool"
            case ast.IfExp():
                return self.choice(node)
        return self.unsupported(node)

    def operation(self, node: ast.expr | ast.stmt, operator: ast.AST, *operands: ast.expr) -> str:
        kind = self.type_of(operands[0])
        for other in operands[1:]:
            self.expect(other, kind)
        if kind not in OPERATORS.get(type(operator), ()):
            self.refuse(node, REASONS.get(type(operator), f"this operator is not for {kind}"))
        is_shift = isinstance(operator, ast.LShift | ast.RShift)
        if is_shift and (self.value_of(operands[-1]) or 0) not in range(32):
            self.refuse(node, "C shifts by 0 to 31 bits")
        return kind

    def choice(self, node: ast.IfExp) -> str:
        """C computes both sides, so neither may rely on the test to keep it safe."""
        self.expect(node.test, "bool")
        kind = self.type_of(node.body)
        self.expect(node.orelse, kind)
        if kind not in ("i32", "f32"):
            self.refuse(node, "a choice is between two i32 or two f32")
        if any(isinstance(x, ast.Subscript | ast.Mod) for x in self.reach(node.body, node.orelse)):
            self.refuse(node, "C computes both sides; index or take a remainder in a line before")
        return kind

    def call(self, node: ast.Call, may_write: bool) -> str:
        name = ast.unparse(node.func)
        callee = self.globals.get(name)
        if node.keywords or name in self.locals:
            self.unsupported(node)
        if name in NUMBERS and len(node.args) == 1:
            is_folded = name != "i32" and is_literal(node.args[0])  # by Python, as a double
            if not is_folded and self.type_of(node.args[0]) not in (*NUMBERS, "bool"):
                self.refuse(node, "only a number can be converted")
            return name
        if isinstance(callee, ast.FunctionDef):
            wanted = [_declared(each.annotation) for each in callee.args.args]
            result = _declared(callee.returns)
        elif name in BUILT_IN:
            wanted, result = BUILT_IN[name], "i32"
        else:
            self.refuse(node, f"{name} is not a portable function")
        if len(node.args) != len(wanted):
            self.refuse(node, f"{name} takes ({', '.join(wanted)})")
        for argument, kind in zip(node.args, wanted, strict=True):
            self.expect(argument, kind)
        items = (x for x in self.reach(node) if isinstance(x, ast.Subscript))
        if not may_write and any(isinstance(item.ctx, ast.Store) for item in items):
            self.refuse(node, f"{name} writes, and C orders an expression freely; call it alone")
        return result

    def reach(self, *nodes: ast.AST) -> list[ast.AST]:
        """Return every part of some expressions, and of the functions that they call."""
        parts = [part for node in nodes for part in ast.walk(node)]
        seen = set()
        for part in parts:  # which grows
            callee = (
                self.globals.get(ast.unparse(part.func)) if isinstance(part, ast.Call) else None
            )
            if isinstance(callee, ast.FunctionDef) and callee not in seen:
                seen.add(callee)
                parts += ast.walk(callee)
        return parts

    def value_of(self, node: ast.expr) -> int | None:
        """Return the value of an integer that is made of constants alone."""
        names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        return None if names & self.locals.keys() else self.evaluate(node)

    def evaluate(self, node: ast.expr) -> int | None:
        scope = {}
        for part in ast.walk(node):
            if isinstance(part, ast.Name):
                if not isinstance(constant := self.globals.get(part.id), ast.Assign):
                    return None
                scope[part.id] = self.evaluate(constant.value)
        return int(eval(ast.unparse(node), scope))
