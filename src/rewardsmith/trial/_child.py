"""The life of a worker process, seen from inside."""

import os
import signal
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from rewardsmith._errors import LearnerError, explained

from . import _groups
from ._orders import carry_out, fit_to_travel
from ._parcel import unpack

STARTED = "started"  # sent as a training begins, so that start-up is not charged to its time
GRACE_SECONDS = 5.0  # for a stopped learner to unwind, before its processes are killed
POLL_SECONDS = 0.1

loading = threading.Event()  # set while this worker imports the user's modules


def serve(connection: Connection, folder: Path | None, parent: int) -> None:
    """Receive a task, and answer each order with its training until the parent hangs up."""
    _groups.lead()
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    try:
        with suppress(KeyboardInterrupt, EOFError, ConnectionError):
            signal.signal(signal.SIGINT, signal.default_int_handler)
            _groups.admit_interrupts()
            _answer(connection, folder)
    finally:
        if _groups.is_orphan(parent):
            _groups.kill(os.getpid(), is_alive=True)


def _answer(connection: Connection, folder: Path | None) -> None:
    try:
        parcel = connection.recv_bytes()
        loading.set()
        with explained(lambda: "while a worker process loaded the task"):
            task = unpack(parcel, as_main=True)
        loading.clear()
        while True:
            order = connection.recv()
            connection.send(STARTED)
            connection.send(carry_out(task, order, folder))
    except (LearnerError, ValueError) as error:
        connection.send(fit_to_travel(error))


def _follow(parent: int) -> None:
    """Stop the learner if the parent is killed, for then nobody else will."""
    while not _groups.is_orphan(parent):
        time.sleep(POLL_SECONDS)
    _groups.interrupt(os.getpid())
    time.sleep(GRACE_SECONDS)
    _groups.kill(os.getpid(), is_alive=True)
