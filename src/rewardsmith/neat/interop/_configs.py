"""Settings, to and from neat-python's ``Config``."""

import copyreg
import tempfile
from pathlib import Path
from typing import Any

import neat

from rewardsmith import _checks

from .. import files
from .._config import NeatConfig

STANDARD_CLASSES = {
    "genome_type": neat.DefaultGenome,
    "reproduction_type": neat.DefaultReproduction,
    "species_set_type": neat.DefaultSpeciesSet,
    "stagnation_type": neat.DefaultStagnation,
}
HOLDERS = {
    "DefaultGenome": "genome_config",
    "DefaultSpeciesSet": "species_set_config",
    "DefaultStagnation": "stagnation_config",
    "DefaultReproduction": "reproduction_config",
}


class Config(neat.Config):  # type: ignore[misc]
    """neat-python's ``Config``, from a file for any release since 0.92."""

    def __init__(
        self,
        genome_type: type,
        reproduction_type: type,
        species_set_type: type,
        stagnation_type: type,
        filename: str | Path,
        config_information: object = None,
    ) -> None:
        check_standard(genome_type, reproduction_type, species_set_type, stagnation_type)
        self.__dict__.update(vars(neat_python_config(filename)))
        self.config_information = config_information

    def __reduce__(self) -> tuple[Any, ...]:
        """Make a pickle that loads without rewardsmith, unless a script has subclassed this."""
        kind = neat.Config if type(self) is Config else type(self)
        return copyreg._reconstructor, (kind, object, None), vars(self)  # type: ignore[attr-defined]


def neat_python_config(source: str | Path | NeatConfig) -> Any:
    """Return a ``neat.Config``, from a file for any release since 0.92 or from our settings.

    A ``ConfigWarning`` names whatever it leaves out.
    """
    if isinstance(source, NeatConfig):
        settings = files.from_engine(source)
    else:
        settings = files.read_settings(source)
    config = build_config(settings)
    files.report(settings)
    return config


def as_neat_python_config(given: Any) -> Any:
    """Return a ``neat.Config`` as it is, or make one as ``neat_python_config`` does."""
    if isinstance(given, neat.Config):
        return given
    if not isinstance(given, str | Path | NeatConfig):
        raise ValueError(f"config must be a path, a neat.Config or a NeatConfig, not {given!r}")
    return neat_python_config(given)


def build_config(settings: files.Settings) -> Any:
    settings.check()
    values = settings.values
    # neat-python 2.0 insists that a default is among the options; 0.92 did not.
    options = {
        f"{what}_options": values[f"{what}_default"] for what in ("activation", "aggregation")
    }
    with tempfile.TemporaryDirectory() as folder:  # it reads only from a file
        path = Path(folder, "config")
        path.write_text(files.write_settings(values | options))
        config = neat.Config(*STANDARD_CLASSES.values(), str(path))
    for key in options:
        setattr(config.genome_config, key, list(values[key]))
    config.written_in = settings.source, settings.lines
    return config


def settings_of(config: Any) -> files.Settings:
    """Return what a ``neat.Config`` holds now, since scripts often change one after reading it."""
    if not isinstance(config, neat.Config):
        raise ValueError(f"config must be a neat.Config, not {_checks.brief(config)}")
    settings = files.Settings({}, *getattr(config, "written_in", ()))
    check_standard(*(getattr(config, name) for name in STANDARD_CLASSES))
    for name, value in values_of(config).items():
        settings.set(name, value)
    settings.check()
    return settings


def values_of(config: Any) -> dict[str, Any]:
    """Return each key's value, unchecked. No later change of the config changes the result."""
    values: dict[str, Any] = {}
    for role, keys in files.SECTIONS.items():
        holder = getattr(config, HOLDERS[role]) if role in HOLDERS else config
        for name, key in keys.items():
            value = getattr(holder, name, key.default)
            values[name] = value.copy() if type(value) is list else value
    if (start := values["initial_connection"]).startswith("partial") and " " not in start:
        values["initial_connection"] = f"{start} {config.genome_config.connection_fraction}"
    return values


def check_standard(*classes: type) -> None:
    for given, standard in zip(classes, STANDARD_CLASSES.values(), strict=True):
        if given is not standard:
            raise ValueError(
                f"{given.__name__} is a custom class, which cannot run here; use "
                f"{standard.__name__}, or stay on neat-python with rewardsmith.neat_python_task"
            )
