"""The build refuses, with its line, whatever C would read in another way than Python."""

import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HELPERS = """
class Pair(NamedTuple):
    count: i32
    items: Ints

LARGE = 1 << 30

@portable
def bump(items: Ints) -> i32:
    items[0] += 1
    return items[0]

@portable
def bump_too(items: Ints) -> i32:
    return bump(items)

@portable
def first(items: Ints) -> i32:
    return items[0]
"""
FUNCTION = """@portable
def f(n: i32, x: f32, flag: bool, items: Ints, wide: Doubles, pair: Pair) -> None:
    {}
"""


@pytest.fixture
def translate(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "native")
    (tmp_path / "helpers.py").write_text(HELPERS)

    def run(source):
        (tmp_path / "rules.py").write_text(source)
        return importlib.import_module("translate").translate(tmp_path / "rules.py")

    return run


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("n = n // 2", "towards zero"),
        ("n //= 2", "towards zero"),
        ("n = n % 3", "another sign"),
        ("flag = n % 3 == 1", "another sign"),
        ("x = f32(n / 2)", "without a fraction"),
        ("n = n**2", "not for i32"),
        ("x = x * x", "use mul"),
        ("x = x + 0.1", "bare float"),
        ("x = x + n", "this is i32, where f32"),
        ("flag = x < n", "this is i32, where f32"),
        ("n = x", "this is i32, and is given f32"),
        ("whole: i32 = x", "this is f32, where i32"),
        ("truth: bool = n", "this is i32, where bool"),
        ("n: f32 = x", "already i32"),
        ("for x in range(n): n += 1", "already f32"),
        ("other = n", "annotated variable"),
        ("pair.count = n", "annotated variable"),
        ("n, items[0] = items[0], n", "no such syntax"),
        ("copy: LaneInts = items", "where LaneInts"),
        ("flag = ~flag", "not for bool"),
        ("flag = flag + flag", "not for bool"),
        ("flag = flag and n > 0", "branches"),
        ("flag = n is n", "not for i32"),
        ("flag = 0 < n < 3", "no such syntax"),
        ("n = items[-1]", "array's end"),
        ("n = items[-n]", "array's end"),
        ("n = items[1 - LARGE]", "array's end"),
        ("items = items[1:]", "no such syntax"),
        ("items = items + 1", "where Ints"),
        ("n = 0x80000000", "32 bits"),
        ("n = n + LARGE * 2", "32 bits"),
        ("n = n >> 32", "0 to 31"),
        ("n = 1 if n else 0", "where bool"),
        ("n = items[n] if n < 3 else 0", "both sides"),
        ("n = first(items) if flag else 0", "both sides"),
        ("wide[0] = f64(n) if flag else f64(x)", "two i32 or two f32"),
        ("n = first(items) + bump_too(items)", "call it alone"),
        ("items[items[0]] = bump(items)", "call it alone"),
        ("x = max(x, x)", "where i32"),
        ("n = round(x)", "not a portable function"),
        ("n = first(items=items)", "no such syntax"),
        ("n = first(wide)", "this is Doubles, where Ints"),
        ("for item in items: n += item", "no such syntax"),
        ("assert flag", "no such syntax"),
        ("return n", "must be None"),
    ],
)
def test_a_statement_that_differs_in_c_is_refused(translate, line, reason):
    with pytest.raises(SyntaxError, match=reason) as caught:
        translate(FUNCTION.format(line))
    assert (Path(caught.value.filename).name, caught.value.lineno) == ("rules.py", 3)
    assert caught.value.text.strip() == line


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("HALF = 0.5", "bare float"),
        ("TOP = 1 << 31", "32 bits"),
        ("LARGE = 1", "defined twice"),
        ("SIZE: int = 1", "no such syntax"),
        ("from math import exp", "no such syntax"),
        ("from .helpers import first as bump", "no such syntax"),
        ("class Point(NamedTuple): x: i32 = 1", "without defaults"),
        ("def f(n: i32) -> i32: return n", "@portable"),
        ("@portable\ndef f(n: i32 = 1) -> i32: return n", "without defaults"),
        ("@portable\ndef f(n) -> i32: return n", "annotated with nothing"),
        ("@portable\ndef f(n: i32) -> i32: n += 1", "ends in a return"),
        ("@portable\ndef f(x: f32) -> i32: return x", "must be i32"),
    ],
)
def test_a_definition_that_differs_in_c_is_refused(translate, source, reason):
    with pytest.raises(SyntaxError, match=reason) as caught:
        translate(f"\n{source}\n")
    assert caught.value.text == source.splitlines()[-1]


@pytest.mark.parametrize(
    ("line", "translated"),
    [
        ("flag = n % n == 0", "flag = n % n == (<i32>(0))"),
        ("x = x / f32(1 / 4)", "x = x / (<f32>(0.25))"),
        ("n = n if first(items) > n else LARGE", "n = pick(first(items) > n, n, LARGE)"),
        ("wide[n] = n", "wide[n] = n"),
        ("n = bump(items)", "n = bump(items)"),
    ],
)
def test_what_means_the_same_is_translated(translate, line, translated):
    assert translate(FUNCTION.format(line)).splitlines()[-1].strip() == translated
