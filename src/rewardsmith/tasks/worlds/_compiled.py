"""A world's rules as machine code, ready for the native rollout."""

import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rewardsmith import _extras
from rewardsmith.kernels import core
from rewardsmith.kernels.cuda import BoundKernel, Kernel, Networks, Rules
from rewardsmith.kernels.portable.outcome import FAILURE, SCORE, SUCCESS, TERMS, TICKS

from ._reference import State, call
from ._threads import thread_rules
from ._world import ARGUMENTS, World

if TYPE_CHECKING:
    from rewardsmith.kernels._core import CompiledWorld, LaunchQueue

    from ._build import MachineCode

FIRST_REWARD = TERMS + 1  # an outcome's first term has no reward

_COMPILING = threading.Lock()


class CompiledRules:
    """A world with its network's shape and the fields of its outcome. It compiles on first use."""

    def __init__(
        self,
        world: World,
        n_inputs: int,
        n_outputs: int,
        *,
        terms: Sequence[str],
        signals: Sequence[str] = (),
        score: str,
        success: str | None = None,
        failure: str | None = None,
    ) -> None:
        _extras.require("numba", "numba")
        self.world = world
        n_terms = len(terms) + len(signals)
        self._shape = {"n_inputs": n_inputs, "n_outputs": n_outputs, "n_rewards": n_terms}
        columns = {TICKS: "_steps", SCORE: world.number_field("the score", score)}
        for column, what, name in ((SUCCESS, "success", success), (FAILURE, "failure", failure)):
            if name is not None:
                columns[column] = world.number_field(what, name)
        for column, name in enumerate(terms, FIRST_REWARD):
            columns[column] = world.number_field(f"the term of the reward {name}", name)
        for column, name in enumerate(signals, FIRST_REWARD + len(terms)):
            columns[column] = world.number_field(f"the signal {name}", name)
        self._columns = columns
        self._data = np.zeros(1) if world.data is None else world.data
        self._fault = np.dtype(
            [("where", np.int64), ("agent", world.dtype), ("outputs", np.float32, (n_outputs,))],
            align=True,
        )
        self._code: MachineCode | None = None
        self._kernels: dict[Networks, BoundKernel] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_code": None, "_kernels": {}}

    def code(self) -> MachineCode:
        with _COMPILING:
            if self._code is None:
                from ._build import build

                constants = {
                    "FAULT": self._fault,
                    "DATA": self._data.dtype,
                    "DATA_SHAPE": self._data.shape,
                    "COLUMNS": tuple(self._columns),
                    "FIELDS": tuple(self._columns.values()),
                    "N_INPUTS": self._shape["n_inputs"],
                    "N_OUTPUTS": self._shape["n_outputs"],
                    "OUTCOME_WIDTH": FIRST_REWARD + self._shape["n_rewards"],
                    "MAX_STEPS": self.world.max_steps,
                    "LANES": core.BLOCK_LANES,
                }
                self._code = build(self.world.with_own_math(), constants)
            return self._code

    def native(
        self, episodes: int = 1, direction: int = 1
    ) -> tuple[CompiledWorld, Callable[[], None]]:
        """Return a world for one thread, and a function that raises if its rules have."""
        fault = np.zeros(1, self._fault)
        native = core.CompiledWorld(
            self.code().hooks,
            self._data,
            fault,
            agent_size=self.world.dtype.itemsize,
            seeded=self.world.seeded,
            n_episodes=episodes,
            direction=direction,
            **self._shape,
        )
        return native, lambda: self._raise_fault(fault[0])

    def thread_rules(self) -> Rules:
        n_inputs, n_outputs, n_rewards = self._shape.values()
        width = FIRST_REWARD + n_rewards
        return thread_rules(self.world.with_own_math(), n_inputs, n_outputs, self._columns, width)

    def queues(self, networks: Networks) -> tuple[tuple[LaunchQueue, ...], Callable[[], None]]:
        """Return a batch's launch queues, and a function that raises if the rules have."""
        with _COMPILING:
            if networks not in self._kernels:
                self._kernels[networks] = BoundKernel(
                    Kernel(self.thread_rules(), networks), self._data
                )
            bound = self._kernels[networks]

        def check() -> None:
            if bound.kernel.has_raised():
                self._kernels.pop(networks, None)  # that kernel would say so for ever
                raise ValueError(
                    "the world raised an exception on the GPU, or used an index out of range; "
                    "the same training on device 'cpu' says where, and from what state"
                )

        return bound.queues(), check

    def _raise_fault(self, fault: Any) -> None:
        if not fault["where"]:
            return
        role = list(ARGUMENTS)[fault["where"] - 1]
        context = f"It left {State(fault['agent'])}"
        inputs = np.zeros(self._shape["n_inputs"], np.float32)
        try:
            # Compiled code cannot say what it raised, but CPython will often raise it again.
            call(
                self.world,
                role,
                fault["agent"].copy(),
                fault["outputs"] if role == "step" else inputs,
            )
        except ValueError as error:
            raise ValueError(f"{error}\n{context}, from which it was run again.") from error
        raise ValueError(
            f"{role} raised an exception in compiled code, most likely for an index out of range. "
            f"{context}."
        )
