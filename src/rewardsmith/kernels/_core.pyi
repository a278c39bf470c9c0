from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from .cuda import BoundKernel

# Nodes as (id, kind, bias, response) and connections as (source, target, weight, enabled).
type Genes = tuple[list[tuple[int, int, float, float]], list[tuple[int, int, float, bool]]]
type _Doubles = NDArray[np.float64]

class Shape(TypedDict):
    n_inputs: int
    n_outputs: int
    recurrent: bool

class State(TypedDict):
    generation: int
    next_node_id: int
    next_species_id: int
    threshold: float
    genomes: list[Genes]
    members: list[tuple[int, int, bool]]  # its species' index, its parent's, and if it is a copy
    species: list[tuple[int, int, float, Genes]]  # id, last improvement, record, representative

def hash_keys(seed: int, *keys: int) -> int: ...
def random_bits(seed: int, count: int) -> list[int]: ...
def random_normals(seed: int, count: int) -> list[float]: ...
def diversity_of(n_species: int) -> float: ...
def exact_exp2(x: float) -> float: ...
def exact_log(x: float) -> float: ...
def exact_tanh(x: float) -> float: ...

MAX_BONUS: float

class Bytecode:
    def __init__(
        self,
        postfix: list[tuple[str, Any]],
        signals: tuple[str, ...],
        number_types: tuple[type, ...],
    ) -> None: ...
    def of_numbers(self, given: dict[str, Any]) -> float | None:
        """Return the program's value, or None unless exactly its signals are given, as numbers."""
    def of_rows(self, rows: _Doubles, values: _Doubles) -> None: ...

class Network:
    def __init__(self, shape: Shape, genes: Genes) -> None: ...
    def activate(self, inputs: Sequence[float]) -> list[float]: ...
    def reset(self) -> None: ...

class NetworkBatch:
    def activate(self, inputs: NDArray[np.float32], outputs: NDArray[np.float32]) -> None:
        """Fill [network, output] from [network, input]."""

class ActionRule(TypedDict):
    n_choices: int  # the outputs of which the highest wins, or 0 for one that is stretched
    start: float
    span: float
    low: float
    high: float
    is_whole: bool

class ActionRules:
    def __init__(self, rules: list[ActionRule]) -> None: ...
    @property
    def n_outputs(self) -> int: ...
    def apply(self, outputs: Sequence[float]) -> list[float]: ...
    def apply_to_rows(self, outputs: NDArray[np.float32], numbers: _Doubles) -> None: ...

class Population:
    def __init__(
        self,
        settings: Mapping[str, Any],
        seed: int,
        founders: Sequence[Genes] = (),
        state: State | None = None,
    ) -> None: ...
    @property
    def generation(self) -> int: ...
    @property
    def n_species(self) -> int: ...
    def genes(self, index: int) -> Genes: ...
    def network(self, index: int) -> Network: ...
    def networks(self, chosen: NDArray[np.int32]) -> NetworkBatch: ...
    def replace(self, genes_by_index: dict[int, Genes]) -> None: ...
    def species_ids(self) -> list[int]: ...
    def species(self) -> list[tuple[int, int]]:
        """Return each species' id and last generation of improvement, -1 if it is new."""
    def elites(self) -> dict[int, int]:
        """Return, for each genome that is an exact copy, its index in the generation before."""
    @property
    def extinct(self) -> bool: ...
    def state(self) -> State: ...
    def activate(self, inputs: NDArray[np.float32], outputs: NDArray[np.float32]) -> None: ...
    def set_mutation(self, mutation: Mapping[str, float]) -> None: ...
    def advance(self, fitness: _Doubles, merit: _Doubles) -> None: ...

class World: ...

class Packing(TypedDict):
    shape: Shape
    dense_hidden: int
    missing_input: float

class LaunchQueue:
    def __init__(self, kernel: BoundKernel, packing: Packing, width: int) -> None: ...
    def relaunch(self) -> tuple[int, float]:
        """Repeat the last upload and launch, to time them, and return its episodes and ticks."""

class GenomeBatch:
    def __init__(
        self, world: World, shape: Shape, genes: list[Genes], queue: LaunchQueue | None = None
    ) -> None: ...
    def play(self, variant: int, seed: int) -> _Doubles:
        """Return [genome, (ticks, score, success, failure, *terms)]."""

class TrainingBatch:
    def __init__(
        self,
        world: World,
        settings: Mapping[str, Any],
        seeds: list[int],
        variants: list[int],
        queues: tuple[LaunchQueue, ...] = (),
    ) -> None: ...
    def advance(self, rewards: _Doubles, n_generations: int) -> _Doubles:
        """Return [training, generation, (score, mean, success, failure, diversity, ticks, *terms)].

        The terms are unweighted, in the rewards' order, and means over the episodes. They are those
        of the genome that has the score: of several, the first with the fewest ticks.
        """
    def set_mutation(self, index: int, mutation: Mapping[str, float]) -> None:
        """Breed this training's next generations with all the fields of ``NeatConfig.mutation``."""
    def set_program(self, index: int, bytecode: Bytecode, sample: _Doubles | None = None) -> None:
        """Take the last terms as signals, and add a program of them to each episode's fitness.

        ``sample`` is [episode and genome, outcome], and receives the outcomes as they are played.
        """
    def copy(self, target: int, others: TrainingBatch, source: int, seed: int) -> None:
        """Make a training what one of ``others`` is, but for its seed."""
    def best(self, index: int) -> tuple[Genes, list[float]]: ...
    def genes(self, index: int) -> list[Genes]: ...
    def species(self, index: int) -> list[tuple[int, int, int]]:
        """Return each species' id, size and last generation of improvement."""
    @property
    def busy_share(self) -> float: ...

class SkylineWorld(World):
    def __init__(self, words: NDArray[np.int32], levels: NDArray[np.int32], hold: int) -> None: ...

class SkylineGame:
    def __init__(self, world: SkylineWorld, variant: int) -> None: ...
    def reset(self) -> None: ...
    def observe(self) -> list[float]: ...
    def buttons(self, outputs: Sequence[float]) -> int: ...
    def tick(self, action: int) -> bool: ...
    def fields(self) -> list[int]:
        """Return the runner's state, in the order of ``Runners``."""
    def outcome(self) -> list[float]: ...

class SkylineBatch:
    def __init__(self, world: SkylineWorld, size: int, weights: Sequence[float]) -> None: ...
    def set_weights(self, weights: Sequence[float]) -> None: ...
    def reset(self, chosen: NDArray[np.uint8] | None = None) -> None: ...
    def observe(self, senses: NDArray[np.float32]) -> None: ...
    def step(self, actions: NDArray[np.int64], paid: _Doubles, flags: NDArray[np.uint8]) -> None:
        """Fill [(reward, *terms), runner] and [(terminated, truncated, cleared), runner]."""
    def copy_to(self, runner: int, game: SkylineGame) -> None: ...

BLOCK_LANES: int

class CompiledWorld(World):
    def __init__(
        self,
        functions: Sequence[Any],
        data: NDArray[Any],
        fault: NDArray[Any],
        *,
        agent_size: int,
        n_inputs: int,
        n_outputs: int,
        n_rewards: int,
        seeded: bool,
        n_episodes: int,
        direction: int,
    ) -> None: ...
