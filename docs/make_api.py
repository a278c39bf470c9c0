"""Write docs/api.md from the package's docstrings: python docs/make_api.py"""

import re
import textwrap
from pathlib import Path

import griffe

DOCS = Path(__file__).parent
WIDTH = 100

INTRODUCTION = """\
# API reference

Every name of `import rewardsmith as rs`. This page is made from the docstrings by
`python docs/make_api.py`. Bad input raises a `ValueError` throughout.
"""

# Each name goes under the last title that has a beginning of its module's name.
CHAPTERS = {
    "Searching": ["runs", "search", "evidence", "report", "_errors"],
    "Tasks": ["tasks", "envs"],
    "Trainings and schedules": ["schedules", "execution", "tasks._trial", "tasks._seeds"],
    "Gymnasium": ["tasks.gym"],
    "Numba worlds": ["tasks.worlds"],
    "Tabular worlds": ["tabular"],
    "Skyline Run": ["envs.skyline"],
    "NEAT": ["neat"],
}

# Members by which the package's own parts call each other. Any other needs a docstring.
INTERNAL = {
    "": "to_native from_native shape answer options extremes for_task score_scale check_names "
    "by_generation code guard_signs fitted take_signals",
    "CommandTask": "restore keywords_in keywords declare needs_a_process on command shell_line "
    "job_line learn judge for_schedule split replay with_rewards spec record offer trial scale "
    "for_smoke sign needs_seed_check baseline begin check_copying",
    "Diagnosis": "of",
    "GymNeat": "check config train",
    "GymSB3": "check train",
    "GymTask": "learn judge train_in_env check_copying begin draw_episodes",
    "NeatConfig": "mutation with_mutation",
    "Program": "tree evaluator check_signals period",
    "RayExecutor": "submit",
    "Report": "rerun",
    "LearnerError": "saying",
    "Result": "of pairs",
    "Reward": "is_share reach answer_for rounded",
    "Run": "records bodies",
    "Slurm": "for_sbatch",
    "Table": "period",
    "TabularWorld": "pair first expectation",
    "Task": "learn judge check_copying begin keywords scale for_smoke on sign needs_seed_check "
    "for_schedule offer declare spec trial record baseline needs_a_process",
    "Trial": "signals reward_values failed situation follow branch record has_just_failed "
    "earlier_dir payer",
    "World": "number_field",
    "WorldTask": "on learn judge train_in_world check_copying begin",
}
RECORDS = {"Struct", "NamedTuple"}


def public_objects():
    """Return what `rewardsmith/__init__.pyi` lists, by name."""
    package = griffe.load(
        "rewardsmith",
        search_paths=[DOCS.parent / "src"],
        docstring_parser="google",
        docstring_options={"warnings": False},
        allow_inspection=False,
    )
    stub = (DOCS.parent / "src/rewardsmith/__init__.pyi").read_text("utf-8")
    return {name: package[name].final_target for name in sorted(re.findall(r" as (\w+)", stub))}


def public_members(item):
    """Return a class's methods and properties, with those of its bases that are not public."""
    if not item.is_class:
        return {}
    hidden = f"{INTERNAL['']} {INTERNAL.get(item.name, '')}".split()
    has_public_base = any(base.name in item.package.members for base in item.mro())
    members = item.members if has_public_base else item.all_members
    return {
        name: each
        for name, each in members.items()
        if (each.is_function or "property" in each.labels)
        and not (name.startswith("_") or name in hidden)
    }


def page():
    chapters = {title: {} for title in CHAPTERS}
    for name, item in public_objects().items():
        chapters[chapter_of(item)][name] = item
    parts = [INTRODUCTION, "| part | names |\n|---|---|"]
    for title, items in chapters.items():
        links = ", ".join(f"[`{name}`](#rs{name.lower()})" for name in items)
        parts[-1] += f"\n| {title} | {links} |"
    for title, items in chapters.items():
        parts.append(f"## {title}")
        for name, item in items.items():
            parts += [f"### rs.{name}", f"```text\n{declaration(item)}\n```", *prose(item)]
            if members := [member(item, *each) for each in public_members(item).items()]:
                parts += ["Members:", "\n".join(members)]
    return "\n\n".join(part.strip() for part in parts) + "\n"


def chapter_of(item):
    module = item.path.removeprefix("rewardsmith.")
    return [title for title, starts in CHAPTERS.items() if module.startswith(tuple(starts))][-1]


def declaration(item):
    """Return a function's signature, a class's, or a record's fields with their comments."""
    if item.is_function:
        return signature(f"rs.{item.name}", item)
    bases = [str(base).rpartition(".")[2] for base in item.bases]
    fields = [x for x in item.attributes.values() if x.annotation and x.name[0] != "_"]
    fields = [each for each in fields if "property" not in each.labels]
    if fields and ("dataclass" in item.labels or RECORDS.intersection(bases)):
        lines = item.module.lines[item.docstring.endlineno + 1 : fields[-1].endlineno]
        return "\n".join([f"class rs.{item.name}:", *lines]).replace(" = field(repr=False)", "")
    if "__init__" in item.all_members:
        return signature(f"rs.{item.name}", item.all_members["__init__"])
    return f"class rs.{item.name}({', '.join(bases)})"


def signature(name, function, width=WIDTH):
    words = []
    for each in function.parameters:
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(each.kind.value, "")
        if each.kind.value == "keyword-only" and not any(word[0] == "*" for word in words):
            words.append("*")
        if each.name not in ("self", "cls"):
            default = "" if stars or each.default is None else f" = {value(each.default, function)}"
            words.append(f"{stars}{each.name}: {each.annotation}{default}")
    returns = "" if function.name == "__init__" else f" -> {function.returns}"
    line = f"{name}({', '.join(words)}){returns}"
    lines = [f"{name}(", *(f"    {word}," for word in words), f"){returns}"]
    return line if len(line) <= width else "\n".join(lines)


def value(default, function):
    """Return a default, with a plain constant's value in place of its name."""
    constant = function.module.members.get(str(default))
    is_plain = constant is not None and constant.is_attribute and isinstance(constant.value, str)
    return constant.value if is_plain else default


def member(owner, name, item):
    head = f"{owner.name}.{name}"
    head = signature(head, item, width=1000) if item.is_function else f"{head}: {item.annotation}"
    return f"- **`{head}`**\\\n" + textwrap.indent("\n\n".join(prose(item)), "  ")


def prose(item):
    """Yield the paragraphs of a docstring as Markdown."""
    for section in item.docstring.parsed if item.docstring else []:
        if section.kind.value == "text":
            yield section.value.replace("``", "`")
        elif section.kind.value == "admonition":
            yield f"{section.title}: {section.value.description}".replace("``", "`")
        else:
            entries = (entry(section.kind.value, each) for each in section.value)
            yield "\n".join(entries).replace("``", "`")


def entry(kind, item):
    if kind == "raises":
        label = f"*Raises* `{item.annotation}`"
    else:
        label = "*Returns*" if kind == "returns" else f"`{item.name}`"
    return f"- {label}: " + item.description.replace("\n", "\n  ")


if __name__ == "__main__":
    (DOCS / "api.md").write_text(page(), encoding="utf-8", newline="\n")
