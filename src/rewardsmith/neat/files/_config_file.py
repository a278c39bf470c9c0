"""A config file as neat-python's settings: every key, typed, and where it was written."""

import difflib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ._ini import Line, Section, read_sections
from ._keys import KEYS, REQUIRED, SECTIONS

STAY = "stay on neat-python with rewardsmith.neat_python_task"
SINGLE = "single_structural_mutation"
OLD_SECTIONS = {"phenotype", "genetic", "genotype compatibility"}


@dataclass
class Settings:
    """A value for each key of ``SECTIONS``.

    Attributes:
        source: The file, or whatever else they came from.
        lines: Of the keys that the file gives.
        notes: What is left out or acts otherwise than in neat-python, each with the reason.
        problems: What stands in the way of using them.
    """

    values: dict[str, Any]
    source: str = "the config"
    lines: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def at(self, line: int | None, text: str) -> str:
        return f"{self.source}, line {line}: {text}" if line else f"{self.source}: {text}"

    def about(self, key: str, text: str) -> str:
        """Return a remark on one setting that says where it is."""
        return self.at(self.lines.get(key), f"{key} = {_written(self.values[key])}: {text}")

    def set(self, key: str, given: object, line: int | None = None) -> None:
        """Take a value as it is or as it is written, or else add to the problems."""
        text = _written(given)
        keeps_case = key.startswith(("activation_", "aggregation_"))  # the names may be custom
        try:
            value = KEYS[key].parse(text if keeps_case else text.lower())
        except ValueError as error:
            self.problems.append(self.at(line, f"{key} = {text[:60]}: {error}"))
        else:
            if self.values.setdefault(key, value) != value:
                text = f"{key} has another value on line {self.lines[key]}; remove one of the two"
                self.problems.append(self.at(line, text))
        if line:
            self.lines.setdefault(key, line)

    def check(self) -> None:
        """Raise one ``ValueError`` for all the problems, if there are any."""
        if self.problems:
            raise ValueError("\n".join(self.problems))


def read_settings(path: str | Path) -> Settings:
    """Read a file for neat-python 0.92 or later. Call ``check`` on the result before using it.

    Raises:
        ValueError: A value is missing or cannot be read. Other problems are left in the result,
            so that one message can name them with those that the engine finds.
    """
    settings = Settings({}, str(path))
    sections = read_sections(Path(path))
    present = {section.name.lower() for section in sections}
    if "neat" not in present and present & OLD_SECTIONS:
        raise ValueError(
            f"{path} is for a neat-python from before 0.92, whose keys had other meanings. Start "
            "from a current config, such as NeatConfig.to_file writes, and carry your values over"
        )
    if "neat" not in present:
        raise ValueError(f"{path} has no [NEAT] section, so it is not a neat-python config")
    homes: dict[str, Section] = {}
    for section in sections:
        if role := _role(section, present, settings):
            homes.setdefault(role, section)
            for line in section.lines:
                _take(line, role, settings)
    for role, keys in SECTIONS.items():
        unset = [name for name in keys if name not in settings.lines]
        settings.values |= {n: keys[n].default for n in unset if keys[n].default is not REQUIRED}
        if missing := [name for name in unset if name not in settings.values]:
            number = homes[role].number if role in homes else None
            text = f"[{role}] needs {', '.join(missing)}, for which neat-python has no default"
            settings.problems.append(settings.at(number, text))
    if settings.values.keys() != KEYS.keys():
        settings.check()
    # A file without the first of these is for 0.92, which reads a missing second as we do.
    if "no_fitness_termination" in settings.lines and SINGLE not in settings.lines:
        text = "as documented for a missing key, but neat-python 2.0 acts as with True; set it"
        settings.notes.append(settings.about(SINGLE, text))
    return settings


def _role(section: Section, present: Iterable[str], settings: Settings) -> str | None:
    """Return which of neat-python's sections this is, or stands in for."""
    name = section.name.lower()
    keys = {line.key for line in section.lines}
    for role in SECTIONS:
        if name == role.lower():
            return role
    for role, known in SECTIONS.items():
        is_like = name.endswith(role.removeprefix("Default").lower()) or keys & known.keys()
        if name and is_like and role.lower() not in present:
            text = f"[{section.name}] configures a custom class, which cannot run here. "
            text += f"Rename it [{role}] to use the standard one, or {STAY}"
            settings.problems.append(settings.at(section.number, text))
            return role
    if section.lines:
        what = f"[{section.name}]" if name else "what comes before the first section"
        text = f"{what} is left out: it is not one of neat-python's sections"
        settings.notes.append(settings.at(section.number, text))
    return None


def _take(line: Line, role: str, settings: Settings) -> None:
    number, name, text = line
    if name is None:
        settings.problems.append(settings.at(number, f"expected key = value, not {text[:60]!r}"))
    elif name not in SECTIONS[role]:
        why = _why_unknown(name[:60], role)
        settings.notes.append(settings.at(number, f"{name[:60]} is left out: {why}"))
    else:
        settings.set(name, text, number)


def _why_unknown(name: str, role: str) -> str:
    for home, keys in SECTIONS.items():
        if name in keys:
            return f"it belongs in [{home}]"
    nearest = difflib.get_close_matches(name, SECTIONS[role], n=1, cutoff=0.8)
    return "neat-python 2.0 has no such setting" + "".join(f"; is it {x}?" for x in nearest)


def write_settings(values: Mapping[str, Any]) -> str:
    """Return a config file that neat-python 2.0 accepts, with every key spelt out."""
    return "\n".join(
        f"[{role}]\n"
        + "".join(f"{key} = {_written(values[key])}\n" for key in keys if values[key] is not None)
        for role, keys in SECTIONS.items()
    )


def _written(value: object) -> str:
    return " ".join(value) if isinstance(value, list | tuple) else str(value)
