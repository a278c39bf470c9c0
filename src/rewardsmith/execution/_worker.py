"""The life of a worker process, seen from inside."""

import os
import signal
import threading
import time
from contextlib import suppress
from enum import Enum, auto
from multiprocessing.connection import Connection
from pathlib import Path

from rewardsmith._errors import LearnerError, explained
from rewardsmith.tasks import Trial

from . import _process_groups
from ._payload import unpack
from ._training import fit_to_send, train

GRACE_SECONDS = 5.0  # for a stopped learner to unwind, before its processes are killed
POLL_SECONDS = 0.1

loading = threading.Event()  # set while this worker imports the user's modules


class Message(Enum):
    STARTED = auto()  # so that start-up is not charged to a training's time
    REPORTED = auto()  # the result so far, in case a simulator ends the process once it is done
    ENDED = auto()  # the result, or the learner's error
    STOP = auto()  # an error that no second try would mend


def serve(connection: Connection, folder: Path | None, parent: int) -> None:
    """Receive a task, and answer each job with its result until the parent hangs up."""
    _process_groups.lead()
    threading.Thread(target=_follow, args=(parent,), daemon=True).start()
    try:
        with suppress(KeyboardInterrupt, EOFError, ConnectionError):
            signal.signal(signal.SIGINT, signal.default_int_handler)
            _process_groups.admit_interrupts()
            _answer(connection, folder)
    finally:
        if _process_groups.is_orphan(parent):
            _process_groups.kill(os.getpid(), is_alive=True)


def _answer(connection: Connection, folder: Path | None) -> None:
    def send_so_far(trial: Trial) -> None:
        if any(score is not None for score in trial.scores):
            connection.send((Message.REPORTED, task.record(trial)))

    try:
        payload = connection.recv_bytes()
        loading.set()
        with explained(lambda: "while a worker process loaded the task"):
            task = unpack(payload, as_main=True)
        loading.clear()
        while True:
            job = connection.recv()
            connection.send((Message.STARTED, None))
            connection.send((Message.ENDED, fit_to_send(train(task, job, folder, send_so_far))))
    except (LearnerError, ValueError, KeyboardInterrupt) as error:
        connection.send((Message.STOP, fit_to_send(error)))


def _follow(parent: int) -> None:
    """Stop the learner if the parent is killed, for then nobody else will."""
    while not _process_groups.is_orphan(parent):
        time.sleep(POLL_SECONDS)
    _process_groups.interrupt(os.getpid())
    time.sleep(GRACE_SECONDS)
    _process_groups.kill(os.getpid(), is_alive=True)
