"""Evolve reward schedules instead of hand-tuning them, and test whether they help.

``evolve`` searches for a controller and ends in a verdict, ``train`` uses a schedule, and
``compare`` tests one. The public names are listed in ``__init__.pyi`` and imported when first used.
"""

import lazy_loader

from ._registration import register_with_gymnasium as _register_with_gymnasium

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
_register_with_gymnasium()
