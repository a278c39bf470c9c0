"""A Ray cluster behind the standard ``Executor`` interface."""

import logging
import socket
from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any, TypeVar
from urllib.parse import urlsplit

from rewardsmith import _extras

T = TypeVar("T")

CONNECT_SECONDS = 10


class RayExecutor(Executor):
    """Runs each call as a task on a Ray cluster. Use it in a ``with`` block.

    Args:
        address: A running cluster's ``HOST:PORT`` or ``ray://HOST:PORT``, or ``"auto"`` for the
            one that this program is connected to or this machine is part of.
        options: What each call needs, as ``ray.remote`` takes it: ``num_gpus=1``, for example.

    Raises:
        ValueError: No cluster answers there. It never starts one.
    """

    def __init__(self, address: str = "auto", **options: Any) -> None:
        _extras.require("ray", "ray")
        import ray

        self._ray = ray
        self._remote = ray.remote(**{"num_cpus": 1} | options)(_call)
        self._needs = {"CPU": options.get("num_cpus", 1), "GPU": options.get("num_gpus", 0)}
        self._shared: tuple[object, object] = None, None
        self._is_ours = not ray.is_initialized()
        if self._is_ours:
            self._connect(address)
        elif address not in ("auto", current := ray.get_runtime_context().gcs_address):
            raise ValueError(
                f"this program is already connected to Ray at {current}, not {address}: "
                "use 'auto' for that cluster"
            )

    def _connect(self, address: str) -> None:
        try:
            if address != "auto":
                _knock(address)
            self._ray.init(address, logging_level=logging.WARNING)
        except (OSError, RuntimeError, self._ray.exceptions.RayError) as error:
            raise ValueError(f"cannot join a Ray cluster at {address}: {error}") from None

    def n_workers(self) -> int:
        """Return how many calls the cluster can run at once, as it is now, and at least 1."""
        has = self._ray.cluster_resources()
        fits = (has.get(name, 0) / need for name, need in self._needs.items() if need)
        return max(int(min(fits, default=1)), 1)

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        shared = self._shared
        if shared[0] is not fn:  # it may hold much data, which then goes once to each node
            shared = self._shared = fn, self._ray.put(fn)
        reference = self._remote.remote(shared[1], *args, **kwargs)
        future: Future[T] = reference.future()
        future.add_done_callback(lambda _: future.cancelled() and self._ray.cancel(reference))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Leave the cluster, which ends unfinished calls, unless the program was on it before."""
        self._shared = None, None
        if self._is_ours:
            self._is_ours = False
            self._ray.shutdown()


def _call(function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    return function(*args, **kwargs)


def _knock(address: str) -> None:
    """Fail at once where nothing listens. Ray itself would try again for many minutes."""
    try:
        parts = urlsplit(address if address.startswith("ray://") else f"//{address}")
        host, port = parts.hostname, parts.port
    except (ValueError, AttributeError):
        host = port = None
    if not (host and port):
        raise ValueError(f"a cluster is HOST:PORT, ray://HOST:PORT or auto, not {address!r}")
    socket.create_connection((host, port), CONNECT_SECONDS).close()
