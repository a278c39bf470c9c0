"""The API reference is current, and has something to say of every public name."""

import runpy

import pytest

import rewardsmith as rs
from tests.docs.pages import ROOT


@pytest.fixture(scope="module")
def make_api():
    return runpy.run_path(str(ROOT / "docs/make_api.py"))


def test_the_api_reference_is_current(make_api):
    is_current = (ROOT / "docs/api.md").read_text("utf-8") == make_api["page"]()
    assert is_current, "run: python docs/make_api.py"


def test_every_public_name_has_a_docstring(make_api):
    objects = make_api["public_objects"]()
    assert set(objects) == set(rs.__all__)
    members = {
        f"{owner}.{name}": member
        for owner, item in objects.items()
        for name, member in make_api["public_members"](item).items()
    }
    bare = [name for name, each in (objects | members).items() if not each.docstring]
    assert not bare, "write their docstrings, or list members as INTERNAL in docs/make_api.py"
