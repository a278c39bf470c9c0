"""Programs compute what Python would, and nothing but arithmetic gets in."""

import math
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rewardsmith as rs
from rewardsmith.kernels import core

FUNCTIONS = {name: getattr(math, name) for name in ("sqrt", "exp", "log", "tanh", "sin", "cos")}
EXACT = [
    *(
        f"({{}} {each} {{}})"
        for each in ["+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=", "and", "or"]
    ),
    *("(-{})", "(not {})", "abs({})", "sqrt({})", "({} ** 2)", "min({}, {})", "max({}, {}, {})"),
    *("({} if {} else {})", "({} < {} <= {})"),
]
ELEMENTARY = ["exp({})", "log({})", "tanh({})", "sin({})", "cos({})", "({} ** -3)"]
MODERATE = st.integers(-12, 12).map(lambda n: n / 4)


def sources(forms):
    def compound(parts):
        pairs = st.tuples(st.sampled_from(forms), st.tuples(parts, parts, parts))
        return pairs.map(lambda pair: pair[0].format(*pair[1]))

    leaves = st.sampled_from(["a", "b", "a", "b", "0", "2", "(-1.5)", "0.25"])
    return st.recursive(leaves, compound, max_leaves=10)


@settings(max_examples=300)
@given(sources(EXACT), MODERATE, MODERATE)
def test_its_value_is_pythons_own_and_so_is_that_of_what_it_prints(source, a, b):
    program, names = rs.Program(source), FUNCTIONS | {"a": a, "b": b}
    assert rs.Program(str(program)).tree == program.tree
    try:
        wanted = float(eval(source, names))
    except ZeroDivisionError, ValueError:
        return
    exec(program.to_python(), pasted := {"a": a, "b": b, "reward": 0})
    assert program(a=a, b=b) == pytest.approx(wanted, rel=1e-14) == pasted["reward"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_its_functions_are_right_to_six_digits(name):
    is_positive = name in ("sqrt", "log")
    xs = np.geomspace(1e-50, 1e50, 301) if is_positive else np.linspace(-60, 60, 481)
    xs = xs * 123.4 if name in ("sin", "cos") else xs
    wanted = list(map(FUNCTIONS[name], xs))
    assert rs.Program(f"{name}(x)")(x=xs) == pytest.approx(wanted, rel=1e-6, abs=1e-6)


@settings(max_examples=200)
@given(sources(EXACT + ELEMENTARY), st.lists(st.tuples(st.floats(), st.floats()), min_size=1))
def test_its_value_is_always_finite_and_the_same_for_arrays_as_for_numbers(source, rows):
    program, (a, b) = rs.Program(source), np.transpose(rows)
    values = program(a=a, b=b)
    assert np.isfinite(values.astype(np.float32)).all()
    assert values.tolist() == [program(a=x, b=y) for x, y in rows]


@pytest.mark.parametrize("source", ["1 / a", "log(a)", "sqrt(a - 1)", "exp(a + 1000)", "a / a"])
def test_what_has_no_finite_value_pays_nothing(source):
    assert rs.Program(source)(a=0) == 0


@pytest.mark.heavy
@settings(max_examples=300)
@given(sources(EXACT), st.sampled_from([*ELEMENTARY, "{}"]))
def test_tensors_get_what_arrays_get(inner, outer):
    import torch

    program, (a, b) = rs.Program(outer.format(inner)), np.mgrid[-2:2:0.5, -2:2:0.5]
    values = program(a=torch.tensor(a, requires_grad=True), b=torch.tensor(b).float())
    assert not values.requires_grad
    assert values.numpy() == pytest.approx(program(a=a, b=b), rel=1e-5, abs=1e-5)


@pytest.mark.heavy
def test_tensors_keep_their_device_and_may_stand_beside_numbers():
    import torch

    program = rs.Program("a * b + (c and 2)")
    values = program(a=torch.ones(3, dtype=torch.half), b=np.float32(2), c=torch.arange(3) > 0)
    assert (values.dtype, values.tolist()) == (torch.float32, [2, 4, 4])
    assert program(a=torch.ones(3, device="meta"), b=2, c=True).device.type == "meta"


def test_arrays_keep_their_shape_and_precision_and_must_be_alike():
    program = rs.Program("a + b")
    values = program(a=np.ones((2, 3), np.float32), b=True)
    assert (values.dtype, values.tolist()) == (np.float32, [[2] * 3] * 2)
    assert program(a=np.float32(1), b=np.True_, spare=3) == 2
    with pytest.raises(ValueError, match=r"one shape, not a \(3,\), b \(3, 1\)"):
        program(a=np.ones(3), b=np.ones((3, 1)))
    with pytest.raises(ValueError, match="the signal b must be a number"):
        program(a=1, b="fast")
    with pytest.raises(ValueError, match="the signal b was not given"):
        program(a=1)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("open('made', 'w')", "unknown function 'open'"),
        ("a.real", "cannot hold 'a.real'"),
        ("os.abs(a)", "cannot hold"),
        ("a[0]", r"cannot hold 'a\[0\]'"),
        ("(lambda: 1)()", "cannot hold"),
        ("'\\d'", "cannot hold"),
        ("1j", "cannot hold"),
        ("abs", "cannot hold"),
        ("a % 2", "cannot hold"),
        ("a is b", "cannot hold"),
        ("9 ** 9 ** 9", "whole exponent up to 8"),
        ("a ** b", "whole exponent"),
        ("max(*a, b)", "cannot hold"),
        ("min(a, b, key=abs)", "cannot hold"),
        ("abs(a, b)", "takes one argument, not 2"),
        ("min(a)", "two arguments or more"),
        ("1e999", "within ±1e"),
        ("import os", "not one expression"),
        ("", "not one expression"),
        ("a\0", "null bytes"),
        ("a\ud800", "not one expression"),
        (3, "a program is text"),
        pytest.param("+".join("a" * 61), "120 numbers", id="long"),
        pytest.param("-" * 9000 + "a", "120 numbers", id="deep"),
        pytest.param("0<(" * 60 + "a" + ")<1" * 60, "120 numbers", id="doubling"),
        pytest.param("a" * 10**6, "10,000 characters", id="huge"),
    ],
)
def test_anything_else_is_refused_by_name(source, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match=cause):
        rs.Program(source)
    assert not list(tmp_path.iterdir())


def test_it_is_tidied_and_survives_pickling_at_its_largest():
    assert rs.Program("  +np.tanh(a)**.5 *2.0 # why\n") == rs.Program("sqrt(tanh(a)) * 2")
    largest = rs.Program("abs(" * 119 + "a" + ")" * 119)
    assert (largest.size, largest(a=-2)) == (120, 2)
    assert pickle.loads(pickle.dumps(largest))(a=-2) == 2


@pytest.mark.parametrize("keywords", [{"potential": True}, {"gamma": 0.9}])
def test_a_potential_and_its_discount_go_together(keywords):
    with pytest.raises(ValueError, match="go together"):
        rs.Program("a", **keywords)


@pytest.mark.parametrize(
    "postfix",
    [[], [("+", None)], [("number", 1)] * 2, [("signal", "b")], [("number", 1)] * 300, [("?", 0)]],
)
def test_the_kernel_refuses_instructions_that_would_overrun_its_stack(postfix):
    with pytest.raises(ValueError, match=r"value|operand|not in tuple|too many"):
        core.Bytecode(postfix, ("a",), (float,))
