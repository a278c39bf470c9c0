"""A Ray cluster behind the standard ``Executor`` interface."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future
from typing import Any
from urllib.parse import urlsplit

from rewardsmith import _extras

from ._threads import check_workers

CONNECT_SECONDS = 10
FIRST_NODE_SECONDS = 900  # for an autoscaler to start one
REMINDER_SECONDS = 60
THREAD_COUNTS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


class RayExecutor(Executor):
    """Runs each call as a task on a Ray cluster. Use it in a ``with`` block.

    Args:
        address: A running cluster's ``HOST:PORT`` or ``ray://HOST:PORT``, or ``"auto"`` for the
            one that this program is connected to or this machine is part of.
        options: What each call needs, as ``ray.remote`` takes it: ``num_gpus=1``, for example.

    Raises:
        ValueError: No cluster answers there, or in 15 minutes it has no node that can run a call.
            It never starts a cluster.
    """

    def __init__(self, address: str = "auto", **options: Any) -> None:
        _extras.require("ray", "ray")
        import ray

        # By default Ray ends a worker after each call that has a GPU, with all that it compiled.
        options = {"num_cpus": 1, "max_calls": 0} | options
        given = dict(options.get("runtime_env") or {})
        options["runtime_env"] = given | {"env_vars": _threads() | given.get("env_vars", {})}
        self._ray = ray
        self._remote = ray.remote(**options)(_call)
        self._needs = _needs(options)
        self._shared: tuple[object, object] = None, None
        self._closed = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._is_ours = not ray.is_initialized()
        if self._is_ours:
            self._connect(address)
        elif address not in ("auto", current := ray.get_runtime_context().gcs_address):
            raise ValueError(
                f"this program is already connected to Ray at {current}, not {address}: "
                "use 'auto' for that cluster"
            )
        self._watcher.start()
        try:
            self._await_node()
        except BaseException:
            self.shutdown()
            raise

    def _connect(self, address: str) -> None:
        if address == "auto":  # as Ray would, but where "local" is refused
            address = os.environ.get("RAY_ADDRESS") or address
        if str(address).startswith("ray://"):
            _extras.require("grpc", "ray")
        try:
            if address != "auto":
                _knock(address)
            self._ray.init(address, logging_level=logging.WARNING)
        except (OSError, RuntimeError, self._ray.exceptions.RayError) as error:
            raise ValueError(f"cannot join a Ray cluster at {address}: {error}") from None

    def _await_node(self) -> None:
        if self._capacity():
            return
        self._warn()
        demand = self._remote.remote(int)  # which is what makes an autoscaler start a node
        deadline = time.monotonic() + FIRST_NODE_SECONDS
        try:
            while not self._capacity():
                if time.monotonic() > deadline:
                    raise ValueError(f"{self._lack}: ask for less, or add such a node")
                time.sleep(0.5)
        finally:
            self._ray.cancel(demand)

    def _watch(self) -> None:
        while not self._closed.wait(REMINDER_SECONDS) and self._ray.is_initialized():
            if not self._capacity():
                self._warn()

    def _warn(self) -> None:
        logging.getLogger(__name__).warning("Waiting, since %s.", self._lack)

    @property
    def _lack(self) -> str:
        needs = ", ".join(f"{name} {amount:g}" for name, amount in self._needs.items())
        return f"no node of the Ray cluster has what a training needs ({needs})"

    def _capacity(self) -> int:
        """Count the calls that fit on each node, since none can span two."""
        nodes = (node["Resources"] for node in self._ray.nodes() if node["Alive"])
        return sum(
            int(min((has.get(name, 0) / need for name, need in self._needs.items()), default=1))
            for has in nodes
        )

    def n_workers(self) -> int:
        """Return how many calls the cluster can run at once, as it is now, and at least 1."""
        return max(self._capacity(), 1)

    def submit[T](self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if self._closed.is_set():  # Ray would start a cluster of its own
            raise RuntimeError("cannot schedule new futures after shutdown")
        shared = self._shared
        if shared[0] is not fn:  # it may hold much data, which then goes once to each node
            shared = self._shared = fn, self._ray.put(fn)
        reference = self._remote.remote(shared[1], *args, **kwargs)

        def cancel(future: Future[T]) -> None:
            if future.cancelled() and self._ray.is_initialized():
                self._ray.cancel(reference)

        future: Future[T] = reference.future()
        future.add_done_callback(cancel)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Leave the cluster, which ends unfinished calls, unless the program was on it before."""
        self._shared = None, None
        self._closed.set()
        self._watcher.join(CONNECT_SECONDS)
        if self._is_ours:
            self._is_ours = False
            self._ray.shutdown()


def _needs(options: Mapping[str, Any]) -> dict[str, float]:
    """Return the resources that these options of ``ray.remote`` ask for, by Ray's names."""
    names = {"num_cpus": "CPU", "num_gpus": "GPU", "memory": "memory"}
    needs = {name: options.get(key) for key, name in names.items()}
    needs |= options.get("resources") or {}
    if kind := options.get("accelerator_type"):
        needs[f"accelerator_type:{kind}"] = 0.001
    return {name: amount for name, amount in needs.items() if amount}


def _threads() -> dict[str, str]:
    """Return the variables that give a worker this process's thread counts.

    Ray would set ``OMP_NUM_THREADS`` to a call's cores, and a sum that is split another way rounds
    another way. There may then be more threads than cores, so idle ones must not spin.
    """
    defaults = {"OMP_NUM_THREADS": str(check_workers(None)), "OMP_WAIT_POLICY": "PASSIVE"}
    names = (*THREAD_COUNTS, *defaults)
    return defaults | {name: os.environ[name] for name in names if os.environ.get(name)}


def _call[T](function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    return function(*args, **kwargs)


def _knock(address: str) -> None:
    """Fail at once where nothing listens. Ray itself would try again for many minutes."""
    try:
        parts = urlsplit(address if address.startswith("ray://") else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError, AttributeError:
        host = port = None
    if not (host and port):
        raise ValueError(f"a cluster is HOST:PORT, ray://HOST:PORT or auto, not {address!r}")
    socket.create_connection((host, port), CONNECT_SECONDS).close()
