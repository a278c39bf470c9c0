"""The searches that a run can use, by name."""

from ._base import Search
from ._constants import ConstantsSearch
from ._neat import NeatSearch
from ._pbt import PbtSearch

__all__ = ["DEFAULT_SEARCH", "SEARCHES", "ConstantsSearch"]

DEFAULT_SEARCH = NeatSearch.name
SEARCHES: dict[str, type[Search]] = {
    each.name: each for each in (NeatSearch, ConstantsSearch, PbtSearch)
}
