"""What neat-python's settings mean to the engine, and the other way round."""

import dataclasses
import math
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rewardsmith import _checks

from .._config import MAX_INPUTS, MAX_NODES, MAX_POPULATION, MAX_VALUE, Choice, NeatConfig, Trait
from .._kinds import ACTIVATIONS, AGGREGATIONS
from ._config_file import STAY, Settings, read_settings
from ._keys import KEYS, REQUIRED, RUN_KEYS

# What neat-python always does, where the engine has a setting.
FIXED: dict[str, Any] = {
    "power_octaves": 0.0,
    "inherit_species": False,
    "target_species": 0,
    "crossover_rate": 1.0,
    "size_inertia": 0.5,
}
# conn_add_prob is the chance that a connection is added. neat-python draws one pair of nodes and
# gives up if they cannot be joined, which in a small network is most of the time.
CONN_ADD_TRIES = 20
# Its counts: the field of each and the range that the engine takes.
COUNTS = {
    "pop_size": ("population", 1, MAX_POPULATION),
    "num_inputs": ("n_inputs", 1, MAX_INPUTS),
    "num_outputs": ("n_outputs", 1, MAX_NODES),
    "num_hidden": ("n_hidden", 0, MAX_NODES),
    "max_stagnation": ("max_stagnation", 1, 2**31 - 1),
    "species_elitism": ("species_elitism", 0, MAX_POPULATION),
    "elitism": ("elitism", 0, MAX_POPULATION),
    "min_species_size": ("min_species_size", 0, MAX_POPULATION),
}
STRUCTURAL = ("node_add_prob", "node_delete_prob", "conn_add_prob", "conn_delete_prob")
COMPATIBILITY = tuple(key for key in KEYS if key.startswith("compatibility_"))
ALIKE = ("single_structural_mutation", "species_fitness_func", "reset_on_extinction")
TRAITS = ("weight", "bias", "response")
TRAIT_NUMBERS = tuple(each.name for each in dataclasses.fields(Trait) if each.type is float)
CHOICES = {"activation": ACTIVATIONS, "aggregation": AGGREGATIONS}
ENABLED_SHARES = {"true": 1.0, "false": 0.0, "random": 0.5, "none": 0.5}
FEW_SPECIES = 10  # a limit below this is likely to be met, and so is worth a note


class ConfigWarning(UserWarning):
    """Settings that are left out, or that act otherwise than in neat-python."""


def report(settings: Settings) -> None:
    """Warn the caller of a public function of the notes, if there are any."""
    if settings.notes:
        warnings.warn("\n".join(settings.notes), ConfigWarning, stacklevel=3)


def read_config(
    path: str | Path,
    n_inputs: int | None = None,
    n_outputs: int | None = None,
    *,
    uses_seed: bool = False,
) -> tuple[NeatConfig, Settings]:
    """Read a file for a caller that has its own loop, and so its own rule for when to stop."""
    settings = read_settings(path)
    for key, needed in (("num_inputs", n_inputs), ("num_outputs", n_outputs)):
        if needed not in (None, settings.values[key]):
            settings.problems.append(settings.about(key, f"the task has {needed}; set it to that"))
    stopping = [key for key in RUN_KEYS if key != "seed" and key in settings.lines]
    if not settings.values["no_fitness_termination"]:
        text = f"{', '.join(stopping)}: left out, as the caller sets the number of generations"
        settings.notes.append(settings.at(settings.lines["fitness_threshold"], text))
    if settings.values["seed"] is not None and not uses_seed:
        settings.notes.append(settings.about("seed", "left out, as the caller gives the seed"))
    return to_engine(settings), settings


def to_engine(settings: Settings) -> NeatConfig:
    """Return the config that acts as neat-python would with these settings.

    No field is left to ``NeatConfig``'s defaults, which are not neat-python's behaviour.

    Raises:
        ValueError: The settings have problems, or ask for what the engine does not have.
    """
    _find_problems(settings)
    settings.check()
    values = settings.values
    surer, single = values["structural_mutation_surer"], values["single_structural_mutation"]
    # A chance above 1 is a certainty, unless it is one of several that compete.
    odds = {key: _held(values[key]) for key in STRUCTURAL}
    scale = max(1.0, *odds.values()) if single else 1.0
    fields: dict[str, Any] = {
        **FIXED,
        **{name: values[key] for key, (name, _, _) in COUNTS.items()},
        **{key: values[key] for key in ALIKE},
        **{key: _held(values[key]) for key in COMPATIBILITY},
        **{key: _chance(value / scale) for key, value in odds.items()},
        **{name: _choice(name, values) for name in CHOICES},
        **_first_connections(values["initial_connection"]),
        "conn_add_tries": CONN_ADD_TRIES,
        "recurrent": not values["feed_forward"],
        "enabled_share": ENABLED_SHARES[values["enabled_default"]],
        # neat-python draws the flag afresh, which changes it half of the time.
        "enable_rate": _redraw_rate(values, "true") / 2,
        "disable_rate": _redraw_rate(values, "false") / 2,
        "structural_mutation_surer": single if surer == "default" else surer == "true",
        "survival_threshold": _chance(values["survival_threshold"]),
    }
    try:
        fields.update({name: _trait(name, values) for name in TRAITS})
        return NeatConfig(**fields)
    except ValueError as error:
        raise ValueError(settings.at(None, str(error))) from None


