"""Starting and ending a worker together with all that its learner starts, on each system."""

import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import suppress
from multiprocessing.process import BaseProcess

if sys.platform == "win32":
    # One process cannot interrupt another here, so a stopped learner is killed and does not unwind.

    def start(process: BaseProcess) -> None:
        process.start()

    def lead() -> None:
        """Windows follows the tree of processes by itself."""

    def admit_interrupts() -> None:
        """They were never held back."""

    def interrupt(pid: int) -> None:
        kill(pid, is_alive=True)

    def kill(pid: int, *, is_alive: bool) -> None:
        if is_alive:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
            with suppress(OSError):
                os.kill(pid, signal.SIGTERM)

    def is_orphan(parent: int) -> bool:
        process = multiprocessing.parent_process()
        return not (process and process.is_alive())

else:

    def start(process: BaseProcess) -> None:
        """It inherits a mask, which keeps Ctrl-C from it until it has left the terminal's group."""
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            process.start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def lead() -> None:
        """Whatever the learner starts joins this group, and ends with it."""
        os.setsid()

    def admit_interrupts() -> None:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])

    def interrupt(pid: int) -> None:
        os.kill(pid, signal.SIGINT)

    def kill(pid: int, *, is_alive: bool) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        if is_alive:  # it may not lead a group yet
            os.kill(pid, signal.SIGKILL)

    def is_orphan(parent: int) -> bool:
        return os.getppid() != parent
