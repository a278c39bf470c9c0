"""Giving a running engine other settings, other genomes or another size, as scripts do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from msgspec import structs

from .._config import NeatConfig
from .._neat import Neat

if TYPE_CHECKING:
    from rewardsmith.kernels._core import Genes


def revise(
    engine: Neat, config: NeatConfig, genomes: Sequence[Genes], species: Sequence[int]
) -> None:
    """Replace the settings and the generation, and keep the records of the species.

    Args:
        config: Its population gives way to the number of genomes.
        species: The id of each genome's. If the config has no room for them all, or one is
            unknown, the genomes are placed afresh.
    """
    state = engine.__getstate__()
    config = replace(config, population=len(genomes))
    sizes = Counter(species)
    by_size = sorted((each[0] for each in state.species), key=lambda key: -sizes[key])
    kept = set(by_size[: config.max_species])
    records = [each for each in state.species if each[0] in kept]
    places = {each[0]: at for at, each in enumerate(records)}
    n_first_ids = config.n_inputs + config.n_outputs + config.n_hidden
    last_id = max(node[0] for nodes, _ in genomes for node in nodes)
    engine.__setstate__(
        structs.replace(
            state,
            config=config,
            threshold=config.compatibility_threshold,
            next_node_id=max(state.next_node_id, n_first_ids, last_id + 1),
            genomes=list(genomes),
            members=[(places.get(key, 0), -1, False) for key in species],
            species=records,
        )
    )
    if not sizes.keys() <= kept:
        speciate(engine)


def speciate(engine: Neat) -> None:
    engine.amend({})


def resize(engine: Neat, config: NeatConfig) -> Sequence[int]:
    """Bring a new generation to the config's size, and return the indices of those that stay.

    It grows by mutants of each genome in turn. It shrinks evenly, and loses its elites last.
    """
    generation, size = engine.ask(), config.population
    species, elites = generation.species, list(generation.elites)
    others = sorted(set(range(len(generation))).difference(elites))
    n_others = min(size - len(elites), len(others))
    kept = sorted(elites[:size] + [others[at * len(others) // n_others] for at in range(n_others)])
    grown = Neat(config, seed=engine.seed, genomes=(generation[at] for at in kept)).ask()
    genomes = [grown.genes(at) for at in range(size)]
    revise(engine, config, genomes, [species[kept[at % len(kept)]] for at in range(size)])
    return kept
