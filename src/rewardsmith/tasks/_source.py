"""The Python file that a user's task came from, which another machine may not have."""

import hashlib
import linecache
import sys
from importlib.util import decode_source, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import NamedTuple, Self

from ._digests import script_digests


class SourceModule(NamedTuple):
    """A file's text, and the name of the module that it becomes in every process."""

    name: str
    path: str
    text: str

    @classmethod
    def read(cls, path: Path) -> Self:
        """The module gets the file's own name, by which a learner's children can import it too.

        If that name is taken, or could not be imported, it gets one that no other file has.
        """
        name = path.stem
        holder = sys.modules.get(name)
        if "." in name or (holder and getattr(holder, "__file__", None) != str(path)):
            name = f"rewardsmith_task_{hashlib.sha256(bytes(path)).hexdigest()[:16]}"
        return cls(name, str(path), decode_source(path.read_bytes()))

    def digests(self) -> dict[str, str]:
        return script_digests(Path(self.path), self.text)

    def run(self) -> ModuleType:
        """Import the text. Its own imports are found as under ``python FILE.py``, on this disk."""
        path = Path(self.path)
        # Its folder comes first, unless that would hide its namesake.
        sys.path.insert(0 if self.name == path.stem else len(sys.path), str(path.parent))
        lines = self.text.splitlines(keepends=True)
        linecache.cache[self.path] = len(self.text), None, lines, self.path  # for tracebacks
        spec = spec_from_file_location(self.name, path)
        assert spec is not None
        module = sys.modules[self.name] = module_from_spec(spec)
        exec(compile(self.text, self.path, "exec", dont_inherit=True), vars(module))
        return module
