"""Find better rewards than your hand-tuned ones, and test them on fresh seeds.

``evolve`` searches for an answer and ends in a verdict, ``train`` uses a schedule, and
``compare`` tests one. The public names are listed in ``__init__.pyi`` and imported when first used.
"""

import threading

import lazy_loader

from ._registration import register_with_gymnasium as _register_with_gymnasium

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
_LOADING = threading.RLock()  # threads that import a package and its child at once can deadlock


def __getattr__(name: str) -> object:
    if name not in __all__:
        return _load(name)
    with _LOADING:
        return _load(name)


_register_with_gymnasium()
