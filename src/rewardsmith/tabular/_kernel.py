"""The tabular kernel, as built for this processor."""

from typing import TYPE_CHECKING

from rewardsmith import kernels

__all__ = ["Sampler", "native"]

if TYPE_CHECKING:
    from rewardsmith.kernels import _tabular as native
else:
    native = kernels.load("_tabular")

Sampler = native.Sampler
