"""The loop of every run: from the search, through execution, to the store."""

from collections.abc import Sequence
from pathlib import Path

from rewardsmith.execution import ExecutionOptions, Finished, Round, Runner
from rewardsmith.search import Dialogue, Experiment, Message, Observer, Reply, Stage
from rewardsmith.tasks import BaseTask, TrialResult

from ._format import Settings
from ._model import Client, Model
from ._store import Store


def experiment_of(
    task: BaseTask,
    settings: Settings,
    stages: Sequence[Stage],
    observers: Sequence[Observer] = (),
    dialogue: Dialogue | None = None,
) -> Experiment:
    known = settings.given, settings.warm_start, dialogue
    return Experiment(task, settings.seed, stages, observers, *known)


def _dialogue_with(model: Model, store: Store) -> Dialogue:
    client = Client(model)

    def reply(number: int, messages: list[Message]) -> Reply:
        return store.recall_reply(number) or client.ask(messages)

    return Dialogue(model.goal, reply)


def run_experiment(
    task: BaseTask,
    settings: Settings,
    stages: Sequence[Stage],
    store: Store,
    options: ExecutionOptions,
    observers: Sequence[Observer] = (),
    folder: Path | None = None,
) -> Experiment:
    """Take a run to its end. What the store already has is not trained again."""
    observers = [store, *observers]
    dialogue = _dialogue_with(settings.model, store) if settings.model else None
    experiment = experiment_of(task, settings, stages, observers, dialogue)
    results: dict[int, TrialResult] = {}

    def accept(finished: Finished, recalled: bool) -> None:
        results.update((job.number, result) for job, result in finished)
        for observer in observers if finished and not finished[0][0].is_partial else ():
            observer.trained(finished, recalled)

    with Runner(task, options, folder) as runner:
        while round := experiment.ask():
            recalled = store.recall(round.jobs)
            runner.recall(recalled)
            accept(recalled, recalled=True)
            if missing := [job for job in round.jobs if job.number not in results]:
                for finished in runner.run(Round(missing, round.ahead)):
                    accept(finished, recalled=False)
            experiment.tell([results.pop(job.number) for job in round.jobs])
    return experiment
