"""The keys of a neat-python config: how each is written, and its value when it is left out.

The defaults are those of neat-python 2.0, or of 0.92 where 2.0 insists on the key.
"""

import math
from collections.abc import Callable
from configparser import ConfigParser
from contextlib import suppress
from typing import Any, NamedTuple

from rewardsmith import _checks

from .._config import SPECIES_MEASURES

REQUIRED = object()
CONNECTIONS = (
    *("unconnected", "fs_neat", "fs_neat_nohidden", "fs_neat_hidden"),
    *("full", "full_nodirect", "full_direct", "partial", "partial_nodirect", "partial_direct"),
)


class Key(NamedTuple):
    parse: Callable[[str], Any]  # of the value in lower case; raises ValueError
    default: Any = REQUIRED


def _number(text: str) -> float:
    with suppress(ValueError):
        if not math.isnan(value := float(text)):
            return value
    raise ValueError("must be a number, such as 0.5")


def _amount(text: str) -> float:
    if (value := _number(text)) < 0:
        raise ValueError("must not be negative")
    return value


def _integer(text: str) -> int:
    try:
        return int(text.removesuffix(".0"))
    except ValueError:
        raise ValueError("must be a whole number") from None


def _count(text: str) -> int:
    _amount(text)
    return _integer(text)


def _flag(text: str) -> bool:
    if text not in ConfigParser.BOOLEAN_STATES:
        raise ValueError("must be True or False")
    return ConfigParser.BOOLEAN_STATES[text]


def _one_of(*words: str) -> Callable[[str], str]:
    return lambda text: _checks.choice("value", text, words)


def _flag_or(*words: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        word = str(_flag(text)).lower() if text in ConfigParser.BOOLEAN_STATES else text
        return _checks.choice("value", word, ("true", "false", *words))

    return parse


def _names(text: str) -> list[str]:
    if not (names := text.replace(",", " ").split()):
        raise ValueError("needs at least one name")
    return names


def _name(text: str) -> str:
    if len(names := _names(text)) > 1:
        raise ValueError("must be one name, or random")
    return "random" if names[0].lower() in ("random", "none") else names[0]


def _distribution(text: str) -> str:
    if "gauss" in text or "normal" in text:
        return "gaussian"
    return _checks.choice("value", text, ("gaussian", "uniform"))


def _connection(text: str) -> str:
    name, *share = text.split() or [""]
    if not _checks.choice("value", name, CONNECTIONS).startswith("partial"):
        if share:
            raise ValueError("only the partial kinds take a share")
    elif len(share) != 1 or not 0 <= _number(share[0]) <= 1:
        raise ValueError(f"needs a share from 0 to 1, as in {name} 0.5")
    return " ".join([name, *share])


def _seed(text: str) -> int | None:
    return None if text in ("", "none") else _integer(text)


def _trait(name: str, **defaults: float) -> dict[str, Key]:
    signed = ("init_mean", "min_value", "max_value")
    return {
        f"{name}_{part}": Key(_number if part in signed else _amount, defaults.get(part, REQUIRED))
        for part in (*signed, "init_stdev", "mutate_rate", "mutate_power", "replace_rate")
    } | {f"{name}_init_type": Key(_distribution, "gaussian")}


def _choice(name: str, option: str) -> dict[str, Key]:
    return {
        f"{name}_default": Key(_name, "random"),
        f"{name}_options": Key(_names, [option]),
        f"{name}_mutate_rate": Key(_amount),
    }


SECTIONS = {
    "NEAT": {
        "pop_size": Key(_count),
        "fitness_criterion": Key(_one_of("max", "min", "mean")),
        "fitness_threshold": Key(_number),
        "no_fitness_termination": Key(_flag, False),
        "reset_on_extinction": Key(_flag),
        "seed": Key(_seed, None),
    },
    "DefaultGenome": {
        "num_inputs": Key(_count),
        "num_outputs": Key(_count),
        "num_hidden": Key(_count),
        "feed_forward": Key(_flag),
        "initial_connection": Key(_connection, "unconnected"),
        "compatibility_disjoint_coefficient": Key(_amount),
        "compatibility_weight_coefficient": Key(_amount),
        "node_add_prob": Key(_amount),
        "node_delete_prob": Key(_amount),
        "conn_add_prob": Key(_amount),
        "conn_delete_prob": Key(_amount),
        "single_structural_mutation": Key(_flag, False),
        "structural_mutation_surer": Key(_flag_or("default"), "default"),
        "enabled_default": Key(_flag_or("random", "none")),
        "enabled_mutate_rate": Key(_amount),
        "enabled_rate_to_true_add": Key(_number, 0.0),
        "enabled_rate_to_false_add": Key(_number, 0.0),
        **_choice("activation", "sigmoid"),
        **_choice("aggregation", "sum"),
        **_trait("weight"),
        **_trait("bias"),
        **_trait("response"),
        **_trait(
            "time_constant",
            init_mean=1.0,
            init_stdev=0.0,
            mutate_rate=0.0,
            mutate_power=0.0,
            replace_rate=0.0,
            min_value=0.01,
            max_value=10.0,
        ),
    },
    "DefaultSpeciesSet": {"compatibility_threshold": Key(_amount)},
    "DefaultStagnation": {
        "species_fitness_func": Key(_one_of(*SPECIES_MEASURES), "mean"),
        "max_stagnation": Key(_count, 15),
        "species_elitism": Key(_count, 0),
    },
    "DefaultReproduction": {
        "elitism": Key(_count, 0),
        "survival_threshold": Key(_amount, 0.2),
        "min_species_size": Key(_count, 1),
    },
}
KEYS = {name: key for section in SECTIONS.values() for name, key in section.items()}

# These belong to the loop around a population: when it stops, and how it is seeded.
RUN_KEYS = ("fitness_criterion", "fitness_threshold", "no_fitness_termination", "seed")
