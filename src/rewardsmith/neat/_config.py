"""NEAT's settings. Where neat-python has the same setting, it has the same name and meaning."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from rewardsmith import _checks, _files

from ._kinds import ACTIVATIONS, AGGREGATIONS

if TYPE_CHECKING:
    from rewardsmith.kernels._core import Shape

ENGINE_VERSION = 1  # raised by any change to the bytes that the engine gives

MAX_POPULATION = 1_000_000
MAX_INPUTS = 100_000
MAX_NODES = 2_000  # outputs and hidden nodes in a genome; at this size, mutation adds no more
MAX_GENES = 200_000_000  # in the first generation: 3 GB
MAX_VALUE = 1e30

# In the order of the enum in native/neat/settings.pxi.
SPECIES_MEASURES = ("max", "min", "mean", "median", "median2")
INITIAL_CONNECTIONS = ("full_direct", "full_nodirect", "fs_neat_nohidden", "fs_neat_hidden")
TRAITS = ("weight", "bias")
NUDGES = ("mutate_rate", "mutate_power", "replace_rate")
STRUCTURAL = ("node_add_prob", "node_delete_prob", "conn_add_prob", "conn_delete_prob")
MUTATION = (*(f"{trait}_{name}" for trait in TRAITS for name in NUDGES), *STRUCTURAL)


@dataclass(frozen=True, kw_only=True)
class Trait:
    """How one number in a gene (a weight, a bias or a response) starts and mutates."""

    init_mean: float = 0.0
    init_stdev: float = 1.0
    init_uniform: bool = False  # draw evenly within two deviations instead of normally
    mutate_rate: float = 0.8  # the chance of a normal nudge...
    mutate_power: float = 0.5  # ...with this deviation
    replace_rate: float = 0.1  # the chance of a fresh draw instead
    min_value: float = -30.0
    max_value: float = 30.0

    def __post_init__(self) -> None:
        _checks.finite("init_mean", self.init_mean, -MAX_VALUE, MAX_VALUE)
        _checks.finite("min_value", self.min_value, -MAX_VALUE, MAX_VALUE)
        _checks.finite("max_value", self.max_value, self.min_value, MAX_VALUE)
        _checks.finite("init_stdev", self.init_stdev, 0, MAX_VALUE)
        _checks.finite("mutate_power", self.mutate_power, 0, MAX_VALUE)
        _checks.finite("mutate_rate", self.mutate_rate, 0, 1)
        _checks.finite("replace_rate", self.replace_rate, 0, 1)


@dataclass(frozen=True)
class Choice:
    """How a node's activation or aggregation starts and mutates."""

    default: str  # or "random": any of the options
    options: tuple[str, ...] = ()  # what a mutation picks from; the default alone if empty
    mutate_rate: float = 0.0

    def to_native(self, what: str, bits: Mapping[str, int]) -> dict[str, Any]:
        """Check the names against ``bits`` and return the kernel's form."""
        options = 0
        for name in self.options or [self.default]:
            options |= bits[_checks.choice(what, name, bits)]
        is_random = self.default == "random"
        return {
            "initial": options if is_random else bits[_checks.choice(what, self.default, bits)],
            "options": options,
            "mutate_rate": _checks.finite(f"the {what}'s mutate_rate", self.mutate_rate, 0, 1),
        }


FIXED_RESPONSE = Trait(init_mean=1, init_stdev=0, mutate_rate=0, mutate_power=0, replace_rate=0)


