"""A program as a weighted sum of terms, which is how a search varies and shortens it."""

from collections.abc import Iterator

from rewardsmith.schedules.expression import Tree

type Terms = dict[Tree, float]  # each one's coefficient

ONE = 1.0  # the term whose coefficient is a plain constant
DIGITS = 2


def rounded(value: float) -> float:
    return float(f"{value:.{DIGITS}g}")


def terms_of(tree: Tree) -> Terms:
    terms: Terms = {}
    for term, coefficient in _parts(tree, 1.0):
        terms[term] = terms.get(term, 0.0) + coefficient
    return terms


def _parts(tree: Tree, sign: float) -> Iterator[tuple[Tree, float]]:
    match tree:
        case ("+" | "-" as operation, left, right):
            yield from _parts(left, sign)
            yield from _parts(right, sign if operation == "+" else -sign)
        case ("neg", term):
            yield term, -sign
        case ("*", float(coefficient), term):
            yield term, sign * coefficient
        case float(constant):
            yield ONE, sign * constant
        case _:
            yield tree, sign


def sum_of(terms: Terms) -> Tree:
    """Write the terms as a person would: with no factor of 1, and with any constant last."""
    total: Tree | None = None
    for term, coefficient in sorted(terms.items(), key=lambda each: each[0] == ONE):
        if total is None:
            total = _times(coefficient, term)
        else:
            total = "-" if coefficient < 0 else "+", total, _times(abs(coefficient), term)
    return 0.0 if total is None else total


def _times(coefficient: float, term: Tree) -> Tree:
    if term == ONE:
        return coefficient
    if abs(coefficient) == 1:
        return term if coefficient > 0 else ("neg", term)
    return "*", coefficient, term


def ablations(terms: Terms, largest_first: list[Tree]) -> Iterator[Terms]:
    """Yield the sum of only its few largest terms, and then the sum without each other one."""
    few = [largest_first[:count] for count in range(1, len(terms))]
    others = [[x for x in largest_first if x != left_out] for left_out in largest_first[:-1]]
    for kept in few + others:
        yield {term: coefficient for term, coefficient in terms.items() if term in kept}
