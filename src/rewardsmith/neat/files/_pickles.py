"""Naming the pickles that neat-python saves, which are never opened."""

from pathlib import Path

from rewardsmith import _files

GZIP = b"\x1f\x8b"
PICKLE = tuple(bytes([0x80, protocol]) for protocol in range(2, 6))


def refuse_pickle(path: Path) -> None:
    """Raise a ``ValueError`` with the way forward, if a file looks like one of them."""
    contents = _files.read_bytes(path)
    if contents.startswith(GZIP):
        kind = "a checkpoint of neat-python itself, which is a pickle"
        way = (
            "restore it with neat-python's own Checkpointer, and found a population here with "
            "genomes=restored.population.values()"
        )
    elif contents.startswith(PICKLE):
        kind = "a pickle, such as scripts for neat-python save a genome in"
        way = "load it with pickle, and convert it with Genome.from_neat_python"
    else:
        return
    raise ValueError(f"{path} looks like {kind}. Opening one can run code. If you trust it, {way}")