@dataclass(frozen=True, kw_only=True)
class NeatConfig:
    """The settings of a NEAT population. Only the numbers of inputs and outputs are needed.

    Raises:
        ValueError: A setting is out of range or names something unknown.
    """

    n_inputs: int
    n_outputs: int
    population: int = 150

    # The first genomes.
    n_hidden: int = 0
    recurrent: bool = False  # if so, every connection from a node lags one step
    initial_connection: str = "full_direct"  # one of INITIAL_CONNECTIONS
    connected_share: float = 1.0  # of those connections, chosen at random; 0 is unconnected
    enabled_share: float = 1.0  # the chance that a new connection is enabled

    # Mutation of numbers and kinds.
    weight: Trait = Trait(init_stdev=2.0)
    bias: Trait = Trait(replace_rate=0.01)
    response: Trait = FIXED_RESPONSE
    activation: Choice = Choice("sigmoid")
    aggregation: Choice = Choice("sum")
    power_octaves: float = 0.0  # a child's nudges are all scaled by up to 2**±this, at random
    enable_rate: float = 0.1  # the chance that a disabled connection is enabled
    disable_rate: float = 0.0

    # Mutation of structure: chances for each child.
    node_add_prob: float = 0.2
    node_delete_prob: float = 0.03
    conn_add_prob: float = 0.8
    conn_add_tries: int = 1  # pairs of nodes to draw, until one can be joined
    conn_delete_prob: float = 0.05
    single_structural_mutation: bool = False  # at most one of the four
    structural_mutation_surer: bool = True  # adding a connection that exists enables it

    # Species.
    compatibility_threshold: float = 2.0
    compatibility_disjoint_coefficient: float = 1.0
    compatibility_weight_coefficient: float = 0.25
    # If so, a child stays in its parents' species while it is near that species' best. If not, it
    # joins the nearest, and representatives change as little as they can, as in neat-python.
    inherit_species: bool = True
    target_species: int = 10  # if not 0, the threshold moves each generation towards this many
    species_fitness_func: str = "max"  # what must improve; one of SPECIES_MEASURES
    max_stagnation: int = 15  # generations without improvement before a species dies out
    species_elitism: int = 2  # this many of the best species never do
    reset_on_extinction: bool = False  # start afresh if none is spared and all have stagnated

    # Reproduction.
    elitism: int = 1  # members of each species that are copied unchanged
    survival_threshold: float = 0.2  # the share of a species that may be parents
    crossover_rate: float = 0.5
    min_species_size: int = 2
    size_inertia: float = 0.0  # how far a species' size holds against its change in fitness

    def __post_init__(self) -> None:
        _checks.whole("n_inputs", self.n_inputs, 1, MAX_INPUTS)
        _checks.whole("n_outputs", self.n_outputs, 1, MAX_NODES)
        _checks.whole("n_hidden", self.n_hidden, 0, MAX_NODES - self.n_outputs)
        _checks.whole("population", self.population, 1, MAX_POPULATION)
        _checks.whole("max_stagnation", self.max_stagnation, 1, 2**31 - 1)
        _checks.whole("conn_add_tries", self.conn_add_tries, 1, 1000)
        for name in ("target_species", "species_elitism", "elitism", "min_species_size"):
            _checks.whole(name, getattr(self, name), 0, MAX_POPULATION)
        _checks.finite("power_octaves", self.power_octaves, 0, 10)
        for name in (field.name for field in fields(self)):
            if name.endswith(("_prob", "_rate", "_share", "_inertia", "survival_threshold")):
                _checks.finite(name, getattr(self, name), 0, 1)
            elif name.startswith("compatibility_"):
                _checks.finite(name, getattr(self, name), 0, MAX_VALUE)
        _checks.choice("initial_connection", self.initial_connection, INITIAL_CONNECTIONS)
        _checks.choice("species_fitness_func", self.species_fitness_func, SPECIES_MEASURES)
        n_genes = (self.n_inputs + 1) * (self.n_outputs + self.n_hidden)
        n_genes = self.population * (n_genes + self.n_hidden * self.n_outputs)
        if n_genes > MAX_GENES:
            raise ValueError(f"the population would have {n_genes:,} genes; {MAX_GENES:,} fit")
        self.to_native()

    @staticmethod
    def from_file(
        path: str | Path, *, n_inputs: int | None = None, n_outputs: int | None = None
    ) -> NeatConfig:
        """Read a config file written for neat-python 0.92 or later.

        A ``ConfigWarning`` names each setting that is left out or acts otherwise here.

        Args:
            n_inputs: How many the task has, if it fixes that; likewise ``n_outputs``.

        Raises:
            ValueError: The file cannot work here. The message has the line and the way forward.
        """
        from . import files

        config, settings = files.read_config(path, n_inputs, n_outputs)
        files.note_differences(config, settings)
        files.report(settings)
        return config

    def to_file(self, path: str | Path) -> None:
        """Write a config file for neat-python 2.0, and warn of the settings that it lacks."""
        from . import files

        settings = files.from_engine(self)
        _files.replace(Path(path), files.write_settings(settings.values).encode())
        files.report(settings)

    def to_neat_python(self) -> Any:
        """Return the nearest ``neat.Config``, and warn of the settings that it lacks."""
        from .interop import neat_python_config

        return neat_python_config(self)

    @property
    def shape(self) -> Shape:
        return {"n_inputs": self.n_inputs, "n_outputs": self.n_outputs, "recurrent": self.recurrent}

    @property
    def max_species(self) -> int:
        """Species' minimum sizes may claim half the population; fitness shares out the rest."""
        return max(self.population // (2 * max(self.min_species_size, self.elitism, 1)), 1)

    @property
    def mutation(self) -> dict[str, float]:
        """The settings that may change during a training, under neat-python's names."""
        nudges = [getattr(getattr(self, trait), name) for trait in TRAITS for name in NUDGES]
        structural = [getattr(self, name) for name in STRUCTURAL]
        return dict(zip(MUTATION, nudges + structural, strict=True))

    def with_mutation(self, values: Mapping[str, float]) -> Self:
        """Return a copy with other values for some of ``mutation``."""
        new = self.mutation
        for name, value in values.items():
            new[_checks.choice("mutation setting", name, new)] = value
        changes: dict[str, Any] = {name: new[name] for name in STRUCTURAL}
        for trait in TRAITS:
            nudges: dict[str, Any] = {name: new[f"{trait}_{name}"] for name in NUDGES}
            changes[trait] = replace(getattr(self, trait), **nudges)
        return replace(self, **changes)

    def to_native(self) -> dict[str, Any]:
        """Return the fields of the kernel's ``Settings``."""
        start = self.initial_connection
        return asdict(self) | {
            "max_nodes": MAX_NODES,
            "max_species": self.max_species,
            "one_input": start.startswith("fs_neat"),
            "direct": start != "full_nodirect" or self.n_hidden == 0,
            "to_hidden": start != "fs_neat_nohidden",
            "activation": self.activation.to_native("activation", ACTIVATIONS),
            "aggregation": self.aggregation.to_native("aggregation", AGGREGATIONS),
            "species_measure": SPECIES_MEASURES.index(self.species_fitness_func),
        }
