"""Calling on a task in a process of its own, whose crash or hang costs the run nothing."""

from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe

from rewardsmith._errors import cause_of
from rewardsmith.tasks import BaseTask

from ._payload import pack, unpack
from ._worker import GRACE_SECONDS, loading


def call_apart(call: Callable[[BaseTask], object], task: BaseTask, seconds: float) -> None:
    """Raise a ``ValueError`` that says why, unless the call returns within so many seconds."""
    from loky.backend import get_context

    ours, theirs = Pipe()
    process = get_context("loky").Process(target=_answer, args=(theirs, call, pack(task)))
    with ours:
        with theirs:
            process.start()
        try:
            if not ours.poll(seconds):
                raise ValueError(f"it took more than {seconds:g} seconds")
            cause = ours.recv()
            process.join(GRACE_SECONDS)
        except EOFError:
            process.join(GRACE_SECONDS)
            cause = f"its process was lost {cause_of(process.exitcode)}"
        finally:
            process.terminate()
    if cause:
        raise ValueError(cause)


def _answer(connection: Connection, call: Callable[[BaseTask], object], payload: bytes) -> None:
    try:
        loading.set()
        call(unpack(payload, as_main=True))
        connection.send("")
    except Exception as error:
        connection.send(str(error) or type(error).__name__)
