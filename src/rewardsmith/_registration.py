"""Registering Skyline Run with Gymnasium, whichever of the two packages is imported first.

``gymnasium.make("rewardsmith:SkylineRun-v0")`` imports rewardsmith and expects that to register
the id. Nothing runs if rewardsmith was imported earlier, and importing Gymnasium then would slow
every user down. Gymnasium has loaded no plugins from entry points since 1.0. So the registration
waits on the import system until Gymnasium has been imported.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

ENV_ID = "SkylineRun-v0"


def register_with_gymnasium() -> None:
    if gymnasium := sys.modules.get("gymnasium"):
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _Watcher())


def _register(gymnasium: ModuleType) -> None:
    if ENV_ID not in gymnasium.registry:
        gymnasium.register(
            ENV_ID,
            entry_point="rewardsmith.envs.skyline.env:SkylineEnv",
            vector_entry_point="rewardsmith.envs.skyline.env:SkylineVectorEnv",
        )


class _Watcher:
    """A finder that leaves the finding of Gymnasium to the others, and follows its loading."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if spec := finder.find_spec(name, path, target):
                if spec.loader:
                    spec.loader = _Loader(spec, self)  # type: ignore[assignment]
                return spec
        return None


class _Loader:
    """Stands in for Gymnasium's loader until the module runs."""

    def __init__(self, spec: ModuleSpec, watcher: _Watcher) -> None:
        assert spec.loader is not None
        self._spec = spec
        self._loader = spec.loader
        self._watcher = watcher

    def __getattr__(self, name: str) -> object:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        if self._watcher in sys.meta_path:
            sys.meta_path.remove(self._watcher)
        _register(module)
