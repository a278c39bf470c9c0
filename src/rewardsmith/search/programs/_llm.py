"""A language model proposes programs, and reflects on their results (Ma et al., Eureka, 2023)."""

from collections.abc import Iterator

from rewardsmith.schedules import NO_BONUS, Program
from rewardsmith.schedules.expression import Tree
from rewardsmith.tasks import BaseTask

from .._context import Context
from .._model import Exchange, Message, Reply
from .._pilot import Pilot
from .._plan import Plan
from ._base import ProgramSearch
from ._prompts import correction, program_in, reflection, request

MAX_POPULATION = 6  # unless a width is given
MIN_USABLE = 2  # in the first round
N_ATTEMPTS = 2
MAX_ECHOED = 4000  # characters of an invalid reply that are sent back
MAX_SAMPLED = 40  # trainings beside the pilot's


def most_requests(plan: Plan) -> int:
    return N_ATTEMPTS * plan.meta_gens * plan.population


class LlmSearch(ProgramSearch):
    """Asks for one program at a time. After a round with none that is usable, it asks no more."""

    name = "llm"
    samples_candidates = True

    def __init__(self, context: Context, plan: Plan, pilot: Pilot) -> None:
        super().__init__(context, plan, pilot)
        assert context.dialogue is not None
        self._dialogue = context.dialogue
        self._pilots = list(pilot.results)
        self._sampled = self._pilots[:0]
        self._n_replies = self._n_usable = 0
        self._last_problem = ""
        self._has_run_dry = False

    @classmethod
    def plan_search(
        cls, task: BaseTask, budget: int, pilots: int, earlier: Plan | None, width: int | None
    ) -> Plan:
        plan = super().plan_search(task, budget, pilots, earlier, width)
        if width is None and plan.population > MAX_POPULATION:
            return super().plan_search(task, budget, pilots, earlier, MAX_POPULATION + 1)
        return plan

    @property
    def note(self) -> str:
        dry = " After a round with none, the search raced those that it had." * self._has_run_dry
        return f"Of the model's {self._n_replies} replies, {self._n_usable} were usable.{dry}"

    def offspring(self, count: int) -> Iterator[Tree]:
        if self._has_run_dry:
            return
        feedback = []
        if self.ranking:
            feedback = list(reflection(self.task, self.ranking[:MAX_POPULATION], self.baselines))
        taken: list[Tree] = []
        for number in range(1, count + 1):
            goal = self._dialogue.goal
            messages = request(self.task, goal, self.samples, feedback, taken, number)
            if (tree := self._ask(messages)) is not None:
                taken.append(tree)
                yield tree
        if not self.ranking and len(taken) < MIN_USABLE:
            raise ValueError(
                f"only {len(taken)} of the model's {self._n_replies} replies held a usable "
                f"program, and a search needs {MIN_USABLE}. The last fault: {self._last_problem}. "
                "Start a new run with an abler model, or with the search 'programs'"
            )
        self._has_run_dry = not taken

    def learn(self) -> None:
        """Good programs lead to states that the baseline never met, which tell others apart."""
        self._sampled += (each.results[0] for each in reversed(self.ranking))
        del self._sampled[:-MAX_SAMPLED]
        self.take_samples(self._pilots + self._sampled)

    def _ask(self, messages: list[Message]) -> Tree | None:
        for _ in range(N_ATTEMPTS):
            reply, tree, problem = self._dialogue.reply(self._n_replies, messages), None, ""
            try:
                tree = self._program_of(reply)
            except ValueError as error:
                self._last_problem = problem = str(error)
            for observer in self.context.observers:
                observer.replied(self._n_replies, Exchange(messages, reply, problem))
            self._n_replies += 1
            if tree is not None:
                self._n_usable += 1
                return tree
            echo = Message("assistant", reply.text[-MAX_ECHOED:].strip() or "(nothing)")
            messages = [*messages, echo, correction(problem)]
        return None

    def _program_of(self, reply: Reply) -> Tree:
        if reply.is_cut_off:
            raise ValueError("the reply was cut off before its end, so be brief")
        if not (source := program_in(reply.text)):
            raise ValueError("the reply was empty")
        tree = self.task.fitted(Program(source)).tree
        if (twin := self.twin_of(tree)) is not None:
            same = "nothing" if twin == NO_BONUS else f"the same as {twin}"
            raise ValueError(f"it pays {same} on all the steps seen so far")
        return tree
