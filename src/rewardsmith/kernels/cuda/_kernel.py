"""A world's episodes as a kernel, compiled for as large a network as it has met."""

import threading
from typing import TYPE_CHECKING

from ._episode import Rules, episode
from ._networks import Networks

if TYPE_CHECKING:
    from ._device import Device, Loaded

# The driver sets aside a thread's memory for every thread that the device can hold, so a kernel has
# room for few hidden nodes, and another is compiled if the networks outgrow it.
LEAST_HIDDEN = 64
GROWTH = 6

_LOADING = threading.Lock()


class Kernel:
    """One world's episodes, for one kind of network."""

    def __init__(self, rules: Rules, networks: Networks) -> None:
        self.rules = rules
        self.networks = networks
        self._loaded: dict[tuple[Device, int], Loaded] = {}

    def loaded(self, device: Device, n_hidden: int) -> tuple[int, int]:
        """Return the handle of a kernel with room for so many hidden nodes, and its room."""
        room = LEAST_HIDDEN
        while room < n_hidden:
            room *= GROWTH
        with _LOADING:
            if (device, room) not in self._loaded:
                play = episode(self.rules, self.networks, room)
                self._loaded[device, room] = device.load(play, self.rules)
            return self._loaded[device, room].handle, room

    def has_raised(self) -> bool:
        """Say whether the rules have ever raised an exception, which leaves outcomes unsound."""
        return any(device.has_raised(each) for (device, _), each in list(self._loaded.items()))