def _find_problems(settings: Settings) -> None:
    values = settings.values

    def refuse(key: str, text: str) -> None:
        settings.problems.append(settings.about(key, text))

    for key, (_, low, high) in COUNTS.items():
        if not low <= values[key] <= high:
            refuse(key, f"set it to a number from {low} to {high:,}")
    for name in TRAITS:
        if values[f"{name}_max_value"] < values[f"{name}_min_value"]:
            refuse(f"{name}_max_value", f"it must not be below {name}_min_value")
    for what, known in CHOICES.items():
        default = values[f"{what}_default"]
        named = {"default": [default] * (default != "random"), "options": values[f"{what}_options"]}
        for part, names in named.items():
            if custom := [name for name in names if name.lower() not in known]:
                text = f"{_checks.unknown(what, custom[0], known)} Only built-in ones run here: "
                refuse(f"{what}_{part}", f"{text}choose one of them, or {STAY}")
    for part in ("init_stdev", "mutate_rate", "replace_rate", "init_mean"):
        if values[key := f"time_constant_{part}"] != KEYS[key].default:
            text = "time constants are for a CTRNN, which cannot run here. Remove the "
            refuse(key, f"{text}time_constant keys for a plain recurrent network, or {STAY}")
            break


def note_differences(config: NeatConfig, settings: Settings) -> None:
    """Add a note for each setting under which the engine does not act as neat-python does."""

    def note(key: str, text: str) -> None:
        settings.notes.append(settings.about(key, text))

    if timed := [key for key in settings.lines if key.startswith("time_constant_")]:
        note(timed[0], "the time_constant keys are left out, as only a CTRNN uses them")
    if config.species_elitism == 0:
        text = "the species with the best genome outlives max_stagnation"
        if config.reset_on_extinction:
            note("species_elitism", f"{text} until all have stagnated")
        else:
            note("species_elitism", f"{text}, so reset_on_extinction = False never ends a run")
    if config.max_species < FEW_SPECIES:
        key = "elitism" if config.elitism > config.min_species_size else "min_species_size"
        text = "minimum sizes may take only half of pop_size"
        note(key, f"{text}, so there are at most {config.max_species} species")
    for what in CHOICES:
        if len(set(options := settings.values[f"{what}_options"])) < len(options):
            note(f"{what}_options", "a name that is repeated counts once")


def _held(value: float) -> float:
    return min(max(value, -MAX_VALUE), MAX_VALUE)


def _chance(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def _redraw_rate(values: Mapping[str, Any], towards: str) -> float:
    return _chance(values["enabled_mutate_rate"] + values[f"enabled_rate_to_{towards}_add"])


def _trait(name: str, values: Mapping[str, Any]) -> Trait:
    numbers = {
        part: (_chance if part.endswith("_rate") else _held)(values[f"{name}_{part}"])
        for part in TRAIT_NUMBERS
    }
    return Trait(init_uniform=values[f"{name}_init_type"] == "uniform", **numbers)


def _choice(name: str, values: Mapping[str, Any]) -> Choice:
    options = tuple(option.lower() for option in values[f"{name}_options"])
    rate = _chance(values[f"{name}_mutate_rate"])
    return Choice(values[f"{name}_default"].lower(), options, rate)


def _first_connections(text: str) -> dict[str, Any]:
    name, *share = text.replace("partial", "full").split()
    if name == "unconnected":
        name, share = "full_direct", ["0"]
    name = {"full": "full_nodirect", "fs_neat": "fs_neat_nohidden"}.get(name, name)
    return {"initial_connection": name, "connected_share": float(share[0]) if share else 1.0}


def from_engine(config: NeatConfig) -> Settings:
    """Return neat-python's nearest settings, with a note for each field that they cannot match.

    They never stop a run by its fitness.
    """
    values = {key: each.default for key, each in KEYS.items() if each.default is not REQUIRED}
    values |= {key: getattr(config, name) for key, (name, _, _) in COUNTS.items()}
    for key in (*ALIKE, *STRUCTURAL, *COMPATIBILITY, "survival_threshold"):
        values[key] = getattr(config, key)
    for name in TRAITS:
        trait = getattr(config, name)
        values |= {f"{name}_{part}": getattr(trait, part) for part in TRAIT_NUMBERS}
        values[f"{name}_init_type"] = "uniform" if trait.init_uniform else "gaussian"
    for name in CHOICES:
        choice = getattr(config, name)
        values[f"{name}_default"] = choice.default
        values[f"{name}_options"] = list(choice.options or [choice.default])
        values[f"{name}_mutate_rate"] = choice.mutate_rate
    start, share = config.initial_connection, config.connected_share
    if share < 1 and start.startswith("full"):
        start = f"{start.replace('full', 'partial')} {share}"
    values |= {
        "fitness_criterion": "max",
        "fitness_threshold": math.inf,
        "no_fitness_termination": True,
        "feed_forward": not config.recurrent,
        "initial_connection": start if share else "unconnected",
        "structural_mutation_surer": str(bool(config.structural_mutation_surer)).lower(),
        "enabled_default": ("false", "random", "true")[round(2 * config.enabled_share)],
        "enabled_mutate_rate": 0.0,
        "enabled_rate_to_true_add": 2 * config.enable_rate,
        "enabled_rate_to_false_add": 2 * config.disable_rate,
    }
    nearest = to_engine(Settings(values))
    same = {*CHOICES, "initial_connection", "conn_add_tries"}  # in meaning, if not in spelling
    notes = [
        f"{name} = {getattr(config, name)}: neat-python acts as with {getattr(nearest, name)}"
        for name in (each.name for each in dataclasses.fields(config))
        if name not in same and getattr(config, name) != getattr(nearest, name)
    ]
    return Settings(values, notes=notes)
