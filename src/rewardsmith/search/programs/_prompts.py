"""What a language model is told, and how a program is taken from its reply."""

import re
from collections.abc import Iterator, Sequence
from statistics import fmean

from rewardsmith.schedules.expression import ALLOWED, MAX_NODES, Tree, unparse
from rewardsmith.tasks import BaseTask, TrialResult

from .._model import Message
from ._base import Ranked
from ._samples import Samples, Summary
from ._terms import ONE, sum_of, terms_of

CHECKPOINTS = 5  # scores shown of a training
INSTRUCTIONS = f"""\
You design rewards for reinforcement learning. Write a bonus that helps an agent learn its goal.
The bonus is one Python expression, with no statement, assignment or import. It may use only \
{ALLOWED}. Keep it short: at most {MAX_NODES} numbers, signals and operations. A sum of weighted \
terms is best, because you will be told what each term paid.
End your reply with the expression alone in a code block."""
EXAMPLE = [  # of the form that a reply should have
    Message("system", INSTRUCTIONS),
    Message("user", "The goal: Park gently.\nWrite expression 1, of the signals gap, jolt."),
    Message("assistant", "```python\n-0.2 * abs(gap) - 0.05 * jolt ** 2\n```"),
]


def first_request(task: BaseTask, goal: str) -> list[Message]:
    """Return the first messages as far as they are known before the pilot has run."""
    return request(task, goal, None, [], [], 1)


def request(
    task: BaseTask,
    goal: str,
    samples: Samples | None,
    feedback: list[str],
    taken: Sequence[Tree],
    number: int,
) -> list[Message]:
    """Ask for one program. ``taken`` are those that this round already has.

    The ``number`` keeps two requests apart, for a server that answers the same to the same.
    """

    def course(tree: Tree | None) -> str:
        if samples is None:
            return "<its mean and range in the pilot, if known>"
        return _in_words(samples.summary(samples.usual if tree is None else samples.values(tree)))

    usual = {name: each.value for name, each in task.rewards.items() if not each.is_setting}
    is_known = samples is None or samples.usual.any()
    lines = [
        f"The goal: {goal}",
        f"Trainings are judged on a score, and {'higher' if task.sign > 0 else 'lower'} is better.",
        f"The usual reward has the weights {usual}.",
        *[f"For one {task.paid_for}, it comes to: {course(None)}."] * bool(is_known),
        f"The bonus is added to it for each {task.paid_for}."
        if task.gamma is None
        else f"The bonus is a potential: a step pays {task.gamma} times its value after the step, "
        "less its value before. So make it higher in better states.",
        "The signals:",
        *(f"- {name}: {meaning} ({course(name)})" for name, meaning in task.signals.items()),
        *feedback,
    ]
    if taken:
        lines += ["These are being tried already:", *(f"- {unparse(x)}" for x in taken)]
    lines.append(f"Write expression {number}, of the signals {', '.join(task.signals)}.")
    return [*EXAMPLE, Message("user", "\n".join(lines))]


def correction(problem: str) -> Message:
    return Message("user", f"That cannot be used: {problem}\nWrite another expression.")


def reflection(
    task: BaseTask, ranking: Sequence[Ranked], baselines: Sequence[TrialResult]
) -> Iterator[str]:
    """Say how the last round's programs scored, and what each of their terms paid."""
    yield f"With no bonus, the score went {_curve(baselines)} as training went on."
    yield "The last round's bonuses, best first:"
    for each in ranking:
        yield f"- {each.program}"
        yield f"  It gained {each.margin:+.3g} over no bonus. The score: {_curve(each.results)}."
        samples = Samples(list(task.signals), each.results)
        for term, coefficient in terms_of(each.program.tree).items() if samples else ():
            if term != ONE:
                part = sum_of({term: coefficient})
                yield f"  {unparse(part)} paid: {_in_words(samples.summary(samples.values(part)))}."
    yield (
        "Improve on the best. Rescale a term that is too large or too small, replace one that "
        "hardly varies, or try another idea if nothing gained."
    )


def program_in(reply: str) -> str:
    """Return the last code block, or else the whole reply, less any thinking and any ``name =``."""
    answer = reply.rpartition("</think>")[2]
    blocks = answer.split("```")[1::2]
    code = re.sub(r"\A\w*[ \t\r]*\n", "", blocks[-1]) if blocks else answer
    code = re.sub(r"#.*", "", code).strip(" \t\r\n`")
    return re.sub(r"\A(return\s|\w+\s*\+?=(?!=))", "", code).strip()


def _in_words(summary: Summary) -> str:
    return f"mean {summary.mean:.3g}, from {summary.low:.3g} to {summary.high:.3g}"


def _curve(results: Sequence[TrialResult]) -> str:
    finished = [each.scores for each in results if each.objective is not None]
    columns = ([x for x in column if x is not None] for column in zip(*finished, strict=True))
    means = [fmean(column) for column in columns if column]
    places = sorted({(len(means) - 1) * at // (CHECKPOINTS - 1) for at in range(CHECKPOINTS)})
    return ", ".join(f"{means[at]:.4g}" for at in places) if means else "nowhere, as it failed"
