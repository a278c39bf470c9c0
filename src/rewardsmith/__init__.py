"""Find better rewards than your hand-tuned ones, and test them on fresh seeds.

``evolve`` searches for an answer and ends in a verdict, ``train`` uses a schedule, and
``compare`` tests one. The public names are listed in ``__init__.pyi`` and imported when first used.
"""

import lazy_loader

from ._registration import register_with_gymnasium as _register_with_gymnasium

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
_register_with_gymnasium()
