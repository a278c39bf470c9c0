"""neat-python's ``Checkpointer``, without pickle."""

import ast
import random
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import neat
from msgspec import Struct

from .. import files
from .._neat import Neat
from ._configs import HOLDERS, build_config, settings_of
from ._genomes import to_neat_python
from ._population import Population
from ._species import SpeciesSet

MAX_LITERAL = 2**20  # characters in one of a script's attributes
UNREADABLE = ValueError, TypeError, SyntaxError, OverflowError, RecursionError, MemoryError


class ScriptState(Struct):
    """What a checkpoint holds of the script's own.

    Attributes:
        attributes: Those that it gave the config or a part of it, each as that part, a name, and
            a Python literal if the value has one.
        random: The state of the module ``random``.
    """

    attributes: list[tuple[str, str, str | None]] = []
    random: tuple[int, tuple[int, ...], float | None] | None = None


class Checkpointer(neat.Checkpointer):  # type: ignore[misc]
    """Saves a ``Population`` when neat-python's would, but as ``Neat.save`` does: no pickle."""

    def save_checkpoint(
        self, config: Any, population: object, species_set: SpeciesSet, generation: int
    ) -> None:
        filename = f"{self.filename_prefix}{generation}"
        print(f"Saving checkpoint to {filename}")
        species_set.owner.follow_script()
        engine, settings = species_set.owner.engine, settings_of(config)
        attributes = _own_attributes(config, build_config(settings))
        engine.metadata["neat-python"] = settings.values
        engine.metadata["script"] = ScriptState(attributes, random.getstate())
        engine.save(filename)

    @staticmethod
    def restore_checkpoint(filename: str | Path, new_config: Any = None) -> Population:
        """Return the saved population, which breeds exactly as it would have without the break.

        Args:
            new_config: A ``neat.Config`` to go on with, in place of the saved one.

        Raises:
            ValueError: The file is no such checkpoint, or ``new_config`` is needed.
        """
        engine = Neat.load(filename)
        saved = engine.metadata.get("neat-python")
        if not isinstance(saved, dict):
            raise ValueError(f"{filename} was not saved by a Checkpointer; use Neat.load")
        settings = files.Settings({}, str(filename))
        for keys in files.SECTIONS.values():
            for name in keys:
                settings.set(name, saved.get(name))
        config = build_config(settings) if new_config is None else new_config
        try:
            script = msgspec.convert(engine.metadata.get("script", {}), ScriptState)
            if new_config is None:
                _restore_attributes(config, script)
            if script.random:
                random.setstate(script.random)
        except UNREADABLE as error:
            raise ValueError(f"cannot restore {filename}: {error}") from None
        population = Population.around(engine, config)
        if engine.generation:
            best = population.best_genome = to_neat_python(engine.best)
            best.fitness = engine.best_fitness
        return population


def _parts(config: Any) -> dict[str, Any]:
    return {"config": config} | {name: getattr(config, name) for name in HOLDERS.values()}


def _own_attributes(config: Any, plain: Any) -> list[tuple[str, str, str | None]]:
    del plain.config_information
    standard = _parts(plain)
    return [
        (part, name, _literal(value))
        for part, holder in _parts(config).items()
        for name, value in vars(holder).items()
        if name not in vars(standard[part])
    ]


def _literal(value: object) -> str | None:
    with suppress(*UNREADABLE):
        if len(text := repr(value)) <= MAX_LITERAL and type(ast.literal_eval(text)) is type(value):
            return text
    return None


def _restore_attributes(config: Any, script: ScriptState) -> None:
    parts = _parts(config)
    for part, name, literal in script.attributes:
        if literal is None or part not in parts:
            raise ValueError(
                f"{part}.{name} is not plain data, so only a pickle could have kept it. Make the "
                "config again, and pass it as new_config"
            )
        vars(parts[part])[name] = ast.literal_eval(literal)
