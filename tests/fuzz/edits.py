"""Ways to spoil a sound file, as an editor, a script or a failing disk might."""

import copy
import math
import re

from hypothesis import strategies as st

EDGES = [2**7, 2**15, 2**30, 2**31 - 1, 2**31, 2**32, 2**63 - 1, -(2**31) - 1, -(2**63)]
NUMBERS = [-2, -1, 0, 1, 2, 3, 0.5, -0.0, 5e-324, 3e38, 4e38, 1e300, math.inf, math.nan, *EDGES]
TEXTS = ["", " ", "x", "0", "\0", "é", "a.b", "a." + "b" * 5000]
ODDITIES = [*NUMBERS, *TEXTS, True, False, None, [], {}, [[]], [0], {"x": 0}]
WORDS = [*map(str, NUMBERS), *TEXTS, *'"[]{}=,;:#\t\n\r', "9" * 400, "9" * 5000, "²", "0-99999"]
TOKEN = re.compile(r"(\s+|[=,;:])")


@st.composite
def edited_tree(draw, tree):
    """Return nested lists and dicts with a few values changed, moved, repeated or removed."""
    root = [copy.deepcopy(tree)]
    for _ in range(draw(st.integers(1, 3))):
        # A field is drawn first, so that a long list does not crowd out the settings beside it.
        fields = _fields(root)
        alike = fields[draw(st.sampled_from(list(fields)))]
        holder, key = draw(st.sampled_from(alike))
        value = holder[key]
        match draw(st.sampled_from(["number", "oddity", "borrow", "step", "remove", "repeat"])):
            case "number":
                holder[key] = draw(st.sampled_from(NUMBERS))
            case "borrow":  # which makes cycles and twins of genes
                other, at = draw(st.sampled_from(alike))
                holder[key] = copy.deepcopy(other[at])
            case "step" if isinstance(value, int | float) and abs(value) < 2**62:
                holder[key] = value + draw(st.sampled_from([-1, 1]))
            case "remove" if holder is not root:
                del holder[key]
            case "repeat" if isinstance(holder, list) and holder is not root:
                holder.insert(key, copy.deepcopy(value))
            case _:
                holder[key] = copy.deepcopy(draw(st.sampled_from(ODDITIES)))
    return root[0]


def each_field_spoilt(tree):
    """Yield the tree with each oddity in each field in turn. It is the same object each time."""
    root = [tree]
    for (holder, key), *_ in _fields(root).values():
        value = holder[key]
        for holder[key] in ODDITIES:
            yield root[0]
        holder[key] = value


def each_line_spoilt(text):
    """Yield the text with each odd word at the end of each line in turn, in place of the last."""
    lines = text.splitlines()
    for at, line in enumerate(lines):
        start = "".join(TOKEN.split(line)[:-1])
        yield from ("\n".join([*lines[:at], start + word, *lines[at + 1 :]]) for word in WORDS)


def _fields(root):
    fields = {}
    for field, holder, key in _places(root):
        fields.setdefault(field, []).append((holder, key))
    return fields


def _places(holder, above=()):
    """Yield each value's field, which is the same for all items of a list, its holder and key."""
    is_dict = isinstance(holder, dict)
    is_record = is_dict or len(set(map(type, holder))) > 1
    for key, value in holder.items() if is_dict else enumerate(holder):
        field = (*above, key if is_record else "item")
        yield field, holder, key
        if isinstance(value, dict | list):
            yield from _places(value, field)


@st.composite
def edited_text(draw, text):
    """Return a text with a few words replaced, or lines removed, repeated or moved."""
    lines = text.splitlines(keepends=True)
    vocabulary = sorted(set(TOKEN.split(text)))
    for _ in range(draw(st.integers(1, min(len(lines), 3)))):
        at, other = (draw(st.sampled_from(range(len(lines)))) for _ in range(2))
        match draw(st.sampled_from(["value", "value", "word", "tile", "remove", "repeat", "move"])):
            case "remove":
                del lines[at]
            case "repeat":
                lines.insert(other, lines[at])
            case "move":
                lines.insert(other, lines.pop(at))
            case edit:
                line = lines[at].rstrip("\n")
                parts = (list(line) if edit == "tile" else TOKEN.split(line)) or [""]
                place = -1 if edit == "value" else draw(st.sampled_from(range(len(parts))))
                known = sorted(set(text)) if edit == "tile" else vocabulary
                parts[place] = draw(st.sampled_from(WORDS) | st.sampled_from(known))
                lines[at] = "".join(parts) + "\n"
    return "".join(lines)


@st.composite
def edited_bytes(draw, contents):
    """Return bytes with a short stretch overwritten or cut out, or with their end lost."""
    start = draw(st.sampled_from(range(len(contents))))
    patch = draw(st.binary(max_size=4) | st.sampled_from([b"\xff" * 8, b"\xdd\x7f", b"[" * 2000]))
    n_lost = draw(st.sampled_from([len(patch), len(patch), 0, 1, 64, len(contents)]))
    return contents[:start] + patch + contents[start + n_lost :]
