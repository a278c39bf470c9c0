"""A population in a file: MessagePack, so that reading one runs no code."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from msgspec import Meta, Struct

from rewardsmith import _checks, _files

from ._config import ENGINE_VERSION, NeatConfig
from ._genome import MAX_KEY, Genome
from .files import refuse_pickle

if TYPE_CHECKING:
    from rewardsmith.kernels._core import State

Count = Annotated[int, Meta(ge=0, le=MAX_KEY)]
Index = Annotated[int, Meta(ge=-1, le=MAX_KEY)]  # -1 for none
Genes = tuple[list[tuple[int, int, float, float]], list[tuple[int, int, float, bool]]]


class Checkpoint(Struct, tag="rewardsmith.Neat", tag_field="format", forbid_unknown_fields=True):
    """All that a ``Neat`` knows. ``State`` in kernels/_core.pyi explains the engine's part."""

    engine: int
    config: NeatConfig
    seed: int
    asked: bool
    best: Genes | None
    best_fitness: float
    metadata: dict[Any, Any]
    generation: Count
    next_node_id: Count
    next_species_id: Count
    threshold: float
    genomes: list[Genes]
    members: list[tuple[Count, Index, bool]]
    species: list[tuple[Count, Index, float, Genes]]

    @property
    def state(self) -> State:
        return {
            "generation": self.generation,
            "next_node_id": self.next_node_id,
            "next_species_id": self.next_species_id,
            "threshold": self.threshold,
            "genomes": self.genomes,
            "members": self.members,
            "species": self.species,
        }

    def write(self, path: Path) -> None:
        contents = msgspec.msgpack.encode(self, enc_hook=_plain)
        if len(contents) > _files.MAX_BYTES:
            limit = _files.MAX_BYTES // 2**20
            raise ValueError(
                f"the population takes {len(contents):,} bytes; {limit} MB can be saved"
            )
        _files.replace(path, contents)

    @classmethod
    def read(cls, path: Path) -> Checkpoint:
        contents = _files.read_bytes(path)
        try:
            checkpoint = msgspec.msgpack.decode(contents, type=cls, strict=False)
            checkpoint._check()
        except (ValueError, RecursionError) as error:
            refuse_pickle(path)
            raise ValueError(
                f"{path} is not a population that Neat.save wrote and this release can resume: "
                f"{error}"
            ) from None
        return checkpoint

    def _check(self) -> None:
        """Check all that the engine takes on trust."""
        config = self.config
        if self.engine != ENGINE_VERSION:
            raise ValueError(f"it needs engine version {self.engine}, not {ENGINE_VERSION}")
        _checks.seed(self.seed)
        if not len(self.genomes) == len(self.members) == config.population:
            raise ValueError(f"it does not have {config.population} genomes")
        _checks.whole("the number of species", len(self.species), 1, config.max_species)
        if {member[0] for member in self.members} != set(range(len(self.species))):
            raise ValueError("its genomes and species do not match")
        if any(parent >= config.population for _, parent, _ in self.members):
            raise ValueError("a genome's parent is beyond the population")
        species_ids = {each[0] for each in self.species}
        if len(species_ids) < len(self.species) or max(species_ids) >= self.next_species_id:
            raise ValueError("a species' id is repeated, or was never given out")
        records = [each[2] for each in self.species] + [self.best_fitness if self.best else 0]
        if not (self.threshold >= 0 and all(map(math.isfinite, records))):
            raise ValueError("a threshold or a record is not a number")
        best = [self.best] if self.best else []
        for genes in (*self.genomes, *(each[3] for each in self.species), *best):
            ids = [node[0] for node in genes[0]]
            ids += [end for connection in genes[1] for end in connection[:2]]
            if not all(0 <= each < self.next_node_id for each in ids):
                raise ValueError("a gene names a node that was never made")
            Genome.from_native(genes, **config.shape)
        n_first_ids = config.n_inputs + config.n_outputs + config.n_hidden
        _checks.whole("next_node_id", self.next_node_id, n_first_ids, MAX_KEY)


def _plain(value: object) -> object:
    """Turn NumPy's scalars and arrays into Python's."""
    if not hasattr(value, "tolist"):
        raise ValueError(f"metadata must be plain data, not {type(value).__name__}")
    return value.tolist()
