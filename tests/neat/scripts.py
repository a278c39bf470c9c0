"""What the tests of neat-python's files and objects share."""

import re
from pathlib import Path

import neat

from rewardsmith import neat_compat

EXAMPLES = Path(__file__).parents[2] / "examples" / "neat_python"
XOR = (EXAMPLES / "xor.cfg").read_text()
CLASSES = (
    neat.DefaultGenome,
    neat.DefaultReproduction,
    neat.DefaultSpeciesSet,
    neat.DefaultStagnation,
)


def edited(**changes):
    """Return the XOR config with other values. None removes a key; a new one joins the genome's."""
    text = XOR
    for key, value in changes.items():
        line = "" if value is None else f"{key} = {value}\n"
        text, found = re.subn(rf"^{key} *=.*\n", line, text, flags=re.MULTILINE)
        if not found:
            home = "[NEAT]\n" if key == "seed" else "[DefaultGenome]\n"
            text = text.replace(home, home + line)
    return text


def config_file(folder, text=None, **changes):
    path = folder / "test.cfg"
    path.write_text(edited(**changes) if text is None else text, encoding="utf-8", newline="")
    return path


def line_of(path, start):
    lines = path.read_text(encoding="utf-8").splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.startswith(start))


def their_config(folder, **changes):
    return neat_compat.Config(*CLASSES, config_file(folder, **changes))
