"""Running one training's command, and ending all that it has started."""

import os
import re
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import psutil

from rewardsmith._errors import LearnerError, SetupError, cause_of

from ._template import Command

OUTPUT = "command.log"
MARK = "REWARDSMITH_DIR"  # which every process of a training inherits, even one that detaches
POLL_SECONDS = 0.2
TERM_SECONDS = 0.3  # from asking processes to end until they are killed
EXIT_SECONDS = 60.0  # from a command's word that it is done until it is ended
CLOCK_SLACK_SECONDS = 60.0
TAIL_BYTES = 16_000
TAIL_LINES = 20
LINE_WIDTH = 300
COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
LAST_TRACEBACK = re.compile(r"^(.*)\nTraceback \(most recent call last\):\n(?: .*\n)+.+\s*\Z", re.M)
HARMLESS = "Exception ignored", "Exception in thread", "Error in atexit", "Process "


def run(command: Command, folder: Path, done: re.Pattern[str] | None) -> None:
    """Run it to its end, with its output in ``folder``.

    Args:
        done: What it prints once it has finished, if its exit status cannot be trusted to say.

    Raises:
        LearnerError: It failed.
    """
    path = folder / OUTPUT
    with path.open("ab") as output, path.open("rb") as printed:
        with _started(command, folder, output) as process:
            is_done = _wait(process, printed, done)
        if not path.exists():  # a trainer may begin by clearing its folder
            folder.mkdir(exist_ok=True)
            printed.seek(0)
            with path.open("wb") as copy:
                shutil.copyfileobj(printed, copy)
    if is_done:
        return
    if process.returncode:
        raise LearnerError(f"the command ended {cause_of(process.returncode)}")
    if done:
        raise LearnerError("the command ended without printing what `done` names")
    # A wrapper such as `python train.py | tee log` hides the status.
    if (found := LAST_TRACEBACK.search(f"\n{tail(path)}")) and not found[1].startswith(HARMLESS):
        raise LearnerError("the command ended in a traceback, although with exit status 0")


def tail(path: Path) -> str:
    """Return the end of a command's output, with each line as a terminal would leave it."""
    try:
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - TAIL_BYTES, 0))
            text = COLOURS.sub("", file.read().decode(errors="replace"))
    except OSError:
        return ""
    return "\n".join(x.rstrip().rpartition("\r")[2][:LINE_WIDTH] for x in text.rstrip().split("\n"))


def end_all(folder: Path, leader: int | None = None) -> None:
    """End the processes of the training in a folder, first by asking."""
    found = _processes(folder, leader)
    try:
        for each in found:
            with suppress(psutil.Error):
                each.terminate()
        deadline = time.monotonic() + TERM_SECONDS
        while time.monotonic() < deadline and any(map(_is_alive, found)):
            time.sleep(TERM_SECONDS / 30)
    finally:
        for each in found and found | _processes(folder, leader):
            with suppress(psutil.Error):
                each.kill()


@contextmanager
def _started(command: Command, folder: Path, output: BinaryIO) -> Iterator[subprocess.Popen[bytes]]:
    """It gets a session of its own, since launchers signal their whole group when they end."""
    # Unbuffered, a Python that crashes or ends abruptly has still printed all its lines.
    env = {"PYTHONUNBUFFERED": "1", **os.environ, **command.env, MARK: str(folder)}
    process = None
    try:
        with _terminating(folder):
            try:
                process = subprocess.Popen(
                    command.arguments,
                    cwd=command.cwd,
                    env=env,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    start_new_session=True,
                )
            except OSError as error:
                name = error.filename or command.arguments[0]
                raise SetupError(f"the command cannot start: {name}: {error.strerror}") from None
            yield process
    finally:
        end_all(folder, process.pid if process else None)
        if process:
            process.kill()
            process.wait()


@contextmanager
def _terminating(folder: Path) -> Iterator[None]:
    """Let a signal that ends this process end the training first."""

    def end(number: int, _: object) -> None:
        end_all(folder)
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    numbers = [each for each in numbers if is_main and signal.getsignal(each) == signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, end)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _wait(
    process: subprocess.Popen[bytes], printed: BinaryIO, done: re.Pattern[str] | None
) -> bool:
    """Wait for it to end, and return whether it printed ``done``."""
    unfinished = b""
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(POLL_SECONDS)
        has_ended = process.returncode is not None
        while done and (more := printed.read(2**20)):
            unfinished += more
            if done.search(COLOURS.sub("", unfinished.decode(errors="replace"))):
                with suppress(subprocess.TimeoutExpired):
                    process.wait(EXIT_SECONDS)
                return True
            unfinished = unfinished.rpartition(b"\n")[2][-TAIL_BYTES:]
        if has_ended:
            return False


def _processes(folder: Path, leader: int | None) -> set[psutil.Process]:
    """Return those that have the mark or are in the leader's session, and their descendants."""
    found: set[psutil.Process] = set()
    # Reading a variable waits on its process, so those older than a leader's parent are spared.
    oldest = psutil.Process().create_time() - CLOCK_SLACK_SECONDS if leader else 0
    for each in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if each in found or each.create_time() < oldest:
                continue
            session = os.getsid(each.pid) if hasattr(os, "getsid") else each.pid
            if session == leader or each.environ().get(MARK) == str(folder):
                found |= {each, *each.children(recursive=True)}
    return found - {psutil.Process()}


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
