"""Taking a task to another process, also from a script or a notebook, which it cannot import."""

import io
import marshal
import multiprocessing
import pickle
import sys
import threading
from annotationlib import Format, ForwardRef, get_annotations
from importlib.machinery import ModuleSpec
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]

from rewardsmith.tasks import BaseTask

_UNPACKING = threading.Lock()  # two tasks' files may have one name


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Also takes annotations that name what only a type checker imports."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, ForwardRef):  # a dataclass keeps one, and with it a class's insides
            return ForwardRef, (value.__forward_arg__,)
        if isinstance(value, FunctionType):
            try:
                get_annotations(value)
            except NameError:
                value.__annotations__ = get_annotations(value, format=Format.STRING)
        return super().reducer_override(value)


class _Packer(Pickler):
    """Notes which top-level functions and classes of ``__main__`` it has copied."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.copied: dict[str, object] = {}

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, CodeType):  # cloudpickle would drop the file's name from tracebacks
            return marshal.loads, (marshal.dumps(value),)
        main = vars(sys.modules["__main__"])
        name = value.__name__ if isinstance(value, type | FunctionType) else ""
        if name in main and main[name] is value:
            self.copied[name] = value
        return super().reducer_override(value)


def pack(task: BaseTask) -> bytes:
    file = io.BytesIO()
    packer = _Packer(file)
    packer.dump(task.module)
    try:
        packer.dump(task)
    except Exception as error:
        raise ValueError(
            f"the task cannot be sent to another process: {error}. Let the learner open its files, "
            "locks and simulators itself, or use one local worker without isolate or timeout"
        ) from error
    main = sys.modules["__main__"]
    origin: dict[str, object] = {}
    if spec := getattr(main, "__spec__", None):
        origin["__spec__"] = ModuleSpec(spec.name, None)
    if hasattr(main, "__file__"):
        origin["__file__"] = main.__file__
    packer.dump((packer.copied | origin, multiprocessing.get_start_method(allow_none=True)))
    return file.getvalue()


def unpack(payload: bytes, *, as_main: bool = False) -> BaseTask:
    """Return the task.

    Args:
        as_main: Take over this process, so that the learner can use ``multiprocessing`` as it could
            in the parent. That finds functions by name in ``__main__``, so the copies go there.
    """
    unpacker = pickle.Unpickler(io.BytesIO(payload))
    with _UNPACKING:
        if module := unpacker.load():
            module.run()
        task: BaseTask = unpacker.load()
    if as_main:
        _become_main(*unpacker.load())
    return task


def _become_main(names: dict[str, object], start_method: str | None) -> None:
    main = sys.modules["__main__"] = sys.modules["__mp_main__"] = ModuleType("__main__")
    vars(main).update(names)
    multiprocessing.set_start_method(start_method, force=True)
